// What launchers tell a process about itself through the environment.
#pragma once

#include <optional>

namespace mpitcheck {

struct LaunchedAs {
    int rank = 0;
    std::optional<int> size; ///< not every launcher says
};

/// Empty for a process that no launcher started. A Slurm batch script counts as not launched.
std::optional<LaunchedAs> launched_as();

} // namespace mpitcheck
