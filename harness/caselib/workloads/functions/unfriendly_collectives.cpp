// Collectives in place and on an intercommunicator. Whatever the standard says that a call ignores is null.
#include "harness/caselib/workloads/collective_table.hpp"
#include "harness/caselib/workloads/functions/lists.hpp"

#include <mpitcheck/buffer.hpp>

#include <algorithm>

namespace mpitcheck::workloads {
namespace {

constexpr int n = Call::n, slot = Call::slot;

// An array in the type that the call takes, which ends at a guard page; or, if it is empty, a null pointer.
class Exactly {
public:
    Exactly(Call& call, std::vector<int> values) : call_(call), values_(std::move(values)) {}

    template <std::integral Integer>
    operator Integer*() const // NOLINT(google-explicit-constructor)
    {
        const std::vector<std::remove_const_t<Integer>> converted(values_.begin(), values_.end());
        return values_.empty() ? nullptr : call_.guarded(converted);
    }

private:
    Call& call_;
    std::vector<int> values_;
};

Exactly first(Call& c, int count, std::vector<int> values)
{
    values.resize(count);
    return {c, values};
}

Exactly no_array(Call& c)
{
    return {c, {}};
}

// The arguments of one side of a call, which count only if `counts`.
struct Side {
    Call& c;
    bool counts;

    int* buffer(int* memory) const { return counts ? memory : nullptr; }
    int count(int ints) const { return counts ? ints : 0; }
    MPI_Datatype type() const { return counts ? MPI_INT : MPI_DATATYPE_NULL; }
    Exactly array(const std::vector<int>& values) const { return first(c, counts ? c.peers() : 0, values); }
};

Side root(Call& c)
{
    return {c, c.is_root()};
}

Side others(Call& c)
{
    return {c, !c.is_root()};
}

// On an intercommunicator, the root's own group takes no part.
Side far_side(Call& c)
{
    return {c, c.self.rank == c.self.size - 1};
}

// The receive buffer, with the first `ints` of this rank's data at `at`.
int* holding(Call& c, int at, int ints)
{
    std::copy_n(c.out, ints, c.in + at);
    return c.in;
}

int* holding_all(Call& c)
{
    return holding(c, 0, static_cast<int>(c.send_data.size()));
}

void* in_place_at_root(Call& c, int* otherwise)
{
    return c.is_root() ? MPI_IN_PLACE : otherwise;
}

// What each rank of the other group gives or gets, by its rank in the workload's communicator.
std::vector<int> by_remote_rank(const Call& c)
{
    return c.self.rank == c.self.size - 1 ? c.by_rank : std::vector{c.by_rank.back()};
}

// The groups must scatter sums of one length: the last rank gets as much as all others together.
int share(const Call& c)
{
    return c.self.rank == c.self.size - 1 ? n * (c.self.size - 1) : n;
}

int start_of_share(const Call& c)
{
    return c.self.rank == c.self.size - 1 ? 0 : n * c.self.rank;
}

int local_size(const Call& c)
{
    return c.self.size - c.peers();
}

const MPI_Datatype* types_for_peers(Call& c)
{
    return c.guarded(std::vector<MPI_Datatype>(c.peers(), MPI_INT));
}

} // namespace

// clang-format off
std::vector<Workload> collectives_in_place(Form form)
{
    return workloads_of({
        COLLECTIVE(Gather, Igather, nothing(), if (c.is_root()) c.was_gathered(c.each(n), n),
                   in_place_at_root(c, c.out), others(c).count(n), others(c).type(),
                   root(c).buffer(holding(c, c.root * n, n)), root(c).count(n), root(c).type(), c.root),
        COLLECTIVE(Gatherv, Igatherv, nothing(), if (c.is_root()) c.was_gathered(c.by_rank, slot),
                   in_place_at_root(c, c.out), others(c).count(c.mine), others(c).type(),
                   root(c).buffer(holding(c, c.root * slot, c.mine)), root(c).array(c.by_rank),
                   root(c).array(c.offsets), root(c).type(), c.root),
        COLLECTIVE(Scatter, Iscatter, nothing(), if (!c.is_root()) c.was_scattered(c.self.rank * n, n),
                   root(c).buffer(c.out), root(c).count(n), root(c).type(),
                   in_place_at_root(c, c.in), others(c).count(n), others(c).type(), c.root),
        COLLECTIVE(Scatterv, Iscatterv, nothing(), if (!c.is_root()) c.was_scattered(c.self.rank * slot, c.mine),
                   root(c).buffer(c.out), root(c).array(c.by_rank), root(c).array(c.offsets), root(c).type(),
                   in_place_at_root(c, c.in), others(c).count(c.mine), others(c).type(), c.root),
        COLLECTIVE(Reduce, Ireduce, nothing(), if (c.is_root()) c.was_summed(c.self.size, 0, n),
                   in_place_at_root(c, c.out), root(c).buffer(holding_all(c)), n, MPI_INT, MPI_SUM, c.root),
        COLLECTIVE(Allreduce, Iallreduce, nothing(), c.was_summed(c.self.size, 0, n),
                   MPI_IN_PLACE, holding_all(c), n, MPI_INT, MPI_SUM),
        COLLECTIVE(Allgather, Iallgather, nothing(), c.was_gathered(c.each(n), n),
                   MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, holding(c, c.self.rank * n, n), n, MPI_INT),
        COLLECTIVE(Allgatherv, Iallgatherv, nothing(), c.was_gathered(c.by_rank, slot),
                   MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, holding(c, c.self.rank * slot, c.mine), c.pass(c.by_rank),
                   c.pass(c.offsets), MPI_INT),
        COLLECTIVE(Alltoall, Ialltoall, nothing(), c.was_exchanged(c.each(n), n),
                   MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, holding_all(c), n, MPI_INT),
        COLLECTIVE(Alltoallv, Ialltoallv, nothing(), c.was_exchanged(c.mutual, slot),
                   MPI_IN_PLACE, no_array(c), no_array(c), MPI_DATATYPE_NULL,
                   holding_all(c), c.pass(c.mutual), c.pass(c.offsets), MPI_INT),
        COLLECTIVE(Alltoallw, Ialltoallw, nothing(), c.was_exchanged(c.mutual, slot),
                   MPI_IN_PLACE, no_array(c), no_array(c), nullptr,
                   holding_all(c), c.pass(c.mutual), c.pass(c.byte_offsets), c.types.data()),
        COLLECTIVE(Reduce_scatter, Ireduce_scatter, nothing(), c.was_summed(c.self.size, c.before_mine(), c.mine),
                   MPI_IN_PLACE, holding_all(c), c.pass(c.by_rank), MPI_INT, MPI_SUM),
        COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, nothing(), c.was_summed(c.self.size, c.self.rank * n, n),
                   MPI_IN_PLACE, holding_all(c), n, MPI_INT, MPI_SUM),
        COLLECTIVE(Scan, Iscan, nothing(), c.was_summed(c.self.rank + 1, 0, n),
                   MPI_IN_PLACE, holding_all(c), n, MPI_INT, MPI_SUM),
        COLLECTIVE(Exscan, Iexscan, nothing(), c.was_summed(c.self.rank, 0, n),
                   MPI_IN_PLACE, holding_all(c), n, MPI_INT, MPI_SUM),
    }, form, " with MPI_IN_PLACE");
}

std::vector<Workload> collectives_between_groups(Form form)
{
    return workloads_of({
        COLLECTIVE(Barrier, Ibarrier, nothing(), c.nothing()),
        COLLECTIVE(Bcast, Ibcast, nothing(), if (far_side(c).counts) c.was_broadcast(), c.in, n, MPI_INT, c.root_argument()),
        COLLECTIVE(Gather, Igather, nothing(), if (c.is_root()) c.was_gathered(c.each(n), n),
                   far_side(c).buffer(c.out), far_side(c).count(n), far_side(c).type(),
                   root(c).buffer(c.in), root(c).count(n), root(c).type(), c.root_argument()),
        COLLECTIVE(Gatherv, Igatherv, nothing(), if (c.is_root()) c.was_gathered(by_remote_rank(c), slot),
                   far_side(c).buffer(c.out), far_side(c).count(c.mine), far_side(c).type(),
                   root(c).buffer(c.in), root(c).array(by_remote_rank(c)), root(c).array(c.offsets), root(c).type(),
                   c.root_argument()),
        COLLECTIVE(Scatter, Iscatter, nothing(), if (far_side(c).counts) c.was_scattered(0, n),
                   root(c).buffer(c.out), root(c).count(n), root(c).type(),
                   far_side(c).buffer(c.in), far_side(c).count(n), far_side(c).type(), c.root_argument()),
        COLLECTIVE(Scatterv, Iscatterv, nothing(), if (far_side(c).counts) c.was_scattered(0, c.mine),
                   root(c).buffer(c.out), root(c).array(by_remote_rank(c)), root(c).array(c.offsets), root(c).type(),
                   far_side(c).buffer(c.in), far_side(c).count(c.mine), far_side(c).type(), c.root_argument()),
        COLLECTIVE(Reduce, Ireduce, nothing(), if (c.is_root()) c.was_summed(c.peers(), 0, n),
                   c.out, c.in, n, MPI_INT, MPI_SUM, c.root_argument()),
        COLLECTIVE(Allreduce, Iallreduce, nothing(), c.was_summed(c.peers(), 0, n), c.out, c.in, n, MPI_INT, MPI_SUM),
        COLLECTIVE(Allgather, Iallgather, nothing(), c.was_gathered(c.each(n), n), c.out, n, MPI_INT, c.in, n, MPI_INT),
        COLLECTIVE(Allgatherv, Iallgatherv, nothing(), c.was_gathered(by_remote_rank(c), slot),
                   c.out, c.mine, MPI_INT, c.in, first(c, c.peers(), by_remote_rank(c)), first(c, c.peers(), c.offsets), MPI_INT),
        COLLECTIVE(Alltoall, Ialltoall, nothing(), c.was_exchanged(c.each(n), n), c.out, n, MPI_INT, c.in, n, MPI_INT),
        COLLECTIVE(Alltoallv, Ialltoallv, nothing(), c.was_exchanged(c.each(n), slot),
                   c.out, first(c, c.peers(), c.each(n)), first(c, c.peers(), c.offsets), MPI_INT,
                   c.in, first(c, c.peers(), c.each(n)), first(c, c.peers(), c.offsets), MPI_INT),
        COLLECTIVE(Alltoallw, Ialltoallw, nothing(), c.was_exchanged(c.each(n), slot),
                   c.out, first(c, c.peers(), c.each(n)), first(c, c.peers(), c.byte_offsets), types_for_peers(c),
                   c.in, first(c, c.peers(), c.each(n)), first(c, c.peers(), c.byte_offsets), types_for_peers(c)),
        COLLECTIVE(Reduce_scatter, Ireduce_scatter, nothing(), c.was_summed(c.peers(), start_of_share(c), share(c)),
                   c.out, c.in, first(c, local_size(c), c.each(share(c))), MPI_INT, MPI_SUM),
        COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, nothing(),
                   c.was_summed(c.peers(), start_of_share(c), share(c)), c.out, c.in, share(c), MPI_INT, MPI_SUM),
    }, form, " on an intercommunicator", [](Call& call, ScopedComm& bridge) { call.cross(bridge); });
}
// clang-format on

} // namespace mpitcheck::workloads
