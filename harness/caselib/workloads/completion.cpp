// Each way to probe for a message, and to complete or cancel its receive.
#include "harness/caselib/workloads/participant.hpp"

#include <array>

namespace mpitcheck::workloads {
namespace {

constexpr int completion_tag = 7;

// Rank 0 sends one int, which rank 1 takes as `receive` says. That gives the status of the call under test.
Workload received_by(const char* name, std::function<void(Participant&, int& value, MPI_Status& status)> receive)
{
    return measured(name, [receive = std::move(receive)](Participant& self) {
        int value = int_of(self.rank, 0);
        if (self.rank == 0) {
            CALL(MPI_Send(&value, 1, MPI_INT, 1, completion_tag, self.comm));
            self.sends(1, sizeof value);
        } else if (self.rank == 1) {
            MPI_Status status{};
            receive(self, value, status);
            self.expect(value == int_of(0, 0), "the received data");
            self.expect(status.MPI_SOURCE == 0 && status.MPI_TAG == completion_tag, "the status");
            self.receives(sizeof value);
        }
    });
}

// Two requests, of which the first is null, and what a call says about them. It leaves alone what it does not give.
struct Completion {
    std::array<MPI_Request, 2> requests{MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    std::array<MPI_Status, 2> statuses{};
    std::array<int, 2> indices{1, 1};
    int done = 1; // a flag, or how many

    MPI_Request* request() { return &requests.back(); }
    MPI_Status* status() { return &statuses.back(); }
    int* flag() { return &(done = unset); }
    int* index() { return &(indices.front() = unset); }
};

// The same with a nonblocking receive, which `try_to_complete` is asked to complete until it says that it has.
Workload completed_by(const char* name, int (*try_to_complete)(Completion&))
{
    return received_by(name, [=](Participant& self, int& value, MPI_Status& status) {
        Completion c;
        CALL(MPI_Irecv(&value, 1, MPI_INT, 0, completion_tag, self.comm, c.request()));
        do
            self.called(name, try_to_complete(c));
        while (c.done == 0);
        self.expect(*c.request() == MPI_REQUEST_NULL, "the completed request");
        self.expect(c.done != unset && c.indices.front() == 1, "what was completed");
        // The calls for some requests put the statuses of those first.
        status = std::string_view(name).ends_with("some") ? c.statuses.front() : c.statuses.back();
    });
}

void probe(Participant& self, int& value, MPI_Status& status)
{
    CALL(MPI_Probe(0, completion_tag, self.comm, &status));
    CALL(MPI_Recv(&value, 1, MPI_INT, 0, completion_tag, self.comm, MPI_STATUS_IGNORE));
}

void probe_without_blocking(Participant& self, int& value, MPI_Status& status)
{
    for (int found = 0; found == 0;) {
        found = unset;
        CALL(MPI_Iprobe(0, completion_tag, self.comm, &found, &status));
    }
    CALL(MPI_Recv(&value, 1, MPI_INT, 0, completion_tag, self.comm, MPI_STATUS_IGNORE));
}

void probe_and_match(Participant& self, int& value, MPI_Status& status)
{
    MPI_Message message = MPI_MESSAGE_NULL;
    CALL(MPI_Mprobe(0, completion_tag, self.comm, &message, &status));
    CALL(MPI_Mrecv(&value, 1, MPI_INT, &message, MPI_STATUS_IGNORE));
}

void cancel(Participant& self)
{
    int value = 0, cancelled = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Status status{};
    CALL(MPI_Irecv(&value, 1, MPI_INT, self.left(), completion_tag + 1, self.comm, &request));
    CALL(MPI_Cancel(&request));
    CALL(MPI_Wait(&request, &status));
    CALL(MPI_Test_cancelled(&status, &cancelled));
    self.expect(cancelled != 0, "whether it was cancelled");
}

void read_clock(Participant& self)
{
    MPI_Wtime();
    self.called("MPI_Wtime", MPI_SUCCESS);
}

} // namespace

std::vector<Workload> completions()
{
    using C = Completion&;
    return {
        completed_by("MPI_Wait", [](C c) { return MPI_Wait(c.request(), c.status()); }),
        completed_by("MPI_Waitall", [](C c) { return MPI_Waitall(2, c.requests.data(), c.statuses.data()); }),
        completed_by("MPI_Waitany", [](C c) { return MPI_Waitany(2, c.requests.data(), c.index(), c.status()); }),
        completed_by("MPI_Waitsome",
                     [](C c) { return MPI_Waitsome(2, c.requests.data(), c.flag(), c.index(), c.statuses.data()); }),
        completed_by("MPI_Test", [](C c) { return MPI_Test(c.request(), c.flag(), c.status()); }),
        completed_by("MPI_Testall", [](C c) { return MPI_Testall(2, c.requests.data(), c.flag(), c.statuses.data()); }),
        completed_by("MPI_Testany",
                     [](C c) { return MPI_Testany(2, c.requests.data(), c.index(), c.flag(), c.status()); }),
        completed_by("MPI_Testsome",
                     [](C c) { return MPI_Testsome(2, c.requests.data(), c.flag(), c.index(), c.statuses.data()); }),
        received_by("MPI_Probe", probe),
        received_by("MPI_Iprobe", probe_without_blocking),
        received_by("MPI_Mrecv", probe_and_match),
        measured("MPI_Cancel", cancel),
        measured("MPI_Wtime", read_clock),
    };
}

} // namespace mpitcheck::workloads
