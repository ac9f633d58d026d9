// Who a rank of a communicator or a window is in MPI_COMM_WORLD.
//
// Each answer is worked out once, by local calls, and kept as an attribute of its object, so it goes when the object
// goes and a reused handle never gets a stale one. Thread-safe. Throws if the library refuses a call.
#pragma once

#include <mpi.h>

#include <mutex>
#include <vector>

#include <boost/core/noncopyable.hpp>

namespace mpitcheck::profiler {

// Throws a std::runtime_error that names the call unless the status is MPI_SUCCESS.
void require_success(int status, const char* call);

struct Peers {
    std::vector<int> world_ranks; // of the remote group in an intercommunicator; -1 outside MPI_COMM_WORLD
    int self = -1;                // the caller's index among them; -1 in an intercommunicator
    int local_size = 0;
    std::vector<int> neighbors; // destinations of a neighborhood collective, in its order, with MPI_PROC_NULL

    int size() const { return static_cast<int>(world_ranks.size()); }
    bool inter() const { return self < 0; }
};

// The caller's own group, which for an intercommunicator is not in Peers.
std::vector<int> local_world_ranks(MPI_Comm comm);

class PeerDirectory : boost::noncopyable {
public:
    PeerDirectory();
    ~PeerDirectory();

    const Peers& of_comm(MPI_Comm comm) { return comm == MPI_COMM_WORLD ? world_ : of_other_comm(comm); }
    const Peers& of_window(MPI_Win window);

private:
    const Peers& of_other_comm(MPI_Comm comm);

    Peers world_;
    int comm_key_ = MPI_KEYVAL_INVALID;
    int window_key_ = MPI_KEYVAL_INVALID;
    std::mutex mutex_;
};

} // namespace mpitcheck::profiler
