// A number for each communicator, on which its ranks agree without sending a message.
//
// It is a hash of the parent's number, the members, and how many such communicators came from that parent before. One
// that is made in a way that the wrappers do not see goes by its members alone. Thread-safe. Throws if the library
// refuses a call.
#pragma once

#include "harness/profiler/peers.hpp"

#include <cstdint>
#include <map>
#include <memory>

namespace mpitcheck::profiler {

struct Communicator {
    std::uint64_t id = 0;
    std::vector<int> world_ranks; // as in Peers
    std::uint64_t copies = 0;
    std::map<std::uint64_t, std::uint64_t> children; // how many, by the hash of their members
};

class CommunicatorNumbers : boost::noncopyable {
public:
    explicit CommunicatorNumbers(PeerDirectory& peers);
    ~CommunicatorNumbers();

    // The answer outlives the communicator, as a request on it may.
    std::shared_ptr<Communicator> of(MPI_Comm comm);
    // Duplicates need no such call: they get their numbers as the library copies attributes.
    void note_creation(MPI_Comm parent, MPI_Comm child);

private:
    std::uint64_t hash_of_members(MPI_Comm comm);
    std::shared_ptr<Communicator> attach(MPI_Comm comm, std::uint64_t id);

    PeerDirectory& peers_;
    int key_ = MPI_KEYVAL_INVALID;
    std::shared_ptr<Communicator> world_, self_;
    std::recursive_mutex mutex_;
};

} // namespace mpitcheck::profiler
