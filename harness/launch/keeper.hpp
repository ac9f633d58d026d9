// The life of a keeper process; see process.hpp.
#pragma once

#include "harness/launch/process.hpp"

namespace mpitcheck {

/// Runs `command` until it ends or `lifeline` closes, writes its LaunchEnd to end.json and to `report`, and exits.
[[noreturn]] void keep(const Command& command, int lifeline, int report);

} // namespace mpitcheck
