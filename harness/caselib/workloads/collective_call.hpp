// The arguments of one collective call on this rank, how monitoring books it, and what it must give.
#pragma once

#include "harness/caselib/workloads/participant.hpp"

#include <mpitcheck/buffer.hpp>

#include <deque>

namespace mpitcheck::workloads {

struct CollectiveCall {
    static constexpr int n = 3;     // ints per peer in the regular collectives
    static constexpr int slot = 16; // ints of room for each peer

    CollectiveCall(Participant& on, Form as, int slots);

    // Gives the call a communicator with the topology, and counts that agree between neighbors.
    void connect(Topology topology, ScopedComm& connected);

    // Gives it an intercommunicator between the last rank and the others, among which rank 0 is the root.
    void cross(ScopedComm& bridge);
    // On that: the size of the other group, and what this rank passes for the root.
    int peers() const { return static_cast<int>(sources.size()); }
    int root_argument() const { return is_root() ? MPI_ROOT : self.rank == self.size - 1 ? root : MPI_PROC_NULL; }

    // A copy that lasts as long as the call, and ends at a guard page.
    template <class T>
    T* guarded(const std::vector<T>& values)
    {
        const std::string_view bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
        return copies.emplace_back(sdk::GuardedBuffer::holding(bytes)).as<T>();
    }
    // Counts or displacements that last as long as the call.
    Integers& pass(const std::vector<int>& values) { return passed.emplace_back(values); }
    std::vector<int> each(int ints) const { return std::vector<int>(types.size(), ints); }

    // Bookings.
    void everybody(const std::vector<int>& ints) const { book(Shape::all_to_all, 0, ints); }
    void higher() const { book(Shape::all_to_all, self.rank, each(n)); }
    void at_root(Shape shape, const std::vector<int>& ints) const;
    void neighborhood(const std::vector<int>& ints) const;
    void nothing() const {}

    // Results. A rank sends int_of(rank, 0), int_of(rank, 1) and so on.
    void was_broadcast() const;
    // `ints` from the root, which begin at `first` in its buffer.
    void was_scattered(int first, int ints) const { expect_block(0, root, first, ints); }
    // From the start of each source's buffer, `spacing` apart.
    void was_gathered(const std::vector<int>& ints, int spacing) const;
    // From this rank's block of each source's buffer, `spacing` apart on both sides.
    void was_exchanged(const std::vector<int>& ints, int spacing) const;
    // The sums over the first `ranks` sources, from `first` in their buffers.
    void was_summed(int ranks, int first, int ints) const;
    bool is_root() const { return self.rank == root; }
    int before_mine() const;

    Participant& self;
    Form form;
    MPI_Comm comm;
    MPI_Request request = MPI_REQUEST_NULL;
    int root, mine = 0;
    std::vector<int> send_data, receive_data;
    int *out, *in;
    std::vector<MPI_Datatype> types;
    std::vector<int> by_rank, to, from, mutual; // counts for the irregular collectives
    std::vector<int> offsets, byte_offsets;
    std::vector<MPI_Aint> addresses;
    std::vector<int> neighbors; // destinations, in the order of the send buffer

private:
    struct Source {
        int rank;
        int block; // which of its blocks it sends to this rank
    };

    void book(Shape shape, int first, const std::vector<int>& ints) const;
    void expect_block(int at, int sender, int first, int ints) const;

    std::vector<Source> sources; // in the order of the receive buffer
    std::deque<Integers> passed;
    std::deque<sdk::GuardedBuffer> copies;
};

} // namespace mpitcheck::workloads
