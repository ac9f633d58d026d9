// What can be asked of each kind of topology.
#include "harness/caselib/workloads/functions/lists.hpp"

#include <array>

namespace mpitcheck::workloads {
namespace {

using Pair = std::array<int, 2>;

void expect_topology(Stage& stage, MPI_Comm comm, int kind)
{
    int found = unset;
    CALL(MPI_Topo_test(comm, &found));
    stage.expect(found == kind, "the kind of topology");
}

void expect_some_rank(Stage& stage, int rank)
{
    stage.expect(rank >= 0 && rank < stage.size, "the proposed rank");
}

void balance(Stage& stage)
{
    std::array sides{0, 5, 0};
    CALL(MPI_Dims_create(30, 3, sides.data()));
    stage.expect(sides == std::array{3, 5, 2}, "the dimensions");
}

// One row of all ranks, whose ends meet.
void cartesian(Stage& stage)
{
    const Pair sides{1, stage.size}, periodic{0, 1}, own{0, stage.rank}, next{0, stage.rank + 1}, keep{1, 0};
    int number = unset, left = unset, right = unset;
    CALL(MPI_Cart_map(stage.comm, 2, sides.data(), periodic.data(), &number));
    expect_some_rank(stage, number);
    ScopedComm grid, column;
    CALL(MPI_Cart_create(stage.comm, 2, sides.data(), periodic.data(), 0, grid.out()));
    expect_topology(stage, grid, MPI_CART);
    number = unset;
    CALL(MPI_Cartdim_get(grid, &number));
    stage.expect(number == 2, "the number of dimensions");
    Pair found_sides{}, found_periodic{}, place{unset, unset};
    CALL(MPI_Cart_get(grid, 2, found_sides.data(), found_periodic.data(), place.data()));
    stage.expect(found_sides == sides && found_periodic[0] == 0 && found_periodic[1] != 0 && place == own, "the grid");
    place = {unset, unset};
    CALL(MPI_Cart_coords(grid, stage.rank, 2, place.data()));
    stage.expect(place == own, "the coordinates");
    number = unset;
    CALL(MPI_Cart_rank(grid, next.data(), &number));
    stage.expect(number == stage.right(), "the rank");
    CALL(MPI_Cart_shift(grid, 1, 1, &left, &right));
    stage.expect(left == stage.left() && right == stage.right(), "the neighbors");
    CALL(MPI_Cart_sub(grid, keep.data(), column.out()));
    expect_place(stage, column, 0, 1);
}

// Each rank has an edge to its right neighbor.
void graph(Stage& stage)
{
    std::vector<int> ends, edges;
    for (int node = 0; node < stage.size; ++node) {
        ends.push_back(node + 1);
        edges.push_back((node + 1) % stage.size);
    }
    int proposed = unset, nodes = unset, edge_count = unset, neighbors = unset, neighbor = unset;
    CALL(MPI_Graph_map(stage.comm, stage.size, ends.data(), edges.data(), &proposed));
    expect_some_rank(stage, proposed);
    ScopedComm ring;
    CALL(MPI_Graph_create(stage.comm, stage.size, ends.data(), edges.data(), 0, ring.out()));
    expect_topology(stage, ring, MPI_GRAPH);
    CALL(MPI_Graphdims_get(ring, &nodes, &edge_count));
    stage.expect(nodes == stage.size && edge_count == stage.size, "the size of the graph");
    std::vector<int> found_ends(stage.size, unset), found_edges = found_ends;
    CALL(MPI_Graph_get(ring, stage.size, stage.size, found_ends.data(), found_edges.data()));
    stage.expect(found_ends == ends && found_edges == edges, "the graph");
    CALL(MPI_Graph_neighbors_count(ring, stage.rank, &neighbors));
    CALL(MPI_Graph_neighbors(ring, stage.rank, 1, &neighbor));
    stage.expect(neighbors == 1 && neighbor == stage.right(), "the neighbors");
}

// The same, where an edge weighs one more than the rank that it leaves.
void expect_weighted_ring(Stage& stage, MPI_Comm ring)
{
    expect_topology(stage, ring, MPI_DIST_GRAPH);
    int in = unset, out = unset, weighted = 0, source = unset, target = unset;
    CALL(MPI_Dist_graph_neighbors_count(ring, &in, &out, &weighted));
    stage.expect(in == 1 && out == 1 && weighted != 0, "the number of neighbors");
    CALL(MPI_Dist_graph_neighbors(ring, 1, &source, &in, 1, &target, &out));
    stage.expect(source == stage.left() && target == stage.right(), "the neighbors");
    stage.expect(in == stage.left() + 1 && out == stage.rank + 1, "the weights");
}

void distributed_graph(Stage& stage)
{
    const int degree = 1, right = stage.right(), weight = stage.rank + 1;
    ScopedComm ring;
    CALL(MPI_Dist_graph_create(stage.comm, 1, &stage.rank, &degree, &right, &weight, MPI_INFO_NULL, 0, ring.out()));
    expect_weighted_ring(stage, ring);
}

void adjacent_graph(Stage& stage)
{
    const int left = stage.left(), right = stage.right(), in = left + 1, out = stage.rank + 1;
    ScopedComm ring;
    CALL(MPI_Dist_graph_create_adjacent(stage.comm, 1, &left, &in, 1, &right, &out, MPI_INFO_NULL, 0, ring.out()));
    expect_weighted_ring(stage, ring);
}

} // namespace

std::vector<Workload> topology_calls()
{
    return {measured("MPI_Dims_create", balance), measured("MPI_Cart_create", cartesian),
            measured("MPI_Graph_create", graph), measured("MPI_Dist_graph_create", distributed_graph),
            measured("MPI_Dist_graph_create_adjacent", adjacent_graph)};
}

} // namespace mpitcheck::workloads
