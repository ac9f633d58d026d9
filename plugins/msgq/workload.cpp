#include "plugins/msgq/workload.hpp"

#include "plugins/msgq/inspector.hpp"

#include <mpitcheck/ranks.hpp>

#include <numeric>

namespace mpitcheck::msgq {
namespace {

using namespace sdk;

int rank_in(const std::string& communicator, int world_rank)
{
    return communicator == rotated_name ? (world_rank + 1) % rank_count() : world_rank;
}

/// No two have the same tag or length, and a length in ints is no other's in bytes. One is too long to be sent eagerly.
std::vector<KnownOperation> operations_for(mqs::Queue queue)
{
    const int neighbour = inspected_rank() - 1;
    const bool wild = queue == mqs::receives;
    return {{world_name, 0, 11, 40},
            {world_name, neighbour, 12, 44},
            {world_name, 0, 13, 400'000},
            {world_name, neighbour, 14, 52, wild, false},
            {world_name, 0, 15, 56, false, wild},
            {world_name, neighbour, 16, 60, wild, wild},
            {rotated_name, 0, 21, 64},
            {rotated_name, neighbour, 22, 0},
            {rotated_name, 0, 23, 72, wild, wild}};
}

} // namespace

Communicators::Communicators()
{
    MPI_Comm_split(MPI_COMM_WORLD, 0, rank_in(rotated_name, rank()), &rotated_);
    MPI_Comm_set_name(rotated_, rotated_name);
    const bool in_pair = rank() == 0 || rank() == inspected_rank();
    MPI_Comm_split(MPI_COMM_WORLD, in_pair ? 0 : MPI_UNDEFINED, rank(), &pair_);
    if (in_pair)
        MPI_Comm_set_name(pair_, pair_name);
}

Communicators::~Communicators()
{
    free_pair();
    MPI_Comm_free(&rotated_);
}

std::vector<KnownCommunicator> Communicators::known() const
{
    const int own = inspected_rank();
    std::vector<int> world(static_cast<std::size_t>(rank_count()));
    std::iota(world.begin(), world.end(), 0);
    std::vector<int> rotated{own};
    rotated.insert(rotated.end(), world.begin(), world.end() - 1);
    std::vector<KnownCommunicator> all{
        {world_name, own, world}, {"MPI_COMM_SELF", 0, {own}}, {rotated_name, 0, rotated}};
    if (has_pair_)
        all.push_back({pair_name, 1, {0, own}});
    return all;
}

MPI_Comm Communicators::named(const std::string& name) const
{
    return name == rotated_name ? rotated_ : MPI_COMM_WORLD;
}

void Communicators::free_pair()
{
    if (pair_ != MPI_COMM_NULL)
        MPI_Comm_free(&pair_);
    has_pair_ = false;
}

Traffic::Traffic(mqs::Queue queue, const Communicators& communicators) : queue_(queue), communicators_(communicators)
{
    for (const KnownOperation& known : operations_for(queue))
        transfers_.push_back({known, std::vector<int>(known.bytes / sizeof(int) + 1)});
    for (Transfer& transfer : transfers_) {
        transfer.known.buffer = reinterpret_cast<mqs::Address>(transfer.data.data());
        start(transfer);
        rendezvous();
    }
}

std::vector<KnownOperation> Traffic::known_on(const std::string& communicator) const
{
    std::vector<KnownOperation> known;
    for (const Transfer& transfer : transfers_)
        if (transfer.known.communicator == communicator)
            known.push_back(transfer.known);
    return known;
}

// One at a time and in order, so that no wildcard takes another's message.
void Traffic::complete()
{
    for (Transfer& transfer : transfers_) {
        match(transfer);
        MPI_Wait(&transfer.request, MPI_STATUS_IGNORE);
        rendezvous();
    }
}

void Traffic::start(Transfer& transfer) const
{
    const KnownOperation& known = transfer.known;
    MPI_Comm comm = communicators_.named(known.communicator);
    const int count = known.bytes / static_cast<int>(sizeof(int));
    const int peer = rank_in(known.communicator, known.peer);
    if (rank() == known.peer && queue_ == mqs::unexpected)
        MPI_Isend(transfer.data.data(), count, MPI_INT, rank_in(known.communicator, inspected_rank()), known.tag, comm,
                  &transfer.request);
    if (rank() != inspected_rank())
        return;
    if (queue_ == mqs::receives)
        MPI_Irecv(transfer.data.data(), count, MPI_INT, known.any_source ? MPI_ANY_SOURCE : peer,
                  known.any_tag ? MPI_ANY_TAG : known.tag, comm, &transfer.request);
    else if (queue_ == mqs::sends) // A synchronous send cannot complete before it is received.
        MPI_Issend(transfer.data.data(), count, MPI_INT, peer, known.tag, comm, &transfer.request);
    else // This proves that the message has arrived, and leaves it in the queue.
        MPI_Probe(peer, known.tag, comm, MPI_STATUS_IGNORE);
}

void Traffic::match(Transfer& transfer) const
{
    const KnownOperation& known = transfer.known;
    MPI_Comm comm = communicators_.named(known.communicator);
    const int count = known.bytes / static_cast<int>(sizeof(int));
    const int inspected = rank_in(known.communicator, inspected_rank());
    if (queue_ == mqs::receives && rank() == known.peer)
        MPI_Send(transfer.data.data(), count, MPI_INT, inspected, known.tag, comm);
    if (queue_ == mqs::sends && rank() == known.peer)
        MPI_Recv(transfer.data.data(), count, MPI_INT, inspected, known.tag, comm, MPI_STATUS_IGNORE);
    if (queue_ == mqs::unexpected && rank() == inspected_rank())
        MPI_Recv(transfer.data.data(), count, MPI_INT, rank_in(known.communicator, known.peer), known.tag, comm,
                 MPI_STATUS_IGNORE);
}

} // namespace mpitcheck::msgq
