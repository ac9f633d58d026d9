// For a case that starts a job of its own, as a debugger does.
#pragma once

#include <mpitcheck/decorators.hpp>

#include <string>
#include <vector>

namespace mpitcheck::sdk {

/// The case runs as one process beside the driver, without a launcher and with nothing initialized. Its rank count is
/// that of the job that it starts. Whatever it leaves running is ended.
Trait starts_job();

struct OwnJob {
    int ranks = 0;
    std::vector<std::string> launcher; ///< with the rank count; the program goes after it
    /// A command that runs the rest of its arguments, in the same process, with the settings and preloaded libraries
    /// that the ranks of this run are to have. Empty if there are none.
    std::vector<std::string> rank_prefix;
};
OwnJob own_job();

/// The path of a program that is built with this target.
std::string target_program(const std::string& name);

} // namespace mpitcheck::sdk
