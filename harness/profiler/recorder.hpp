// Writes one rank's sends and receives into its spool, and follows their requests to learn when they complete and what
// a wildcard matched. Calls are told of after they have succeeded. Thread-safe. Nothing here throws but the
// constructor and `close`: a failure spoils the recording instead.
#pragma once

#include "harness/profiler/communicators.hpp"
#include "harness/traffic/spool.hpp"

#include <atomic>
#include <chrono>
#include <optional>

namespace mpitcheck::profiler {

// What one call sends, receives, or both.
struct Transfer {
    MPI_Comm comm = MPI_COMM_NULL;
    int destination = MPI_PROC_NULL, send_tag = 0;
    MPI_Count count = 0;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    int source = MPI_PROC_NULL, receive_tag = 0;
};

class Recorder {
public:
    using Tick = mpiuse::Tick;

    Recorder(const std::string& spool, PeerDirectory& peers) : numbers_(peers), spool_(spool) {}

    Tick now() const noexcept;
    void next_phase() noexcept { ++phase_; }
    void note_creation(MPI_Comm parent, MPI_Comm child) noexcept;

    // A blocking call. The status matters only for a receive.
    void finish(const Transfer& transfer, Tick posted, const MPI_Status& status) noexcept;
    void begin(const Transfer& transfer, Tick posted, MPI_Request request) noexcept;
    void cancel(MPI_Request request) noexcept;
    void complete(MPI_Request request, const MPI_Status& status) noexcept;
    // It is freed, or has failed.
    void forget(MPI_Request request) noexcept;

    // Persistent requests. Starting one may give it another handle.
    void prepare(const Transfer& transfer, MPI_Request request) noexcept;
    void start(MPI_Request before, MPI_Request after, Tick posted) noexcept;

    // Throws what spoiled the recording, if anything did.
    void close();

private:
    struct End {
        mpiuse::Record record;
        std::uint64_t number = 0; // in the spool
    };

    struct Operation {
        std::shared_ptr<const Communicator> communicator;
        std::optional<End> send, receive;
        int source = MPI_PROC_NULL; // as the program gave it
        bool may_be_cancelled = false;
    };

    template <class Work>
    void attempt(const Work& work) noexcept;
    Operation describe(const Transfer& transfer);
    void post(Operation& operation, Tick posted);
    void settle(Operation& operation, const MPI_Status& status, bool cancelled);

    const std::chrono::steady_clock::time_point origin_ = std::chrono::steady_clock::now();
    std::atomic<std::uint32_t> phase_{0};
    CommunicatorNumbers numbers_;
    std::mutex mutex_; // for all below; never held during an MPI call
    mpiuse::SpoolWriter spool_;
    // Libraries give one handle to all sends that are complete at once, and a freed handle to the next thread that
    // asks. So a handle may stand for several operations, and the oldest is the one that completes.
    std::multimap<MPI_Request, Operation> active_;
    std::multimap<MPI_Request, Operation> prepared_;
    std::exception_ptr failure_;
};

// Null unless a log is being recorded.
extern std::atomic<Recorder*> open_recorder;

} // namespace mpitcheck::profiler
