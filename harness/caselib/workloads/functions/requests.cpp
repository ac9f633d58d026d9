// Statuses, generalized requests, and looking at a request without completing it.
#include "harness/caselib/workloads/functions/lists.hpp"

#include <array>

namespace mpitcheck::workloads {
namespace {

constexpr int request_tag = 23, ints = 6;
constexpr MPI_Count beyond_int = (MPI_Count{1} << 32) + 5;

void count_received(Participant& self)
{
    std::array<int, ints> out{}, in{};
    MPI_Status status{};
    CALL(MPI_Sendrecv(out.data(), ints, MPI_INT, self.rank, request_tag, in.data(), ints, MPI_INT, self.rank,
                      request_tag, self.comm, &status));
    ScopedType pair;
    CALL(MPI_Type_contiguous(2, MPI_INT, pair.out()));
    CALL(MPI_Type_commit(pair.out()));
    Integers count{unset}, elements{unset};
    MPI_Count wide = unset;
    CALL(MPI_Get_count(&status, pair, count));
    CALL(MPI_Get_elements(&status, pair, elements));
    CALL(MPI_Get_elements_x(&status, pair, &wide));
    self.expect(count.value() == ints / 2, "the count");
    self.expect(elements.value() == ints && wide == ints, "the number of elements");
}

void fill_status(Participant& self)
{
    MPI_Status status{};
    int count = unset;
    MPI_Count wide = unset;
    CALL(MPI_Status_set_elements(&status, MPI_INT, ints));
    CALL(MPI_Get_count(&status, MPI_INT, &count));
    self.expect(count == ints, "the count");
    CALL(MPI_Status_set_elements_x(&status, MPI_BYTE, beyond_int));
    CALL(MPI_Get_elements_x(&status, MPI_BYTE, &wide));
    self.expect(wide == beyond_int, "the number of elements");
    for (const int wanted : {1, 0}) {
        int cancelled = 1 - wanted;
        CALL(MPI_Status_set_cancelled(&status, wanted));
        CALL(MPI_Test_cancelled(&status, &cancelled));
        self.expect((cancelled != 0) == (wanted != 0), "whether it was cancelled");
    }
}

void count_beyond_int(Participant& self)
{
    MPI_Status status{};
    MPI_Count count = unset, elements = unset;
    CALL(MPI_Status_set_elements_c(&status, MPI_BYTE, beyond_int));
    CALL(MPI_Get_count_c(&status, MPI_BYTE, &count));
    CALL(MPI_Get_elements_c(&status, MPI_BYTE, &elements));
    self.expect(count == beyond_int && elements == beyond_int, "a count beyond an int");
}

void access_fields(Participant& self)
{
    MPI_Status status{};
    CALL(MPI_Status_set_source(&status, 3));
    CALL(MPI_Status_set_tag(&status, request_tag));
    CALL(MPI_Status_set_error(&status, MPI_ERR_COUNT));
    self.expect(status.MPI_SOURCE == 3 && status.MPI_TAG == request_tag && status.MPI_ERROR == MPI_ERR_COUNT,
                "the status");
    int source = unset, found_tag = unset, error = unset;
    CALL(MPI_Status_get_source(&status, &source));
    CALL(MPI_Status_get_tag(&status, &found_tag));
    CALL(MPI_Status_get_error(&status, &error));
    self.expect(source == 3 && found_tag == request_tag && error == MPI_ERR_COUNT, "the fields of the status");
}

// A generalized request counts how often it was freed, and gives a known tag.
int query_request(void* /*state*/, MPI_Status* status)
{
    status->MPI_SOURCE = MPI_UNDEFINED;
    status->MPI_TAG = request_tag;
    return MPI_SUCCESS;
}

int release_request(void* state)
{
    ++*static_cast<int*>(state);
    return MPI_SUCCESS;
}

int cancel_request(void* /*state*/, int /*complete*/)
{
    return MPI_SUCCESS;
}

// `is_done` asks about a generalized request, before and after its completion.
Workload looked_at_by(const char* name, bool (*is_done)(Participant&, MPI_Request&, MPI_Status&))
{
    return measured(name, [=](Participant& self) {
        // It outlives a request that a failure leaves behind.
        static int freed;
        freed = 0;
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Status status{};
        CALL(MPI_Grequest_start(query_request, release_request, cancel_request, &freed, &request));
        self.expect(!is_done(self, request, status), "a request that is under way");
        CALL(MPI_Grequest_complete(request));
        const bool done = is_done(self, request, status);
        self.expect(done && status.MPI_TAG == request_tag && freed == 0, "a request that is done");
        if (done)
            complete(self, request);
        self.expect(freed == 1, "how often the request was freed");
    });
}

bool one_is_done(Participant& self, MPI_Request& request, MPI_Status& status)
{
    int done = unset;
    CALL(MPI_Request_get_status(request, &done, &status));
    return done != 0;
}

bool all_are_done(Participant& self, MPI_Request& request, MPI_Status& status)
{
    int done = unset;
    CALL(MPI_Request_get_status_all(1, &request, &done, &status));
    return done != 0;
}

bool any_is_done(Participant& self, MPI_Request& request, MPI_Status& status)
{
    int done = unset, index = unset;
    CALL(MPI_Request_get_status_any(1, &request, &index, &done, &status));
    self.expect(index == (done != 0 ? 0 : MPI_UNDEFINED), "the index");
    return done != 0;
}

bool some_are_done(Participant& self, MPI_Request& request, MPI_Status& status)
{
    int count = unset, index = unset;
    CALL(MPI_Request_get_status_some(1, &request, &count, &index, &status));
    self.expect(count == 0 || (count == 1 && index == 0), "the indices");
    return count != 0;
}

} // namespace

std::vector<Workload> request_calls()
{
    return {measured("MPI_Get_count", count_received),
            measured("MPI_Status_set_elements", fill_status),
            measured("MPI_Status_set_elements_c", count_beyond_int),
            measured("MPI_Status_set_source", access_fields),
            looked_at_by("MPI_Request_get_status", one_is_done),
            looked_at_by("MPI_Request_get_status_all", all_are_done),
            looked_at_by("MPI_Request_get_status_any", any_is_done),
            looked_at_by("MPI_Request_get_status_some", some_are_done)};
}

} // namespace mpitcheck::workloads
