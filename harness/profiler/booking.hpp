// How each kind of call is booked: by the conventions of Open MPI's monitoring in mode 2, without its miscounts.
//
// A call is booked after it has succeeded. Its arguments are then known to be valid, a failed call counts nothing, and
// the work overlaps the message's flight. Only arguments that the standard calls significant on this rank are looked
// at. Nothing here throws: a failure spoils the ledger instead.
#pragma once

#include "harness/profiler/ledger.hpp"
#include "harness/profiler/peers.hpp"

#include <mpi.h>

#include <atomic>
#include <cstdint>
#include <vector>

namespace mpitcheck::profiler {

struct Books {
    explicit Books(int ranks) : ledger(ranks) {}

    Ledger ledger;
    PeerDirectory peers;
};

// Null outside MPI_Init and MPI_Finalize.
extern std::atomic<Books*> open_books;

// The data for each peer, as the arguments of a call give it: one count or one each, one datatype or one each.
class Amounts {
public:
    Amounts() = default;
    Amounts(MPI_Count count, MPI_Datatype type) : count_(count), type_(type) {}
    Amounts(const int* counts, MPI_Datatype type) : counts_(counts), type_(type) {}
    Amounts(const int* counts, const MPI_Datatype* types) : counts_(counts), types_(types) {}
    Amounts(const MPI_Count* counts, MPI_Datatype type) : large_counts_(counts), type_(type) {}
    Amounts(const MPI_Count* counts, const MPI_Datatype* types) : large_counts_(counts), types_(types) {}

    std::uint64_t bytes(int peer = 0) const;
    // One count for all peers, and that is zero.
    bool empty() const { return counts_ == nullptr && large_counts_ == nullptr && count_ == 0; }

private:
    MPI_Count count_ = 0;
    const int* counts_ = nullptr;
    const MPI_Count* large_counts_ = nullptr;
    MPI_Datatype type_ = MPI_DATATYPE_NULL;
    const MPI_Datatype* types_ = nullptr;
};

// The booking of one call. With a request, its messages count each time that request is started.
class Booking {
public:
    explicit Booking(int status, const MPI_Request* persistent = nullptr)
        : books_(status == MPI_SUCCESS ? open_books.load(std::memory_order_acquire) : nullptr), persistent_(persistent)
    {
    }

    // False if there is nothing to book; nothing else may then be called.
    explicit operator bool() const { return books_ != nullptr; }

    void send(MPI_Comm comm, int destination, MPI_Count count, MPI_Datatype type) const noexcept;

    // Starting a request may give it another handle, and once a handle is gone another thread may get it. So a
    // request's messages leave the ledger before the call, and come back under the handle that it has afterwards.
    std::vector<Ledger::Persistent> take(int count, const MPI_Request* requests) const noexcept;
    void put_back(std::vector<Ledger::Persistent>& taken, const MPI_Request* requests, bool started) const noexcept;

    // Collectives: one message for each peer but the caller, and none if the whole operation is empty.
    void barrier(MPI_Comm comm) const noexcept;
    void at_root(MPI_Comm comm, int root, const Amounts& amounts) const noexcept;
    void to_all(MPI_Comm comm, const Amounts& amounts) const noexcept;
    void to_higher(MPI_Comm comm, const Amounts& amounts) const noexcept;
    void to_neighbors(MPI_Comm comm, const Amounts& amounts) const noexcept;
    void exchange(MPI_Comm comm, const void* send_buffer, const Amounts& sent, const Amounts& received) const noexcept;
    void allgatherv(MPI_Comm comm, const void* send_buffer, const Amounts& sent,
                    const Amounts& received) const noexcept;
    void reduce_scatter(MPI_Comm comm, const Amounts& received) const noexcept;

    // One-sided calls, at the origin.
    void put(MPI_Win window, int target, const Amounts& sent) const noexcept;
    void fetch(MPI_Win window, int target, const Amounts& sent, const Amounts& received) const noexcept;

private:
    template <class Work>
    void attempt(const Work& work) const noexcept;
    template <class Bytes>
    void each_peer(const Peers& peers, int first, const Bytes& bytes) const;
    void add(Channel channel, const Peers& peers, int peer, std::uint64_t bytes) const;

    Books* books_;
    const MPI_Request* persistent_;
};

} // namespace mpitcheck::profiler
