// The life of a supervisor process; see process.hpp.
#pragma once

#include "harness/launch/process.hpp"

namespace mpitcheck {

/// Runs `command` until it ends or `lifeline` closes, writes its LaunchEnd to end.json and to `report`, and exits.
[[noreturn]] void run_supervisor(const Command& command, int lifeline, int report);

} // namespace mpitcheck
