#include "harness/caselib/workloads/collective_call.hpp"

#include <numeric>

namespace mpitcheck::workloads {
namespace {

int pair_count(int sender, int receiver)
{
    return sender == MPI_PROC_NULL || receiver == MPI_PROC_NULL ? 0 : 1 + (sender + 2 * receiver) % 7;
}

} // namespace

CollectiveCall::CollectiveCall(Participant& on, Form as, int slots)
    : self(on), form(as), comm(on.comm), root(on.size - 1), send_data(std::size_t{slot} * slots),
      receive_data(send_data), out(send_data.data()), in(receive_data.data()), types(slots, MPI_INT)
{
    for (int i = 0; i < slot * slots; ++i) {
        out[i] = int_of(on.rank, i);
        in[i] = -out[i];
    }
    for (int i = 0; i < slots; ++i) {
        by_rank.push_back(1 + i % 7);
        to.push_back(pair_count(on.rank, i));
        from.push_back(pair_count(i, on.rank));
        mutual.push_back(1 + (on.rank + i) % 7);
        offsets.push_back(i * slot);
        byte_offsets.push_back(i * slot * static_cast<int>(sizeof(int)));
        addresses.push_back(byte_offsets.back());
    }
    for (int peer = 0; peer < on.size; ++peer)
        sources.push_back({peer, on.rank});
    mine = by_rank[on.rank];
}

void CollectiveCall::connect(Topology topology, ScopedComm& connected)
{
    const int left = self.left(), right = self.right();
    if (topology == Topology::distributed_graph) {
        const int weight = 1;
        CALL(MPI_Dist_graph_create_adjacent(self.comm, 1, &left, &weight, 1, &right, &weight, MPI_INFO_NULL, 0,
                                            connected.out()));
        sources = {{left, 0}};
        neighbors = {right};
    } else if (topology == Topology::graph) {
        std::vector<int> ends, edges; // a star around rank 0
        for (int node = 1; node < self.size; ++node)
            edges.push_back(node);
        neighbors = self.rank == 0 ? edges : std::vector{0};
        sources.clear();
        for (const int neighbor : neighbors)
            sources.push_back({neighbor, neighbor == 0 ? self.rank - 1 : 0});
        edges.resize(2 * edges.size(), 0);
        for (int node = 0; node < self.size; ++node)
            ends.push_back(self.size - 1 + node);
        CALL(MPI_Graph_create(self.comm, self.size, ends.data(), edges.data(), 0, connected.out()));
    } else {
        const int periodic = topology == Topology::ring ? 1 : 0;
        CALL(MPI_Cart_create(self.comm, 1, &self.size, &periodic, 0, connected.out()));
        neighbors = {periodic != 0 || self.rank != 0 ? left : MPI_PROC_NULL,
                     periodic != 0 || right != 0 ? right : MPI_PROC_NULL};
        sources = {{neighbors.front(), 1}, {neighbors.back(), 0}};
    }
    comm = connected;
    const std::vector<int> by_world_rank = by_rank;
    for (std::size_t i = 0; i < sources.size(); ++i) {
        to[i] = pair_count(self.rank, neighbors[i]);
        from[i] = pair_count(sources[i].rank, self.rank);
        by_rank[i] = sources[i].rank == MPI_PROC_NULL ? 0 : by_world_rank[sources[i].rank];
    }
}

void CollectiveCall::cross(ScopedComm& bridge)
{
    connect_to_last_rank(self, bridge);
    comm = bridge;
    root = 0;
    const int last = self.size - 1;
    if (self.rank != last) {
        sources = {{last, self.rank}};
        return;
    }
    sources.pop_back();
    for (Source& source : sources)
        source.block = 0;
}

void CollectiveCall::book(Shape shape, int first, const std::vector<int>& ints) const
{
    self.is(shape);
    for (int peer = first; peer < self.size; ++peer)
        if (peer != self.rank)
            self.books(Channel::coll, peer, ints[peer] * sizeof(int));
}

void CollectiveCall::at_root(Shape shape, const std::vector<int>& ints) const
{
    if (is_root())
        book(shape, 0, ints);
}

void CollectiveCall::neighborhood(const std::vector<int>& ints) const
{
    for (std::size_t i = 0; i < neighbors.size(); ++i)
        if (neighbors[i] != MPI_PROC_NULL)
            self.books(Channel::coll, neighbors[i], ints[i] * sizeof(int));
}

void CollectiveCall::expect_block(int at, int sender, int first, int ints) const
{
    for (int i = 0; i < ints && sender != MPI_PROC_NULL; ++i)
        self.expect(in[at + i] == int_of(sender, first + i), "the received data");
}

void CollectiveCall::was_broadcast() const
{
    for (int i = 0; i < n; ++i)
        self.expect(in[i] == -int_of(root, i), "the received data");
}

void CollectiveCall::was_gathered(const std::vector<int>& ints, int spacing) const
{
    for (int i = 0; i < std::ssize(sources); ++i)
        expect_block(i * spacing, sources[i].rank, 0, ints[i]);
}

void CollectiveCall::was_exchanged(const std::vector<int>& ints, int spacing) const
{
    // Where one rank is both neighbors, as on a ring of two, libraries disagree on which block is which.
    if (sources.size() == 2 && sources[0].rank == sources[1].rank)
        return;
    for (int i = 0; i < std::ssize(sources); ++i)
        expect_block(i * spacing, sources[i].rank, sources[i].block * spacing, ints[i]);
}

void CollectiveCall::was_summed(int ranks, int first, int ints) const
{
    for (int i = 0; i < ints && ranks > 0; ++i) {
        long long sum = 0;
        for (int rank = 0; rank < ranks; ++rank)
            sum += int_of(sources[rank].rank, first + i);
        // Over thousands of ranks the sum leaves the range of an int.
        self.expect(in[i] == static_cast<int>(sum), "the sum");
    }
}

int CollectiveCall::before_mine() const
{
    return std::accumulate(by_rank.begin(), by_rank.begin() + self.rank, 0);
}

} // namespace mpitcheck::workloads
