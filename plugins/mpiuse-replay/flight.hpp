// The MPI traffic of one step on one process: posts the requests, polls them to their end, and verifies what arrives.
//
// A buffer exists from the posting of its request to its completion. A message that never comes is a finding, not a
// hang.
#pragma once

#include "harness/model/stopwatch.hpp"
#include "harness/traffic/request_table.hpp"
#include "harness/traffic/schedule.hpp"

#include <mpitcheck/mpi.hpp>

namespace mpitcheck::mpiuse {

struct Manner {
    bool threads = true;             ///< one injects and two poll; else the caller does all three
    double seconds_per_tick = 0;     ///< 0 for full speed
    std::uint64_t synchronous = 0;   ///< sends of up to this many bytes are MPI_Issend
    std::chrono::seconds patience{}; ///< how long no process may get anywhere before a message counts as lost
    std::string pulse_file;          ///< through which the processes tell each other that they do

    bool is_synchronous(const Posting& send) const { return send.size <= synchronous; }
};

struct Flight {
    const Log& log;
    int step;
    Folding folding;
    std::vector<Request> requests;
    const std::vector<std::vector<MPI_Comm>>& communicators; ///< by lane and subtype
    std::uint64_t first_tick;                                ///< of any rank in this step
};

struct RequestResult {
    Timing timing;
    std::uint32_t bytes = 0;
    bool ok = false;
};

struct Landing {
    Clock::time_point start, end;
    std::vector<RequestResult> results; ///< one for each request
    bool complete = false;              ///< if not, there is a finding, and requests may still be open
};

Landing fly(const Flight& flight, const Manner& manner);

} // namespace mpitcheck::mpiuse
