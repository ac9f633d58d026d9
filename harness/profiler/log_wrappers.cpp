// The calls that shape a log without sending anything: those that make communicators, and MPI_Pcontrol.
#include "harness/profiler/recorder.hpp"
#include "harness/profiler/wrapper_macros.hpp"

using mpitcheck::profiler::open_recorder;
using mpitcheck::profiler::Recorder;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define CONSTRUCTOR(call, parent, ...)                                                                                 \
    DEFINE_CALL(call, __VA_ARGS__, made)                                                                               \
    {                                                                                                                  \
        const int result = P##call(__VA_ARGS__, made);                                                                 \
        Recorder* const recorder = open_recorder;                                                                      \
        if (recorder != nullptr && result == MPI_SUCCESS && *made != MPI_COMM_NULL)                                    \
            recorder->note_creation(parent, *made);                                                                    \
        return result;                                                                                                 \
    }
// NOLINTEND(bugprone-macro-parentheses)

// Where the members have no parent in common, the world stands in.
// clang-format off
CONSTRUCTOR(MPI_Comm_create, comm, comm, group)
CONSTRUCTOR(MPI_Comm_create_group, comm, comm, group, tag)
CONSTRUCTOR(MPI_Comm_split, comm, comm, color, key)
CONSTRUCTOR(MPI_Comm_split_type, comm, comm, kind, key, info)
CONSTRUCTOR(MPI_Cart_create, comm, comm, dimensions, edges, periodic, reorder)
CONSTRUCTOR(MPI_Cart_sub, comm, comm, kept)
CONSTRUCTOR(MPI_Graph_create, comm, comm, nodes, index, edges, reorder)
CONSTRUCTOR(MPI_Dist_graph_create, comm, comm, count, sources, degrees, destinations, weights, info, reorder)
CONSTRUCTOR(MPI_Dist_graph_create_adjacent, comm,
            comm, in, sources, in_weights, out, destinations, out_weights, info, reorder)
CONSTRUCTOR(MPI_Intercomm_create, MPI_COMM_WORLD, local, leader, bridge, remote_leader, tag)
CONSTRUCTOR(MPI_Intercomm_merge, comm, comm, high)
// clang-format on

// NOLINTNEXTLINE(cert-dcl50-cpp): MPI declares it so
extern "C" int MPI_Pcontrol(const int level, ...)
{
    if (Recorder* const recorder = open_recorder)
        recorder->next_phase();
    return PMPI_Pcontrol(level);
}
