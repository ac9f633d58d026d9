// The lives of MPI's objects.
#include "harness/caselib/workloads/participant.hpp"

#include <array>

#include <sys/mman.h>

namespace mpitcheck::workloads {
namespace {

void duplicate(Participant& self)
{
    ScopedComm copy;
    CALL(MPI_Comm_dup(self.comm, copy.out()));
    expect_place(self, copy, self.rank, self.size);
}

void duplicate_without_blocking(Participant& self)
{
    ScopedComm copy;
    MPI_Request request = MPI_REQUEST_NULL;
    CALL(MPI_Comm_idup(self.comm, copy.out(), &request));
    complete(self, request);
    expect_place(self, copy, self.rank, self.size);
}

void split(Participant& self)
{
    ScopedComm half, node;
    CALL(MPI_Comm_split(self.comm, self.rank % 2, 0, half.out()));
    expect_place(self, half, self.rank / 2, (self.size + 1 - self.rank % 2) / 2);
    CALL(MPI_Comm_split_type(self.comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, node.out()));
    int place = unset;
    CALL(MPI_Comm_rank(node, &place));
    self.expect(place >= 0 && place <= self.rank, "the rank");
}

void from_a_group(Participant& self)
{
    ScopedGroup all;
    ScopedComm comm;
    CALL(MPI_Comm_group(self.comm, all.out()));
    CALL(MPI_Comm_create(self.comm, all, comm.out()));
    expect_place(self, comm, self.rank, self.size);
}

void with_topologies(Participant& self)
{
    const int periodic = 1, weight = 1, left = self.left(), right = self.right();
    ScopedComm ring, graph;
    CALL(MPI_Cart_create(self.comm, 1, &self.size, &periodic, 0, ring.out()));
    CALL(MPI_Dist_graph_create_adjacent(self.comm, 1, &left, &weight, 1, &right, &weight, MPI_INFO_NULL, 0,
                                        graph.out()));
}

void name_anew(Participant& self)
{
    std::array<char, MPI_MAX_OBJECT_NAME> before{};
    int length = 0;
    CALL(MPI_Comm_get_name(self.comm, before.data(), &length));
    CALL(MPI_Comm_set_name(self.comm, "mpitcheck workload"));
    CALL(MPI_Comm_set_name(self.comm, before.data()));
}

void allocate_window(Participant& self)
{
    ScopedWindow window;
    void* memory = nullptr;
    CALL(MPI_Win_allocate(64, 1, MPI_INFO_NULL, self.comm, &memory, window.out()));
}

void create_window(Participant& self)
{
    std::array<char, 64> memory{};
    ScopedWindow window;
    CALL(MPI_Win_create(memory.data(), memory.size(), 1, MPI_INFO_NULL, self.comm, window.out()));
}

void attach_to_window(Participant& self)
{
    std::array<char, 64> memory{};
    ScopedWindow window;
    CALL(MPI_Win_create_dynamic(MPI_INFO_NULL, self.comm, window.out()));
    CALL(MPI_Win_attach(window, memory.data(), memory.size()));
    CALL(MPI_Win_detach(window, memory.data()));
}

void share_window(Participant& self)
{
    ScopedComm node;
    CALL(MPI_Comm_split_type(self.comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, node.out()));
    ScopedWindow window;
    void* memory = nullptr;
    CALL(MPI_Win_allocate_shared(64, 1, MPI_INFO_NULL, node, &memory, window.out()));
}

void make_datatypes(Participant& self)
{
    ScopedType strided, copy;
    CALL(MPI_Type_vector(3, 2, 5, MPI_INT, strided.out()));
    CALL(MPI_Type_commit(strided.out()));
    CALL(MPI_Type_dup(strided, copy.out()));
    CALL(MPI_Type_set_name(copy, "mpitcheck workload"));
}

void ignore_error(MPI_Comm* /*comm*/, int* /*code*/, ...) {}

void invoke_error_handler(Participant& self)
{
    ScopedComm comm;
    Scoped<MPI_Errhandler, MPI_Errhandler_free> handler;
    CALL(MPI_Comm_dup(self.comm, comm.out()));
    CALL(MPI_Comm_create_errhandler(ignore_error, handler.out()));
    CALL(MPI_Comm_set_errhandler(comm, handler));
    CALL(MPI_Comm_call_errhandler(comm, MPI_ERR_OTHER));
}

// A library may watch for memory that goes back to the system, and tell of it when it next makes progress.
void release_memory(Participant& self)
{
    constexpr std::size_t bytes = std::size_t{256} * 1024;
    void* memory = nullptr;
    CALL(MPI_Alloc_mem(bytes, MPI_INFO_NULL, &memory));
    CALL(MPI_Free_mem(memory));
    if (void* own = mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); own != MAP_FAILED)
        munmap(own, bytes);
    for (int probes = 0, found = 0; probes < 32; ++probes)
        CALL(MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, self.comm, &found, MPI_STATUS_IGNORE));
}

void hold_session(Participant& self)
{
    MPI_Session session{};
    MPI_Group group = MPI_GROUP_NULL;
    CALL(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session));
    CALL(MPI_Group_from_session_pset(session, "mpi://SELF", &group));
    CALL(MPI_Group_free(&group));
    CALL(MPI_Session_finalize(&session));
}

} // namespace

std::vector<Workload> object_lives(bool with_sessions)
{
    std::vector<Workload> all{measured("MPI_Comm_dup", duplicate),
                              measured("MPI_Comm_idup", duplicate_without_blocking),
                              measured("MPI_Comm_split", split),
                              measured("MPI_Comm_create", from_a_group),
                              measured("communicators with a topology", with_topologies),
                              measured("MPI_Comm_set_name", name_anew),
                              measured("MPI_Win_allocate", allocate_window),
                              measured("MPI_Win_create", create_window),
                              measured("MPI_Win_create_dynamic", attach_to_window),
                              measured("MPI_Win_allocate_shared", share_window),
                              measured("derived datatypes", make_datatypes),
                              measured("MPI_Comm_call_errhandler", invoke_error_handler),
                              measured("released memory", release_memory)};
    if (with_sessions)
        all.push_back(measured("MPI_Session_init", hold_session));
    return all;
}

} // namespace mpitcheck::workloads
