// Where a process runs: its host, and what launchers tell it through the environment.
#pragma once

#include "harness/model/case.hpp"

#include <array>
#include <optional>

#include <unistd.h>

namespace mpitcheck {

struct LaunchedAs {
    int rank = 0;
    std::optional<int> size; ///< not every launcher says
};

/// Empty for a process that no launcher started. A Slurm batch script counts as not launched.
std::optional<LaunchedAs> launched_as();

/// The shell of `srun --pty` looks like a rank. This removes what makes it so, which real ranks would inherit too.
void leave_interactive_step();

/// The libraries in this process's LD_PRELOAD.
std::vector<std::string> preloaded_libraries();
/// That variable and those of `with_perturbed_memory`, where they are set: ranks inherit them, and a rerun from
/// another shell would not have them.
Settings inherited_settings();
/// The variables of this process that MPI libraries, their transports or the loader read.
Settings variables_of_mpi();

/// The C library fills freed memory with this byte, and new memory with its complement. As a pointer neither is valid,
/// and as a double the second is too small to swallow what a timer adds to it.
constexpr int perturbing_byte = 0xee;
/// `env` for a rank, with what makes a use of uninitialized or freed memory show every time, unless the user has set
/// those variables.
Settings with_perturbed_memory(Settings env);

/// Settings of a launch that are for the harness. With the first, the ranks work in the launch's own directory. With
/// the second, the worker starts MPI by MPI_Init and not by MPI_Init_thread.
constexpr const char* own_directory_setting = "MPITCHECK_WORK_IN_LAUNCH_DIRECTORY";
constexpr const char* plain_init_setting = "MPITCHECK_START_BY_MPI_INIT";
/// The position of a finding's call. The worker calls the function of the second name just before that call.
constexpr const char* stop_setting = "MPITCHECK_STOP_AT";
constexpr const char* stop_function = "mpitcheck_before_failing_call";
/// Unless this is set, ranks leave no core files: many of their crashes are known, and all are on record.
constexpr const char* cores_setting = "MPITCHECK_KEEP_CORES";

inline std::string host_name()
{
    std::array<char, 256> name{};
    gethostname(name.data(), name.size() - 1);
    return name.data();
}

} // namespace mpitcheck
