// The two ways in which mpitcheck itself gives up, and the exit codes of the whole program.
#pragma once

#include <stdexcept>

namespace mpitcheck {

enum ExitCode { exit_ok = 0, exit_unexpected = 1, exit_usage = 2, exit_unjudged = 3 };

/// Bad usage or a bad input file. The message names the cause, and the file and line where there is one.
struct UsageError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The harness or its surroundings broke, which says nothing about the library.
struct HarnessError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

} // namespace mpitcheck
