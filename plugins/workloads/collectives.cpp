// The collectives, and how monitoring's convention books each: one message for each peer that gets or gives data,
// never for the caller itself, and for a rooted collective only at the root.
#include "plugins/workloads/stage.hpp"

#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <algorithm>
#include <array>

#if MPI_VERSION >= 4 || (defined(OPEN_MPI) && OMPI_MAJOR_VERSION >= 5)
#define PERSISTENT(name, ...) MPI_##name##_init(__VA_ARGS__, MPI_INFO_NULL, &c.request)
#elif defined(OMPI_HAVE_MPI_EXT_PCOLLREQ)
#define PERSISTENT(name, ...) MPIX_##name##_init(__VA_ARGS__, MPI_INFO_NULL, &c.request)
#else
#define PERSISTENT(name, ...) MPI_ERR_UNSUPPORTED_OPERATION
#define NO_PERSISTENT_COLLECTIVES
#endif

// A row of the tables below: a collective in its three forms, its booking, and its arguments but the communicator.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define COLLECTIVE(name, immediate, booking, ...)                                                                      \
    Collective                                                                                                         \
    {                                                                                                                  \
        {"MPI_" #name, "MPI_" #immediate, "MPI_" #name "_init"}, [](Call& c) { c.booking; }, [](Call& c) {             \
            return c.form == Form::blocking      ? MPI_##name(__VA_ARGS__ __VA_OPT__(, ) c.comm)                       \
                   : c.form == Form::nonblocking ? MPI_##immediate(__VA_ARGS__ __VA_OPT__(, ) c.comm, &c.request)      \
                                                 : PERSISTENT(name, __VA_ARGS__ __VA_OPT__(, ) c.comm);                \
        }                                                                                                              \
    }
// NOLINTEND(bugprone-macro-parentheses)

namespace mpitcheck::workloads {
namespace {

constexpr int n = 3;     // ints per peer in the regular collectives
constexpr int slot = 16; // ints of room for each peer

// The arguments of one call on this rank.
struct Call {
    Call(Stage& on, Form as, int slots)
        : stage(on), form(as), comm(on.comm), root(on.size - 1), send_data(std::size_t{slot} * slots),
          receive_data(send_data), out(send_data.data()), in(receive_data.data()), types(slots, MPI_INT)
    {
        for (int i = 0; i < slots; ++i) {
            by_rank.push_back(1 + i % 7);
            to.push_back(pair_count(on.rank, i));
            from.push_back(pair_count(i, on.rank));
            mutual.push_back(1 + (on.rank + i) % 7);
            offsets.push_back(i * slot);
            byte_offsets.push_back(i * slot * static_cast<int>(sizeof(int)));
            addresses.push_back(byte_offsets.back());
        }
        mine = by_rank[on.rank];
    }

    static int pair_count(int sender, int receiver) { return 1 + (sender + 2 * receiver) % 7; }

    void book(Shape shape, int first, const std::vector<int>& ints) const
    {
        stage.is(shape);
        for (int peer = first; peer < stage.size; ++peer)
            if (peer != stage.rank)
                stage.books(Channel::coll, peer, ints[peer] * sizeof(int));
    }
    std::vector<int> each(int ints) const { return std::vector<int>(types.size(), ints); }
    void everybody(const std::vector<int>& ints) const { book(Shape::all_to_all, 0, ints); }
    void higher() const { book(Shape::all_to_all, stage.rank, each(n)); }
    void at_root(Shape shape, const std::vector<int>& ints) const
    {
        if (stage.rank == root)
            book(shape, 0, ints);
    }
    void neighborhood(const std::vector<int>& ints) const
    {
        for (std::size_t i = 0; i < neighbors.size(); ++i)
            if (neighbors[i] != MPI_PROC_NULL)
                stage.books(Channel::coll, neighbors[i], ints[i] * sizeof(int));
    }
    void nothing() const {}

    Stage& stage;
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
};

struct Collective {
    std::array<const char*, 3> names; // by form
    void (*book)(Call&);
    int (*make)(Call&);

    const char* name(Form form) const { return names[static_cast<std::size_t>(form)]; }
};

void perform(const Collective& collective, Call& call)
{
    Stage& stage = call.stage;
    stage.measure([&] {
        stage.called(collective.name(call.form), collective.make(call));
        if (call.form == Form::persistent)
            CALL(MPI_Start(&call.request));
        if (call.form != Form::blocking)
            CALL(MPI_Wait(&call.request, MPI_STATUS_IGNORE));
        if (call.form == Form::persistent)
            CALL(MPI_Request_free(&call.request));
    });
    collective.book(call);
}

// Gives the call a communicator with the topology, and counts that agree between neighbors.
void connect(Call& call, Topology topology, ScopedComm& comm)
{
    Stage& stage = call.stage;
    const int left = stage.left(), right = stage.right();
    std::vector<int> sources;
    if (topology == Topology::distributed_graph) {
        const int weight = 1;
        CALL(MPI_Dist_graph_create_adjacent(stage.comm, 1, &left, &weight, 1, &right, &weight, MPI_INFO_NULL, 0,
                                            comm.out()));
        sources = {left};
        call.neighbors = {right};
    } else if (topology == Topology::graph) {
        std::vector<int> ends, edges; // a star around rank 0
        for (int node = 1; node < stage.size; ++node)
            edges.push_back(node);
        sources = call.neighbors = stage.rank == 0 ? edges : std::vector{0};
        edges.resize(2 * edges.size(), 0);
        for (int node = 0; node < stage.size; ++node)
            ends.push_back(stage.size - 1 + node);
        CALL(MPI_Graph_create(stage.comm, stage.size, ends.data(), edges.data(), 0, comm.out()));
    } else {
        const int periodic = topology == Topology::ring ? 1 : 0;
        CALL(MPI_Cart_create(stage.comm, 1, &stage.size, &periodic, 0, comm.out()));
        sources = call.neighbors = {periodic != 0 || stage.rank != 0 ? left : MPI_PROC_NULL,
                                    periodic != 0 || right != 0 ? right : MPI_PROC_NULL};
    }
    call.comm = comm;
    const auto count = [](int sender, int receiver) {
        return sender == MPI_PROC_NULL || receiver == MPI_PROC_NULL ? 0 : Call::pair_count(sender, receiver);
    };
    const std::vector<int> by_rank = call.by_rank;
    for (std::size_t i = 0; i < sources.size(); ++i) {
        call.to[i] = count(stage.rank, call.neighbors[i]);
        call.from[i] = count(sources[i], stage.rank);
        call.by_rank[i] = sources[i] == MPI_PROC_NULL ? 0 : by_rank[sources[i]];
    }
}

std::vector<Workload> workloads_of(std::initializer_list<Collective> table, Form form, const char* remark = "",
                                   const Topology* topology = nullptr)
{
#ifdef NO_PERSISTENT_COLLECTIVES
    if (form == Form::persistent)
        return {};
#endif
    std::vector<Workload> all;
    for (const Collective& collective : table) {
        auto script = [collective, form, connected = topology != nullptr,
                       shape = topology != nullptr ? *topology : Topology::ring](Stage& stage) {
            Call call(stage, form, std::max(stage.size, 2));
            if (!connected)
                return perform(collective, call);
            ScopedComm comm;
            connect(call, shape, comm);
            perform(collective, call);
        };
        all.push_back({collective.name(form) + std::string(remark), script});
    }
    return all;
}

} // namespace

// clang-format off
std::vector<Workload> collectives(Form form)
{
    return workloads_of({
        COLLECTIVE(Barrier, Ibarrier, everybody(c.each(0))),
        COLLECTIVE(Bcast, Ibcast, at_root(Shape::one_to_all, c.each(n)), c.in, n, MPI_INT, c.root),
        COLLECTIVE(Scatter, Iscatter, at_root(Shape::one_to_all, c.each(n)),
                   c.out, n, MPI_INT, c.in, n, MPI_INT, c.root),
        COLLECTIVE(Scatterv, Iscatterv, at_root(Shape::one_to_all, c.by_rank),
                   c.out, c.by_rank.data(), c.offsets.data(), MPI_INT, c.in, c.mine, MPI_INT, c.root),
        COLLECTIVE(Gather, Igather, at_root(Shape::all_to_one, c.each(n)), c.out, n, MPI_INT, c.in, n, MPI_INT, c.root),
        COLLECTIVE(Gatherv, Igatherv, at_root(Shape::all_to_one, c.by_rank),
                   c.out, c.mine, MPI_INT, c.in, c.by_rank.data(), c.offsets.data(), MPI_INT, c.root),
        COLLECTIVE(Reduce, Ireduce, at_root(Shape::all_to_one, c.each(n)), c.out, c.in, n, MPI_INT, MPI_SUM, c.root),
        COLLECTIVE(Allreduce, Iallreduce, everybody(c.each(n)), c.out, c.in, n, MPI_INT, MPI_SUM),
        COLLECTIVE(Allgather, Iallgather, everybody(c.each(n)), c.out, n, MPI_INT, c.in, n, MPI_INT),
        COLLECTIVE(Allgatherv, Iallgatherv, everybody(c.each(c.mine)),
                   c.out, c.mine, MPI_INT, c.in, c.by_rank.data(), c.offsets.data(), MPI_INT),
        COLLECTIVE(Alltoall, Ialltoall, everybody(c.each(n)), c.out, n, MPI_INT, c.in, n, MPI_INT),
        COLLECTIVE(Alltoallv, Ialltoallv, everybody(c.to),
                   c.out, c.to.data(), c.offsets.data(), MPI_INT, c.in, c.from.data(), c.offsets.data(), MPI_INT),
        COLLECTIVE(Alltoallw, Ialltoallw, everybody(c.to), c.out, c.to.data(), c.byte_offsets.data(), c.types.data(),
                   c.in, c.from.data(), c.byte_offsets.data(), c.types.data()),
        COLLECTIVE(Reduce_scatter, Ireduce_scatter, everybody(c.by_rank),
                   c.out, c.in, c.by_rank.data(), MPI_INT, MPI_SUM),
        COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, everybody(c.each(n)), c.out, c.in, n, MPI_INT, MPI_SUM),
        COLLECTIVE(Scan, Iscan, higher(), c.out, c.in, n, MPI_INT, MPI_SUM),
        COLLECTIVE(Exscan, Iexscan, higher(), c.out, c.in, n, MPI_INT, MPI_SUM),
    }, form);
}

std::vector<Workload> neighborhood_collectives(Form form, Topology topology)
{
    constexpr std::array remarks{" on a ring", " on a line", " on a graph", " on a distributed graph"};
    return workloads_of({
        COLLECTIVE(Neighbor_allgather, Ineighbor_allgather, neighborhood(c.each(n)),
                   c.out, n, MPI_INT, c.in, n, MPI_INT),
        COLLECTIVE(Neighbor_allgatherv, Ineighbor_allgatherv, neighborhood(c.each(c.mine)),
                   c.out, c.mine, MPI_INT, c.in, c.by_rank.data(), c.offsets.data(), MPI_INT),
        COLLECTIVE(Neighbor_alltoall, Ineighbor_alltoall, neighborhood(c.each(n)), c.out, n, MPI_INT, c.in, n, MPI_INT),
        COLLECTIVE(Neighbor_alltoallv, Ineighbor_alltoallv, neighborhood(c.to),
                   c.out, c.to.data(), c.offsets.data(), MPI_INT, c.in, c.from.data(), c.offsets.data(), MPI_INT),
        COLLECTIVE(Neighbor_alltoallw, Ineighbor_alltoallw, neighborhood(c.to), c.out, c.to.data(), c.addresses.data(),
                   c.types.data(), c.in, c.from.data(), c.addresses.data(), c.types.data()),
    }, form, remarks[static_cast<std::size_t>(topology)], &topology);
}

// The standard says that the send arguments are ignored. They are harmless here, but describe no data.
std::vector<Workload> in_place_collectives()
{
    return workloads_of({
        COLLECTIVE(Allreduce, Iallreduce, everybody(c.each(n)), MPI_IN_PLACE, c.in, n, MPI_INT, MPI_SUM),
        COLLECTIVE(Allgather, Iallgather, everybody(c.each(n)), MPI_IN_PLACE, 0, MPI_INT, c.in, n, MPI_INT),
        COLLECTIVE(Allgatherv, Iallgatherv, everybody(c.each(c.mine)),
                   MPI_IN_PLACE, 0, MPI_INT, c.in, c.by_rank.data(), c.offsets.data(), MPI_INT),
        COLLECTIVE(Alltoall, Ialltoall, everybody(c.each(n)), MPI_IN_PLACE, 0, MPI_INT, c.in, n, MPI_INT),
        COLLECTIVE(Alltoallv, Ialltoallv, everybody(c.mutual), MPI_IN_PLACE, c.each(0).data(), c.offsets.data(),
                   MPI_INT, c.in, c.mutual.data(), c.offsets.data(), MPI_INT),
    }, Form::blocking, " in place");
}

std::vector<Workload> empty_collectives()
{
    return workloads_of({
        COLLECTIVE(Bcast, Ibcast, nothing(), c.in, 0, MPI_INT, c.root),
        COLLECTIVE(Allreduce, Iallreduce, nothing(), c.out, c.in, 0, MPI_INT, MPI_SUM),
        COLLECTIVE(Alltoall, Ialltoall, nothing(), c.out, 0, MPI_INT, c.in, 0, MPI_INT),
    }, Form::blocking, " of nothing");
}
// clang-format on

Workload broadcast(int bytes)
{
    return {"MPI_Bcast of " + std::to_string(bytes) + " bytes", [bytes](Stage& stage) {
                std::vector<char> data(bytes);
                stage.measure([&] { CALL(MPI_Bcast(data.data(), bytes, MPI_BYTE, 0, stage.comm)); });
                for (int peer = 1; stage.rank == 0 && peer < stage.size; ++peer) {
                    stage.is(Shape::one_to_all);
                    stage.books(Channel::coll, peer, bytes);
                }
            }};
}

} // namespace mpitcheck::workloads
