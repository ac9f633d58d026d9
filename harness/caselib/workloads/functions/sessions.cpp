// Sessions, their process sets, and communicators that are made from groups alone.
#include "harness/caselib/workloads/functions/lists.hpp"

#include <array>
#include <set>

namespace mpitcheck::workloads {
namespace {

void list_sets(Participant& self)
{
    const OpenSession session(self);
    int count = unset;
    std::set<std::string> names;
    CALL(MPI_Session_get_num_psets(session, MPI_INFO_NULL, &count));
    for (int i = 0; i < count; ++i) {
        std::array<char, 1024> name{};
        int length = name.size();
        CALL(MPI_Session_get_nth_pset(session, MPI_INFO_NULL, i, &length, name.data()));
        names.insert(name.data());
    }
    self.expect(names.contains("mpi://WORLD") && names.contains("mpi://SELF"), "the process sets");
}

void describe_set(Participant& self)
{
    const OpenSession session(self);
    ScopedInfo facts;
    CALL(MPI_Session_get_pset_info(session, "mpi://WORLD", facts.out()));
    self.expect(info_value(self, facts, "mpi_size") == std::to_string(self.size), "the size of the process set");
}

void describe_session(Participant& self)
{
    MPI_Session session{};
    CALL(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session));
    const MPI_Session opened = session;
    MPI_Info used = MPI_INFO_NULL;
    CALL(MPI_Session_get_info(session, &used));
    expect_info(self, used);
    CALL(MPI_Session_finalize(&session));
    self.expect(session != opened, "the finalized handle");
}

void create_communicator(Participant& self)
{
    const OpenSession session(self);
    ScopedGroup world;
    ScopedComm comm;
    CALL(MPI_Group_from_session_pset(session, "mpi://WORLD", world.out()));
    CALL(MPI_Comm_create_from_group(world, "mpitcheck world", MPI_INFO_NULL, MPI_ERRORS_RETURN, comm.out()));
    expect_place(self, comm, self.rank, self.size);
}

// Between rank 0 and all the others.
void create_intercommunicator(Participant& self)
{
    if (self.size == 1)
        return;
    const int first = 0;
    const OpenSession session(self);
    ScopedGroup world, one, others;
    ScopedComm bridge;
    CALL(MPI_Group_from_session_pset(session, "mpi://WORLD", world.out()));
    CALL(MPI_Group_incl(world, 1, &first, one.out()));
    CALL(MPI_Group_excl(world, 1, &first, others.out()));
    const bool alone = self.rank == first;
    CALL(MPI_Intercomm_create_from_groups(*(alone ? one : others).out(), 0, *(alone ? others : one).out(), 0,
                                          "mpitcheck bridge", MPI_INFO_NULL, MPI_ERRORS_RETURN, bridge.out()));
    int size = unset;
    CALL(MPI_Comm_remote_size(bridge, &size));
    self.expect(size == (alone ? self.size - 1 : 1), "the other side");
}

} // namespace

std::vector<Workload> session_calls()
{
    return {measured("MPI_Session_get_num_psets", list_sets), measured("MPI_Session_get_pset_info", describe_set),
            measured("MPI_Session_get_info", describe_session),
            measured("MPI_Comm_create_from_group", create_communicator),
            measured("MPI_Intercomm_create_from_groups", create_intercommunicator)};
}

} // namespace mpitcheck::workloads
