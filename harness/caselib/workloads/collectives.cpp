// The collectives, and how monitoring's convention books each: one message for each peer that gets or gives data,
// never for the caller itself, and for a rooted collective only at the root.
#include "harness/caselib/workloads/collective_table.hpp"

#include <algorithm>

namespace mpitcheck::workloads {
namespace {

constexpr int n = Call::n, slot = Call::slot;

void perform(const Collective& collective, Call& call)
{
    Participant& self = call.self;
    self.measure([&] {
        self.called(collective.name(call.form), collective.make(call));
        if (call.form == Form::nonblocking)
            complete(self, call.request);
        if (call.form == Form::persistent) {
            self.expect(call.request != MPI_REQUEST_NULL, "the new request");
            CALL(MPI_Start(&call.request));
            CALL(MPI_Wait(&call.request, MPI_STATUS_IGNORE));
            CALL(MPI_Request_free(&call.request));
        }
    });
    collective.book_and_check(call);
}

} // namespace

std::vector<Workload> workloads_of(std::initializer_list<Collective> table, Form form, const char* remark,
                                   const std::function<void(Call&, ScopedComm&)>& connect)
{
#ifdef NO_PERSISTENT_COLLECTIVES
    if (form == Form::persistent)
        return {};
#endif
    std::vector<Workload> all;
    for (const Collective& collective : table) {
        auto script = [collective, form, connect](Participant& self) {
            Call call(self, form, std::max(self.size, 2));
            if (!connect)
                return perform(collective, call);
            ScopedComm comm;
            connect(call, comm);
            perform(collective, call);
        };
        all.push_back({collective.name(form) + std::string(remark), script});
    }
    return all;
}

// clang-format off
std::vector<Workload> collectives(Form form)
{
    return workloads_of({
        COLLECTIVE(Barrier, Ibarrier, everybody(c.each(0)), c.nothing()),
        COLLECTIVE(Bcast, Ibcast, at_root(Shape::one_to_all, c.each(n)), c.was_broadcast(), c.in, n, MPI_INT, c.root),
        COLLECTIVE(Scatter, Iscatter, at_root(Shape::one_to_all, c.each(n)), c.was_scattered(c.self.rank * n, n),
                   c.out, n, MPI_INT, c.in, n, MPI_INT, c.root),
        COLLECTIVE(Scatterv, Iscatterv, at_root(Shape::one_to_all, c.by_rank),
                   c.was_scattered(c.self.rank * slot, c.mine),
                   c.out, c.pass(c.by_rank), c.pass(c.offsets), MPI_INT, c.in, c.mine, MPI_INT, c.root),
        COLLECTIVE(Gather, Igather, at_root(Shape::all_to_one, c.each(n)),
                   if (c.is_root()) c.was_gathered(c.each(n), n),
                   c.out, n, MPI_INT, c.in, n, MPI_INT, c.root),
        COLLECTIVE(Gatherv, Igatherv, at_root(Shape::all_to_one, c.by_rank),
                   if (c.is_root()) c.was_gathered(c.by_rank, slot),
                   c.out, c.mine, MPI_INT, c.in, c.pass(c.by_rank), c.pass(c.offsets), MPI_INT, c.root),
        COLLECTIVE(Reduce, Ireduce, at_root(Shape::all_to_one, c.each(n)),
                   if (c.is_root()) c.was_summed(c.self.size, 0, n),
                   c.out, c.in, n, MPI_INT, MPI_SUM, c.root),
        COLLECTIVE(Allreduce, Iallreduce, everybody(c.each(n)), c.was_summed(c.self.size, 0, n),
                   c.out, c.in, n, MPI_INT, MPI_SUM),
        COLLECTIVE(Allgather, Iallgather, everybody(c.each(n)), c.was_gathered(c.each(n), n),
                   c.out, n, MPI_INT, c.in, n, MPI_INT),
        COLLECTIVE(Allgatherv, Iallgatherv, everybody(c.each(c.mine)), c.was_gathered(c.by_rank, slot),
                   c.out, c.mine, MPI_INT, c.in, c.pass(c.by_rank), c.pass(c.offsets), MPI_INT),
        COLLECTIVE(Alltoall, Ialltoall, everybody(c.each(n)), c.was_exchanged(c.each(n), n),
                   c.out, n, MPI_INT, c.in, n, MPI_INT),
        COLLECTIVE(Alltoallv, Ialltoallv, everybody(c.to), c.was_exchanged(c.from, slot),
                   c.out, c.pass(c.to), c.pass(c.offsets), MPI_INT, c.in, c.pass(c.from), c.pass(c.offsets), MPI_INT),
        COLLECTIVE(Alltoallw, Ialltoallw, everybody(c.to), c.was_exchanged(c.from, slot),
                   c.out, c.pass(c.to), c.pass(c.byte_offsets), c.types.data(),
                   c.in, c.pass(c.from), c.pass(c.byte_offsets), c.types.data()),
        COLLECTIVE(Reduce_scatter, Ireduce_scatter, everybody(c.by_rank),
                   c.was_summed(c.self.size, c.before_mine(), c.mine),
                   c.out, c.in, c.pass(c.by_rank), MPI_INT, MPI_SUM),
        COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, everybody(c.each(n)),
                   c.was_summed(c.self.size, c.self.rank * n, n),
                   c.out, c.in, n, MPI_INT, MPI_SUM),
        COLLECTIVE(Scan, Iscan, higher(), c.was_summed(c.self.rank + 1, 0, n), c.out, c.in, n, MPI_INT, MPI_SUM),
        COLLECTIVE(Exscan, Iexscan, higher(), c.was_summed(c.self.rank, 0, n), c.out, c.in, n, MPI_INT, MPI_SUM),
    }, form);
}

std::vector<Workload> neighborhood_collectives(Form form, Topology topology)
{
    constexpr std::array remarks{" on a ring", " on a line", " on a graph", " on a distributed graph"};
    return workloads_of({
        COLLECTIVE(Neighbor_allgather, Ineighbor_allgather, neighborhood(c.each(n)), c.was_gathered(c.each(n), n),
                   c.out, n, MPI_INT, c.in, n, MPI_INT),
        COLLECTIVE(Neighbor_allgatherv, Ineighbor_allgatherv, neighborhood(c.each(c.mine)),
                   c.was_gathered(c.by_rank, slot),
                   c.out, c.mine, MPI_INT, c.in, c.pass(c.by_rank), c.pass(c.offsets), MPI_INT),
        COLLECTIVE(Neighbor_alltoall, Ineighbor_alltoall, neighborhood(c.each(n)), c.was_exchanged(c.each(n), n),
                   c.out, n, MPI_INT, c.in, n, MPI_INT),
        COLLECTIVE(Neighbor_alltoallv, Ineighbor_alltoallv, neighborhood(c.to), c.was_exchanged(c.from, slot),
                   c.out, c.pass(c.to), c.pass(c.offsets), MPI_INT, c.in, c.pass(c.from), c.pass(c.offsets), MPI_INT),
        COLLECTIVE(Neighbor_alltoallw, Ineighbor_alltoallw, neighborhood(c.to), c.was_exchanged(c.from, slot),
                   c.out, c.pass(c.to), c.addresses.data(), c.types.data(),
                   c.in, c.pass(c.from), c.addresses.data(), c.types.data()),
    }, form, remarks[static_cast<std::size_t>(topology)],
    [topology](Call& call, ScopedComm& connected) { call.connect(topology, connected); });
}

// The standard says that the send arguments are ignored. They are harmless here, but describe no data.
std::vector<Workload> in_place_collectives()
{
    return workloads_of({
        COLLECTIVE(Allreduce, Iallreduce, everybody(c.each(n)), c.nothing(), MPI_IN_PLACE, c.in, n, MPI_INT, MPI_SUM),
        COLLECTIVE(Allgather, Iallgather, everybody(c.each(n)), c.nothing(),
                   MPI_IN_PLACE, 0, MPI_INT, c.in, n, MPI_INT),
        COLLECTIVE(Allgatherv, Iallgatherv, everybody(c.each(c.mine)), c.nothing(),
                   MPI_IN_PLACE, 0, MPI_INT, c.in, c.by_rank.data(), c.offsets.data(), MPI_INT),
        COLLECTIVE(Alltoall, Ialltoall, everybody(c.each(n)), c.nothing(), MPI_IN_PLACE, 0, MPI_INT, c.in, n, MPI_INT),
        COLLECTIVE(Alltoallv, Ialltoallv, everybody(c.mutual), c.nothing(), MPI_IN_PLACE, c.each(0).data(),
                   c.offsets.data(), MPI_INT, c.in, c.mutual.data(), c.offsets.data(), MPI_INT),
    }, Form::blocking, " in place");
}

std::vector<Workload> empty_collectives()
{
    return workloads_of({
        COLLECTIVE(Bcast, Ibcast, nothing(), c.nothing(), c.in, 0, MPI_INT, c.root),
        COLLECTIVE(Allreduce, Iallreduce, nothing(), c.nothing(), c.out, c.in, 0, MPI_INT, MPI_SUM),
        COLLECTIVE(Alltoall, Ialltoall, nothing(), c.nothing(), c.out, 0, MPI_INT, c.in, 0, MPI_INT),
    }, Form::blocking, " of nothing");
}
// clang-format on

Workload broadcast(int bytes)
{
    return {"MPI_Bcast of " + std::to_string(bytes) + " bytes", [bytes](Participant& self) {
                std::vector<char> data(bytes);
                self.measure([&] { CALL(MPI_Bcast(data.data(), bytes, MPI_BYTE, 0, self.comm)); });
                for (int peer = 1; self.rank == 0 && peer < self.size; ++peer) {
                    self.is(Shape::one_to_all);
                    self.books(Channel::coll, peer, bytes);
                }
            }};
}

} // namespace mpitcheck::workloads
