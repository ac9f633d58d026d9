// Runs a target that was built for the standard ABI on another libmpi_abi. Bad input is a UsageError.
#pragma once

#include "harness/launch/launcher.hpp"

namespace mpitcheck {

/// The targets, each on `library`. If the user has not `named` them, only the first of the standard ABI.
std::vector<Target> targets_on_abi_library(std::vector<Target> targets, bool named, const fs::path& library);

/// If the target is to run on another library: that loads under `env`, has the standard ABI, and has a launcher.
void check_abi_library(const Target& target, const LaunchOptions& options, const Settings& env);

} // namespace mpitcheck
