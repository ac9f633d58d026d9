// Runs a target on another library of its ABI. Bad input is a UsageError.
#pragma once

#include "harness/launch/launcher.hpp"

namespace mpitcheck {

/// The targets, each on `library`. If the user has not `named` them, only the first of the standard ABI.
std::vector<Target> targets_on_abi_library(std::vector<Target> targets, bool named, const fs::path& library);

/// The targets, each on the library of its ABI under `prefix`. If the user has not `named` them, only the first that
/// has one there, and one of a native ABI if possible.
std::vector<Target> targets_on_prefix(std::vector<Target> targets, bool named, const fs::path& prefix);

/// If the target is to run on another library: that has a launcher, and a libmpi_abi loads under `env` and is one.
void check_abi_library(const Target& target, const LaunchOptions& options, const Settings& env);

} // namespace mpitcheck
