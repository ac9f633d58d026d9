// A whole replay on the ranks of MPI_COMM_WORLD, set by the parameters of the running case.
// It leaves a table of requests for each process in the launch's directory, and records totals.
#pragma once

#include "harness/traffic/matrix.hpp"

#include <functional>
#include <string>
#include <vector>

namespace mpitcheck::mpiuse {

/// What the log says that this process does.
struct Logged {
    std::vector<Flow> sent; ///< by process
    Flow received;
    std::uint64_t synchronous_sends = 0;

    Flow all_sent() const;
};

/// Must call `traffic` once. Nothing but the log's messages goes through MPI while that runs.
using Observer = std::function<void(const Logged& step, const std::function<void()>& traffic)>;

/// `name` starts the names of its files. Returns the sum over all steps. Abandons the case if a step does not end.
/// `bare` says that the case initialized MPI itself; each step's traffic then ends in a barrier.
Logged replay(const std::string& name, const Observer& observer = {}, bool bare = false);

} // namespace mpitcheck::mpiuse
