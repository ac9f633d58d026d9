// From a planned launch to the command that starts it.
#pragma once

#include "harness/launch/launcher.hpp"
#include "harness/launch/process.hpp"

namespace mpitcheck {

/// Completes the launch, stores it in `directory`, and returns what starts it.
Command prepare_launch(Launch& launch, const Target& target, const TargetPlan& plan, const LaunchOptions& launching,
                       const fs::path& directory);

} // namespace mpitcheck
