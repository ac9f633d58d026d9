// What one process posts to replay a step, and in which order. Pure, and the same at both ends of every message.
//
// A step that is too heavy to have in flight at once is cut into waves. Both ends of a message put it in the same wave,
// and a process posts a whole wave before it waits for any of it, so no process can wait for one that waits for it.
#pragma once

#include "harness/traffic/log.hpp"

namespace mpitcheck::mpiuse {

struct Request {
    const Posting* posting;
    int rank;               ///< of the log; the posting has the peer
    std::uint64_t identity; ///< of the message: equal at both ends, and unlike that of any other
    std::uint32_t wave;
    int wire_tag;
    int lane; ///< which of the subtype's communicators; 0 unless its tags run out

    int source() const { return posting->send ? rank : posting->peer; }
    int destination() const { return posting->send ? posting->peer : rank; }
};

/// Throws LogError at the posting that would take a process past `options.memory`.
void check_memory(const Log& log, const LogOptions& options);

/// The requests of `options.process` by wave, and within one as each rank logged them. Tags stay as logged unless they
/// exceed `tag_limit` or folding would confuse them.
std::vector<Request> schedule(const Log& log, int step, const LogOptions& options, int tag_limit);

} // namespace mpitcheck::mpiuse
