// Point-to-point calls with null requests, on an intercommunicator, and with errors that MPI defines.
#include "harness/caselib/workloads/files.hpp"
#include "harness/caselib/workloads/functions/lists.hpp"

#include <array>
#include <utility>

namespace mpitcheck::workloads {
namespace {

constexpr int odd_tag = 25;

bool is_empty(const MPI_Status& status)
{
    return status.MPI_SOURCE == MPI_ANY_SOURCE && status.MPI_TAG == MPI_ANY_TAG;
}

void complete_one(Participant& self, MPI_Request request)
{
    MPI_Status status{};
    int done = 0, known = 0;
    CALL(MPI_Wait(&request, &status));
    self.expect(is_empty(status), "the empty status");
    CALL(MPI_Test(&request, &done, &status));
    CALL(MPI_Request_get_status(request, &known, &status));
    self.expect(done != 0 && known != 0, "whether it is complete");
}

// None of them is active.
void complete_several(Participant& self, std::vector<MPI_Request> requests)
{
    const int count = static_cast<int>(requests.size());
    std::vector<MPI_Status> statuses(count);
    std::vector<int> indices(count);
    MPI_Status status{};
    int done = 0, index = unset, completed = unset;
    CALL(MPI_Waitall(count, requests.data(), statuses.data()));
    CALL(MPI_Testall(count, requests.data(), &done, statuses.data()));
    self.expect(done != 0, "whether all are complete");
    CALL(MPI_Waitany(count, requests.data(), &index, &status));
    self.expect(std::exchange(index, unset) == MPI_UNDEFINED, "the index");
    CALL(MPI_Testany(count, requests.data(), &index, &done, &status));
    self.expect(index == MPI_UNDEFINED && done != 0, "the index");
    CALL(MPI_Waitsome(count, requests.data(), &completed, indices.data(), statuses.data()));
    self.expect(std::exchange(completed, unset) == MPI_UNDEFINED, "how many were completed");
    CALL(MPI_Testsome(count, requests.data(), &completed, indices.data(), statuses.data()));
    self.expect(completed == MPI_UNDEFINED, "how many were completed");
}

void with_null_requests(Participant& self)
{
    complete_one(self, MPI_REQUEST_NULL);
    complete_several(self, {MPI_REQUEST_NULL, MPI_REQUEST_NULL});
}

void with_inactive_requests(Participant& self)
{
    Scoped<MPI_Request, MPI_Request_free> inactive;
    CALL(MPI_Recv_init(nullptr, 0, MPI_INT, self.left(), odd_tag, self.comm, inactive.out()));
    complete_one(self, inactive);
    complete_several(self, {inactive, MPI_REQUEST_NULL});
}

void look_at_null_requests(Participant& self)
{
    std::array requests{MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    std::array<int, 2> indices{};
    int all = 0, any = 0, index = unset, completed = unset;
    CALL(MPI_Request_get_status_all(2, requests.data(), &all, MPI_STATUSES_IGNORE));
    CALL(MPI_Request_get_status_any(2, requests.data(), &index, &any, MPI_STATUS_IGNORE));
    CALL(MPI_Request_get_status_some(2, requests.data(), &completed, indices.data(), MPI_STATUSES_IGNORE));
    self.expect(all != 0 && any != 0 && index == MPI_UNDEFINED && completed == MPI_UNDEFINED, "what is complete");
}

void with_null_peer(Participant& self)
{
    int value = unset, found = 0;
    std::array requests{MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status{};
    CALL(MPI_Ssend(&self.rank, 1, MPI_INT, MPI_PROC_NULL, odd_tag, self.comm));
    CALL(MPI_Isend(&self.rank, 1, MPI_INT, MPI_PROC_NULL, odd_tag, self.comm, &requests.front()));
    CALL(MPI_Irecv(&value, 1, MPI_INT, MPI_PROC_NULL, odd_tag, self.comm, &requests.back()));
    CALL(MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE));
    CALL(MPI_Recv(&value, 1, MPI_INT, MPI_PROC_NULL, odd_tag, self.comm, &status));
    self.expect(status.MPI_SOURCE == MPI_PROC_NULL, "the status");
    CALL(MPI_Iprobe(MPI_PROC_NULL, odd_tag, self.comm, &found, &status));
    CALL(MPI_Mprobe(MPI_PROC_NULL, odd_tag, self.comm, &message, &status));
    self.expect(found != 0 && message == MPI_MESSAGE_NO_PROC, "the message from nobody");
    CALL(MPI_Mrecv(&value, 1, MPI_INT, &message, &status));
    self.expect(value == unset, "the receive buffer");
}

void expect_error(Participant& self, int code, int wanted)
{
    int error_class = MPI_SUCCESS;
    if (code != MPI_SUCCESS)
        CALL(MPI_Error_class(code, &error_class));
    self.expect(error_class == wanted, "the error that must reach the caller");
}

// Rank 0 sends two ints, and `receive` has room for one. It returns the code of the receive.
Workload too_long_for(const char* name, int (*receive)(Participant&, int& value))
{
    return measured(name + std::string(" of a message that is too long"), [=](Participant& self) {
        std::array<int, 2> values{};
        if (self.rank == 0)
            CALL(MPI_Send(values.data(), 2, MPI_INT, 1, odd_tag, self.comm));
        else if (self.rank == 1)
            expect_error(self, receive(self, values.front()), MPI_ERR_TRUNCATE);
    });
}

int receive_blocking(Participant& self, int& value)
{
    return MPI_Recv(&value, 1, MPI_INT, 0, odd_tag, self.comm, MPI_STATUS_IGNORE);
}

int receive_and_wait(Participant& self, int& value)
{
    MPI_Request request = MPI_REQUEST_NULL;
    CALL(MPI_Irecv(&value, 1, MPI_INT, 0, odd_tag, self.comm, &request));
    return MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int receive_and_wait_for_all(Participant& self, int& value)
{
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Status status{};
    CALL(MPI_Irecv(&value, 1, MPI_INT, 0, odd_tag, self.comm, &request));
    expect_error(self, MPI_Waitall(1, &request, &status), MPI_ERR_IN_STATUS);
    return status.MPI_ERROR;
}

// The last rank, alone in its group, plays rank 0; so what it calls rank 1 is not in that group.
Workload between_groups(const Workload& within)
{
    return measured(within.name + " on an intercommunicator", [=](Participant& self) {
        ScopedComm bridge;
        connect_to_last_rank(self, bridge);
        const int part = self.rank == self.size - 1 ? 0 : self.rank == 1 ? 1 : 2;
        const Expected played = play_on(bridge, part, self.size, within);
        self.expect(played.wrong.empty(), played.wrong);
    });
}

void exchange_between_groups(Participant& self)
{
    ScopedComm bridge;
    connect_to_last_rank(self, bridge);
    const bool is_last = self.rank == self.size - 1;
    const int peer = is_last ? 1 : self.rank == 1 ? 0 : MPI_PROC_NULL;
    int value = self.rank;
    CALL(MPI_Sendrecv(&self.rank, 1, MPI_INT, peer, odd_tag, &value, 1, MPI_INT, peer, odd_tag, bridge,
                      MPI_STATUS_IGNORE));
    CALL(MPI_Sendrecv_replace(&value, 1, MPI_INT, peer, odd_tag, peer, odd_tag, bridge, MPI_STATUS_IGNORE));
    self.expect(value == self.rank, "the received data");
}

void copy_intercommunicator(Participant& self)
{
    ScopedComm bridge, copy, split, created;
    ScopedGroup own;
    connect_to_last_rank(self, bridge);
    CALL(MPI_Comm_dup(bridge, copy.out()));
    CALL(MPI_Comm_split(bridge, 0, 0, split.out()));
    CALL(MPI_Comm_group(bridge, own.out()));
    CALL(MPI_Comm_create(bridge, own, created.out()));
    for (const MPI_Comm made : {MPI_Comm{copy}, MPI_Comm{split}, MPI_Comm{created}}) {
        int size = unset;
        CALL(MPI_Comm_remote_size(made, &size));
        self.expect(size == (self.rank == self.size - 1 ? self.size - 1 : 1), "the other side");
    }
}

} // namespace

std::vector<Workload> unfriendly_messages()
{
    return {measured("null requests", with_null_requests),
            measured("inactive requests", with_inactive_requests),
            measured("no requests", [](Participant& self) { complete_several(self, {}); }),
            measured("MPI_Request_get_status_all of null requests", look_at_null_requests),
            measured("calls for MPI_PROC_NULL", with_null_peer),
            too_long_for("MPI_Recv", receive_blocking),
            too_long_for("MPI_Wait", receive_and_wait),
            too_long_for("MPI_Waitall", receive_and_wait_for_all)};
}

std::vector<Workload> messages_between_groups()
{
    std::vector<Workload> all{measured("MPI_Sendrecv on an intercommunicator", exchange_between_groups),
                              measured("copies of an intercommunicator", copy_intercommunicator)};
    constexpr int bytes = 100;
    for (const Workload& within : join({transfers(Form::blocking, bytes), transfers(Form::nonblocking, bytes),
                                        transfers(Form::persistent, bytes), completions()}))
        if (within.name != "MPI_Cancel" && within.name != "MPI_Wtime")
            all.push_back(between_groups(within));
    return all;
}

std::vector<Workload> file_errors([[maybe_unused]] const std::string& directory)
{
#ifdef MPITCHECK_HAS_MPI_IO
    return {measured("MPI_File_open of a missing file", [directory](Participant& self) {
        const std::string path = scratch_file_name(self, directory);
        MPI_File file = MPI_FILE_NULL;
        expect_error(self, MPI_File_open(self.comm, path.c_str(), MPI_MODE_RDONLY, MPI_INFO_NULL, &file),
                     MPI_ERR_NO_SUCH_FILE);
    })};
#else
    return {};
#endif
}

} // namespace mpitcheck::workloads
