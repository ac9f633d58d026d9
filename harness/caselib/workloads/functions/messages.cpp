// Point-to-point calls that are rare in traffic, and the calls whose only result is that they wait.
#include "harness/caselib/workloads/functions/lists.hpp"

#include <array>

#include <unistd.h>

namespace mpitcheck::workloads {
namespace {

constexpr int tag = 21, marker_tag = 22;

void match_without_blocking(Participant& self)
{
    int out = int_of(self.rank, 0), in = unset, found = 0;
    MPI_Request send = MPI_REQUEST_NULL, receive = MPI_REQUEST_NULL;
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status{};
    CALL(MPI_Isend(&out, 1, MPI_INT, self.right(), tag, self.comm, &send));
    while (found == 0) {
        found = unset;
        CALL(MPI_Improbe(self.left(), MPI_ANY_TAG, self.comm, &found, &message, &status));
    }
    self.expect(status.MPI_TAG == tag, "the status");
    CALL(MPI_Imrecv(&in, 1, MPI_INT, &message, &receive));
    complete(self, receive);
    complete(self, send);
    self.expect(in == int_of(self.left(), 0), "the received data");
}

void start_together(Participant& self)
{
    int out = int_of(self.rank, 0), in = unset;
    std::array requests{MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    CALL(MPI_Recv_init(&in, 1, MPI_INT, self.left(), tag, self.comm, &requests.front()));
    CALL(MPI_Send_init(&out, 1, MPI_INT, self.right(), tag, self.comm, &requests.back()));
    CALL(MPI_Startall(2, requests.data()));
    CALL(MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE));
    self.expect(in == int_of(self.left(), 0), "the received data");
    for (MPI_Request& request : requests)
        CALL(MPI_Request_free(&request));
}

void shift_without_blocking(Participant& self)
{
    int out = int_of(self.rank, 0), in = unset;
    MPI_Request request = MPI_REQUEST_NULL;
    CALL(MPI_Isendrecv(&out, 1, MPI_INT, self.right(), tag, &in, 1, MPI_INT, self.left(), tag, self.comm, &request));
    complete(self, request);
    self.expect(in == int_of(self.left(), 0), "the received data");
}

void replace_without_blocking(Participant& self)
{
    int value = int_of(self.rank, 0);
    MPI_Request request = MPI_REQUEST_NULL;
    CALL(MPI_Isendrecv_replace(&value, 1, MPI_INT, self.right(), tag, self.left(), tag, self.comm, &request));
    complete(self, request);
    self.expect(value == int_of(self.left(), 0), "the received data");
}

// Rank 0 sends a marker once it is through `first`. That must wait for rank 1, which is late for `second`.
void expect_waiting(Participant& self, const std::function<void()>& first, const std::function<void()>& second)
{
    constexpr useconds_t lateness = 500;
    int early = 0;
    if (self.rank <= 1)
        CALL(MPI_Sendrecv(nullptr, 0, MPI_BYTE, 1 - self.rank, marker_tag, nullptr, 0, MPI_BYTE, 1 - self.rank,
                          marker_tag, self.comm, MPI_STATUS_IGNORE));
    if (self.rank == 0) {
        first();
        CALL(MPI_Send(nullptr, 0, MPI_BYTE, 1, marker_tag, self.comm));
    } else if (self.rank == 1) {
        for (int look = 0; look < 4 && early == 0; ++look) {
            usleep(lateness);
            CALL(MPI_Iprobe(0, marker_tag, self.comm, &early, MPI_STATUS_IGNORE));
        }
        second();
        CALL(MPI_Recv(nullptr, 0, MPI_BYTE, 0, marker_tag, self.comm, MPI_STATUS_IGNORE));
        self.expect(early == 0, "when it returned");
    }
}

Workload barrier(const char* name, void (*meet)(Participant&))
{
    return measured(name, [=](Participant& self) {
        const auto everybody = [&] { meet(self); };
        expect_waiting(self, everybody, everybody);
        if (self.rank > 1)
            everybody();
    });
}

void meet_blocking(Participant& self)
{
    CALL(MPI_Barrier(self.comm));
}

void meet_nonblocking(Participant& self)
{
    MPI_Request request = MPI_REQUEST_NULL;
    CALL(MPI_Ibarrier(self.comm, &request));
    complete(self, request);
}

Workload synchronous(const char* name, void (*send)(Participant&, const int& value))
{
    return measured(name, [=](Participant& self) {
        int value = 0;
        expect_waiting(
            self, [&] { send(self, value); },
            [&] { CALL(MPI_Recv(&value, 1, MPI_INT, 0, tag, self.comm, MPI_STATUS_IGNORE)); });
    });
}

void send_blocking(Participant& self, const int& value)
{
    CALL(MPI_Ssend(&value, 1, MPI_INT, 1, tag, self.comm));
}

void send_nonblocking(Participant& self, const int& value)
{
    MPI_Request request = MPI_REQUEST_NULL;
    CALL(MPI_Issend(&value, 1, MPI_INT, 1, tag, self.comm, &request));
    complete(self, request);
}

// Attaches a buffer to `owner`, if there is one, and sends through it on `comm`.
template <class Attach, class Flush, class StartFlush, class Detach, class... Owner>
void use_buffer(Participant& self, MPI_Comm comm, Attach& attach, Flush& flush, StartFlush& start_flush, Detach& detach,
                Owner... owner)
{
    constexpr int room = 1024 + MPI_BSEND_OVERHEAD;
    static std::array<char, room> space;
    int out = int_of(self.rank, 0), in = unset;
    MPI_Request receive = MPI_REQUEST_NULL, flushing = MPI_REQUEST_NULL;
    self.called(attach.name(), attach(owner..., space.data(), room));
    CALL(MPI_Irecv(&in, 1, MPI_INT, self.left(), tag, comm, &receive));
    CALL(MPI_Bsend(&out, 1, MPI_INT, self.right(), tag, comm));
    self.called(flush.name(), flush(owner...));
    self.called(start_flush.name(), start_flush(owner..., &flushing));
    complete(self, flushing);
    complete(self, receive);
    self.expect(in == int_of(self.left(), 0), "the received data");
    void* detached = nullptr;
    Integers size{unset};
    self.called(detach.name(), detach(owner..., &detached, size));
    self.expect(detached == space.data() && size.value() == room, "the detached buffer");
}

void buffer_of_process(Participant& self)
{
    use_buffer(self, self.comm, MPI_Buffer_attach, MPI_Buffer_flush, MPI_Buffer_iflush, MPI_Buffer_detach);
}

void buffer_of_communicator(Participant& self)
{
    ScopedComm comm;
    CALL(MPI_Comm_dup(self.comm, comm.out()));
    use_buffer(self, comm, MPI_Comm_attach_buffer, MPI_Comm_flush_buffer, MPI_Comm_iflush_buffer,
               MPI_Comm_detach_buffer, *comm.out());
}

void buffer_of_session(Participant& self)
{
    OpenSession session(self);
    ScopedGroup world;
    ScopedComm comm;
    CALL(MPI_Group_from_session_pset(session, "mpi://WORLD", world.out()));
    CALL(MPI_Comm_create_from_group(world, "mpitcheck buffer", MPI_INFO_NULL, MPI_ERRORS_RETURN, comm.out()));
    use_buffer(self, comm, MPI_Session_attach_buffer, MPI_Session_flush_buffer, MPI_Session_iflush_buffer,
               MPI_Session_detach_buffer, session.handle());
}

} // namespace

std::vector<Workload> further_messages()
{
    return {measured("MPI_Improbe", match_without_blocking),
            measured("MPI_Startall", start_together),
            measured("MPI_Isendrecv", shift_without_blocking),
            measured("MPI_Isendrecv_replace", replace_without_blocking),
            barrier("MPI_Barrier with a late rank", meet_blocking),
            barrier("MPI_Ibarrier with a late rank", meet_nonblocking),
            synchronous("MPI_Ssend to a late rank", send_blocking),
            synchronous("MPI_Issend to a late rank", send_nonblocking),
            measured("MPI_Buffer_flush", buffer_of_process),
            measured("MPI_Comm_attach_buffer", buffer_of_communicator),
            measured("MPI_Session_attach_buffer", buffer_of_session)};
}

} // namespace mpitcheck::workloads
