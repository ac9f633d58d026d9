// What can be asked of each kind of topology.
#include "harness/caselib/workloads/functions/lists.hpp"

#include <array>

namespace mpitcheck::workloads {
namespace {

using Pair = std::array<int, 2>;

void expect_topology(Participant& self, MPI_Comm comm, int kind)
{
    int found = unset;
    CALL(MPI_Topo_test(comm, &found));
    self.expect(found == kind, "the kind of topology");
}

void expect_some_rank(Participant& self, int rank)
{
    self.expect(rank >= 0 && rank < self.size, "the proposed rank");
}

void balance(Participant& self)
{
    std::array sides{0, 5, 0};
    CALL(MPI_Dims_create(30, 3, sides.data()));
    self.expect(sides == std::array{3, 5, 2}, "the dimensions");
}

// One row of all ranks, whose ends meet.
void cartesian(Participant& self)
{
    const Pair sides{1, self.size}, periodic{0, 1}, own{0, self.rank}, next{0, self.rank + 1}, keep{1, 0};
    int number = unset, left = unset, right = unset;
    CALL(MPI_Cart_map(self.comm, 2, sides.data(), periodic.data(), &number));
    expect_some_rank(self, number);
    ScopedComm grid, column;
    CALL(MPI_Cart_create(self.comm, 2, sides.data(), periodic.data(), 0, grid.out()));
    expect_topology(self, grid, MPI_CART);
    number = unset;
    CALL(MPI_Cartdim_get(grid, &number));
    self.expect(number == 2, "the number of dimensions");
    Pair found_sides{}, found_periodic{}, place{unset, unset};
    CALL(MPI_Cart_get(grid, 2, found_sides.data(), found_periodic.data(), place.data()));
    self.expect(found_sides == sides && found_periodic[0] == 0 && found_periodic[1] != 0 && place == own, "the grid");
    place = {unset, unset};
    CALL(MPI_Cart_coords(grid, self.rank, 2, place.data()));
    self.expect(place == own, "the coordinates");
    number = unset;
    CALL(MPI_Cart_rank(grid, next.data(), &number));
    self.expect(number == self.right(), "the rank");
    CALL(MPI_Cart_shift(grid, 1, 1, &left, &right));
    self.expect(left == self.left() && right == self.right(), "the neighbors");
    CALL(MPI_Cart_sub(grid, keep.data(), column.out()));
    expect_place(self, column, 0, 1);
}

// Each rank has an edge to its right neighbor.
void graph(Participant& self)
{
    std::vector<int> ends, edges;
    for (int node = 0; node < self.size; ++node) {
        ends.push_back(node + 1);
        edges.push_back((node + 1) % self.size);
    }
    int proposed = unset, nodes = unset, edge_count = unset, neighbors = unset, neighbor = unset;
    CALL(MPI_Graph_map(self.comm, self.size, ends.data(), edges.data(), &proposed));
    expect_some_rank(self, proposed);
    ScopedComm ring;
    CALL(MPI_Graph_create(self.comm, self.size, ends.data(), edges.data(), 0, ring.out()));
    expect_topology(self, ring, MPI_GRAPH);
    CALL(MPI_Graphdims_get(ring, &nodes, &edge_count));
    self.expect(nodes == self.size && edge_count == self.size, "the size of the graph");
    std::vector<int> found_ends(self.size, unset), found_edges = found_ends;
    CALL(MPI_Graph_get(ring, self.size, self.size, found_ends.data(), found_edges.data()));
    self.expect(found_ends == ends && found_edges == edges, "the graph");
    CALL(MPI_Graph_neighbors_count(ring, self.rank, &neighbors));
    CALL(MPI_Graph_neighbors(ring, self.rank, 1, &neighbor));
    self.expect(neighbors == 1 && neighbor == self.right(), "the neighbors");
}

// The same, where an edge weighs one more than the rank that it leaves.
void expect_weighted_ring(Participant& self, MPI_Comm ring)
{
    expect_topology(self, ring, MPI_DIST_GRAPH);
    int in = unset, out = unset, weighted = 0, source = unset, target = unset;
    CALL(MPI_Dist_graph_neighbors_count(ring, &in, &out, &weighted));
    self.expect(in == 1 && out == 1 && weighted != 0, "the number of neighbors");
    CALL(MPI_Dist_graph_neighbors(ring, 1, &source, &in, 1, &target, &out));
    self.expect(source == self.left() && target == self.right(), "the neighbors");
    self.expect(in == self.left() + 1 && out == self.rank + 1, "the weights");
}

void distributed_graph(Participant& self)
{
    const int degree = 1, right = self.right(), weight = self.rank + 1;
    ScopedComm ring;
    CALL(MPI_Dist_graph_create(self.comm, 1, &self.rank, &degree, &right, &weight, MPI_INFO_NULL, 0, ring.out()));
    expect_weighted_ring(self, ring);
}

void adjacent_graph(Participant& self)
{
    const int left = self.left(), right = self.right(), in = left + 1, out = self.rank + 1;
    ScopedComm ring;
    CALL(MPI_Dist_graph_create_adjacent(self.comm, 1, &left, &in, 1, &right, &out, MPI_INFO_NULL, 0, ring.out()));
    expect_weighted_ring(self, ring);
}

} // namespace

std::vector<Workload> topology_calls()
{
    return {measured("MPI_Dims_create", balance), measured("MPI_Cart_create", cartesian),
            measured("MPI_Graph_create", graph), measured("MPI_Dist_graph_create", distributed_graph),
            measured("MPI_Dist_graph_create_adjacent", adjacent_graph)};
}

} // namespace mpitcheck::workloads
