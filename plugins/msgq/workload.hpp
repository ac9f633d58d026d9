// Communicators and pending operations whose state is known. All ranks make the same calls.
#pragma once

#include "plugins/msgq/compare.hpp"

#include <mpitcheck/mpi.hpp>

#include <boost/core/noncopyable.hpp>

namespace mpitcheck::msgq {

constexpr const char* world_name = "MPI_COMM_WORLD";
/// Has the world's members, each with a rank that is one higher, and the last with 0.
constexpr const char* rotated_name = "rotated";
/// Has the first and the last rank of the world.
constexpr const char* pair_name = "pair";

/// The two predefined communicators, and those two.
class Communicators : boost::noncopyable {
public:
    Communicators();
    ~Communicators();

    /// As the inspected rank has them.
    std::vector<KnownCommunicator> known() const;
    MPI_Comm named(const std::string& name) const;
    void free_pair();

private:
    MPI_Comm rotated_ = MPI_COMM_NULL, pair_ = MPI_COMM_NULL;
    bool has_pair_ = true;
};

/// Fills one queue of the inspected rank.
class Traffic {
public:
    Traffic(mqs::Queue queue, const Communicators& communicators);

    /// In the order in which they were started.
    std::vector<KnownOperation> known_on(const std::string& communicator) const;
    /// Matches and completes them all.
    void complete();

private:
    struct Transfer {
        KnownOperation known;
        std::vector<int> data;
        MPI_Request request = MPI_REQUEST_NULL;
    };
    void start(Transfer& transfer) const;
    void match(Transfer& transfer) const;

    mqs::Queue queue_;
    const Communicators& communicators_;
    std::vector<Transfer> transfers_;
};

} // namespace mpitcheck::msgq
