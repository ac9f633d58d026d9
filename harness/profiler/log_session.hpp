// One rank's part in recording a log, from MPI_Init to MPI_Finalize. Both of its calls are collective over `comm`, a
// copy of MPI_COMM_WORLD. A failure on any rank is said on stderr, and costs the log and nothing else.
#pragma once

#include "harness/profiler/booking.hpp"
#include "harness/profiler/recorder.hpp"

namespace mpitcheck::profiler {

class LogSession {
public:
    // Rank 0's directory counts. It is empty if that rank has none.
    LogSession(MPI_Comm comm, std::string directory, PeerDirectory& peers);

    // `counts` are what the wrappers have booked on this rank.
    void finish(const PerChannel<Flow>& counts);

private:
    MPI_Comm comm_;
    int rank_ = 0;
    std::string directory_;
    std::optional<Recorder> recorder_;
};

} // namespace mpitcheck::profiler
