#include "harness/profiler/booking.hpp"

#include <cstring>

namespace mpitcheck::profiler {
namespace {

Ledger::RequestKey key_of(MPI_Request request)
{
    static_assert(sizeof request <= sizeof(Ledger::RequestKey));
    Ledger::RequestKey key = 0;
    std::memcpy(&key, &request, sizeof request);
    return key;
}

std::uint64_t bytes_of(MPI_Count count, MPI_Datatype type)
{
    // Libraries accept a null datatype for no data, but abort when asked for its size.
    if (count == 0)
        return 0;
    MPI_Count size = 0;
    require_success(PMPI_Type_size_x(type, &size), "MPI_Type_size_x");
    return static_cast<std::uint64_t>(count) * static_cast<std::uint64_t>(size);
}

std::uint64_t sum_of(const Amounts& amounts, int peers)
{
    std::uint64_t sum = 0;
    for (int peer = 0; peer < peers; ++peer)
        sum += amounts.bytes(peer);
    return sum;
}

} // namespace

std::atomic<Books*> open_books{nullptr};

std::uint64_t Amounts::bytes(int peer) const
{
    const MPI_Count count = counts_ != nullptr         ? counts_[peer]
                            : large_counts_ != nullptr ? large_counts_[peer]
                                                       : count_;
    return bytes_of(count, types_ != nullptr ? types_[peer] : type_);
}

template <class Work>
void Booking::attempt(const Work& work) const noexcept
{
    try {
        work();
    } catch (...) {
        books_->ledger.spoil();
    }
}

inline void Booking::add(Channel channel, const Peers& peers, int peer, std::uint64_t bytes) const
{
    // A library that does not check its arguments may have accepted any rank.
    const Message message{channel, peers.world_ranks.at(peer), bytes};
    if (persistent_ == nullptr)
        books_->ledger.add(message);
    else
        books_->ledger.add_on_start(key_of(*persistent_), message);
}

template <class Bytes>
void Booking::each_peer(const Peers& peers, int first, const Bytes& bytes) const
{
    for (int peer = first; peer < peers.size(); ++peer)
        if (peer != peers.self)
            add(Channel::coll, peers, peer, bytes(peer));
}

void Booking::send(MPI_Comm comm, int destination, MPI_Count count, MPI_Datatype type) const noexcept
{
    if (destination != MPI_PROC_NULL)
        attempt([&] { add(Channel::pml, books_->peers.of_comm(comm), destination, bytes_of(count, type)); });
}

std::vector<Ledger::Persistent> Booking::take(int count, const MPI_Request* requests) const noexcept
{
    std::vector<Ledger::Persistent> taken;
    attempt([&] {
        for (int i = 0; requests != nullptr && i < count; ++i)
            taken.push_back(books_->ledger.take(key_of(requests[i])));
    });
    return taken;
}

void Booking::put_back(std::vector<Ledger::Persistent>& taken, const MPI_Request* requests, bool started) const noexcept
{
    attempt([&] {
        for (std::size_t i = 0; i < taken.size(); ++i) {
            if (taken[i].empty())
                continue;
            if (started)
                for (const Message& message : taken[i].mapped())
                    books_->ledger.add(message);
            books_->ledger.put_back(key_of(requests[i]), std::move(taken[i]));
        }
    });
}

void Booking::barrier(MPI_Comm comm) const noexcept
{
    attempt([&] { each_peer(books_->peers.of_comm(comm), 0, [](int) { return 0U; }); });
}

void Booking::at_root(MPI_Comm comm, int root, const Amounts& amounts) const noexcept
{
    attempt([&] {
        const Peers& peers = books_->peers.of_comm(comm);
        if (root == (peers.inter() ? MPI_ROOT : peers.self))
            to_all(comm, amounts);
    });
}

void Booking::to_all(MPI_Comm comm, const Amounts& amounts) const noexcept
{
    if (!amounts.empty())
        attempt([&] { each_peer(books_->peers.of_comm(comm), 0, [&](int peer) { return amounts.bytes(peer); }); });
}

void Booking::to_higher(MPI_Comm comm, const Amounts& amounts) const noexcept
{
    if (amounts.empty())
        return;
    attempt([&] {
        const Peers& peers = books_->peers.of_comm(comm);
        each_peer(peers, peers.self + 1, [bytes = amounts.bytes()](int) { return bytes; });
    });
}

void Booking::to_neighbors(MPI_Comm comm, const Amounts& amounts) const noexcept
{
    if (amounts.empty())
        return;
    attempt([&] {
        const Peers& peers = books_->peers.of_comm(comm);
        int index = 0;
        for (const int neighbor : peers.neighbors) {
            if (neighbor != MPI_PROC_NULL && neighbor != peers.self)
                add(Channel::coll, peers, neighbor, amounts.bytes(index));
            ++index;
        }
    });
}

void Booking::exchange(MPI_Comm comm, const void* send_buffer, const Amounts& sent,
                       const Amounts& received) const noexcept
{
    to_all(comm, send_buffer == MPI_IN_PLACE ? received : sent);
}

void Booking::allgatherv(MPI_Comm comm, const void* send_buffer, const Amounts& sent,
                         const Amounts& received) const noexcept
{
    attempt([&] {
        const Peers& peers = books_->peers.of_comm(comm);
        const std::uint64_t bytes = send_buffer == MPI_IN_PLACE ? received.bytes(peers.self) : sent.bytes();
        if (bytes != 0 || sum_of(received, peers.size()) != 0)
            each_peer(peers, 0, [&](int) { return bytes; });
    });
}

void Booking::reduce_scatter(MPI_Comm comm, const Amounts& received) const noexcept
{
    attempt([&] {
        const Peers& peers = books_->peers.of_comm(comm);
        const std::uint64_t whole = sum_of(received, peers.local_size);
        if (whole == 0)
            return;
        // Across an intercommunicator the counts describe the caller's own group. How the other one divides the
        // vector is not known here, so it is booked in equal shares.
        const auto share = [&](int peer) { return (whole + peer) / peers.size(); };
        each_peer(peers, 0, [&](int peer) { return peers.inter() ? share(peer) : received.bytes(peer); });
    });
}

void Booking::put(MPI_Win window, int target, const Amounts& sent) const noexcept
{
    if (target != MPI_PROC_NULL)
        attempt([&] { add(Channel::osc_sent, books_->peers.of_window(window), target, sent.bytes()); });
}

void Booking::fetch(MPI_Win window, int target, const Amounts& sent, const Amounts& received) const noexcept
{
    put(window, target, sent);
    if (target != MPI_PROC_NULL)
        attempt([&] { add(Channel::osc_received, books_->peers.of_window(window), target, received.bytes()); });
}

} // namespace mpitcheck::profiler
