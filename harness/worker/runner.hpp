// Takes one rank through a launch: opens the lifecycle, runs each entry, in a fork where it says so, and closes.
// Call these in order, with sdk::worker_config() filled in. Whatever goes wrong is in the records.
#pragma once

#include "harness/model/plan.hpp"
#include "harness/worker/plugins.hpp"

namespace mpitcheck {

/// What MPI_Get_version and MPI_Get_library_version say, which may be asked at any time.
Library identify_running_library();
/// Whether the MPI of this process is another than the one that the target was linked with.
bool runs_on_another_library();
std::string claimed_standard();

/// Throws HarnessError if the loader passed over a library of LD_PRELOAD.
void require_preloads();

/// Empty, or why every case must skip.
std::string open_lifecycle(Lifecycle lifecycle);

/// Records the size of MPI_COMM_WORLD, and ends the process if that is not the launch's.
void check_world();

void run_entries(const LoadedPlugins& plugins, const std::string& obstacle);

void close_lifecycle();

/// Returns `status` if the process is fit to run its exit handlers, and else ends it without them.
int end_process(int status);

} // namespace mpitcheck
