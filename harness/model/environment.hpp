// What launchers tell a process about itself through the environment.
#pragma once

#include "harness/model/case.hpp"

#include <optional>

namespace mpitcheck {

struct LaunchedAs {
    int rank = 0;
    std::optional<int> size; ///< not every launcher says
};

/// Empty for a process that no launcher started. A Slurm batch script counts as not launched.
std::optional<LaunchedAs> launched_as();

/// The libraries in this process's LD_PRELOAD.
std::vector<std::string> preloaded_libraries();
/// That variable, if it is set: ranks inherit it, and a rerun from another shell would not have it.
Settings inherited_preload();

} // namespace mpitcheck
