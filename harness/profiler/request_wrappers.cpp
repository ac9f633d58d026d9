// The intercepted calls that start, complete and free requests. Only a log needs those that complete.
#include "harness/profiler/booking.hpp"
#include "harness/profiler/recorder.hpp"
#include "harness/profiler/wrapper_macros.hpp"

#include <boost/container/small_vector.hpp>

#include <algorithm>

using mpitcheck::profiler::Booking;
using mpitcheck::profiler::open_recorder;
using mpitcheck::profiler::Recorder;

namespace {

// A program may poll millions of times, so a few requests need no allocation.
template <class T>
using ShortList = boost::container::small_vector<T, 8>;

ShortList<MPI_Request> copy_of(int count, const MPI_Request* requests)
{
    return {requests, requests + (requests != nullptr ? std::max(count, 0) : 0)};
}

template <class Call>
int start_and_record(int count, MPI_Request* requests, const Call& call)
{
    Recorder* const recorder = open_recorder;
    if (recorder == nullptr)
        return call();
    const ShortList<MPI_Request> before = copy_of(count, requests);
    const Recorder::Tick posted = recorder->now();
    const int result = call();
    for (std::size_t i = 0; result == MPI_SUCCESS && i < before.size(); ++i)
        recorder->start(before[i], requests[i], posted);
    return result;
}

template <class Call>
int start_requests(int count, MPI_Request* requests, const Call& call)
{
    const Booking book{MPI_SUCCESS};
    if (!book)
        return call();
    auto taken = book.take(count, requests);
    const int result = start_and_record(count, requests, call);
    book.put_back(taken, requests, result == MPI_SUCCESS);
    return result;
}

// The requests of a call that may complete some, as they were before it, and statuses for them.
class Completion {
public:
    // If the program ignores the statuses, `statuses` is pointed at `ignored` of this object's own.
    Completion(Recorder& recorder, int count, const MPI_Request* requests, MPI_Status*& statuses, int ignored)
        : recorder_(recorder), requests_(requests), before_(copy_of(count, requests)), own_(std::max(ignored, 0))
    {
        if (!own_.empty())
            statuses = own_.data();
        statuses_ = statuses;
    }

    void one(int index) const
    {
        if (index != MPI_UNDEFINED)
            recorder_.complete(before_[index], *statuses_);
    }

    void some(int count, const int* indices) const
    {
        for (int i = 0; count != MPI_UNDEFINED && i < count; ++i)
            recorder_.complete(before_[indices[i]], statuses_[i]);
    }

    void all() const
    {
        for (std::size_t i = 0; i < before_.size(); ++i)
            recorder_.complete(before_[i], statuses_[i]);
    }

    // Whatever a failed call has freed may come back as another request.
    void failed() const
    {
        for (std::size_t i = 0; i < before_.size(); ++i)
            if (requests_[i] != before_[i])
                recorder_.forget(before_[i]);
    }

private:
    Recorder& recorder_;
    const MPI_Request* requests_;
    ShortList<MPI_Request> before_;
    ShortList<MPI_Status> own_;
    const MPI_Status* statuses_ = nullptr;
};

} // namespace

// `ignored` is how many statuses the call needs and the program does not give. `if_done` guards `completed`.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and calls
#define COMPLETING(call, count, ignored, if_done, completed, ...)                                                      \
    DEFINE_CALL(call, __VA_ARGS__)                                                                                     \
    {                                                                                                                  \
        Recorder* const recorder = open_recorder;                                                                      \
        if (recorder == nullptr)                                                                                       \
            return P##call(__VA_ARGS__);                                                                               \
        const Completion completion(*recorder, count, requests, statuses, ignored);                                    \
        const int result = P##call(__VA_ARGS__);                                                                       \
        if (result != MPI_SUCCESS)                                                                                     \
            completion.failed();                                                                                       \
        else if (if_done)                                                                                              \
            completion.completed;                                                                                      \
        return result;                                                                                                 \
    }
#define WITH_ONE_STATUS(call, count, ...) COMPLETING(call, count, statuses == MPI_STATUS_IGNORE ? 1 : 0, __VA_ARGS__)
#define WITH_STATUSES(call, ...) COMPLETING(call, count, statuses == MPI_STATUSES_IGNORE ? count : 0, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
WITH_ONE_STATUS(MPI_Wait, 1, true, all(), requests, statuses)
WITH_ONE_STATUS(MPI_Test, 1, *flag != 0, all(), requests, flag, statuses)
WITH_ONE_STATUS(MPI_Waitany, count, true, one(*index), count, requests, index, statuses)
WITH_ONE_STATUS(MPI_Testany, count, *flag != 0, one(*index), count, requests, index, flag, statuses)
WITH_STATUSES(MPI_Waitall, true, all(), count, requests, statuses)
WITH_STATUSES(MPI_Testall, *flag != 0, all(), count, requests, flag, statuses)
WITH_STATUSES(MPI_Waitsome, true, some(*done, indices), count, requests, done, indices, statuses)
WITH_STATUSES(MPI_Testsome, true, some(*done, indices), count, requests, done, indices, statuses)
// clang-format on

extern "C" int MPI_Start(MPI_Request* request)
{
    return start_requests(1, request, [&] { return PMPI_Start(request); });
}

extern "C" int MPI_Startall(int count, MPI_Request* requests)
{
    return start_requests(count, requests, [&] { return PMPI_Startall(count, requests); });
}

extern "C" int MPI_Cancel(MPI_Request* request)
{
    if (Recorder* const recorder = open_recorder; recorder != nullptr && request != nullptr)
        recorder->cancel(*request);
    return PMPI_Cancel(request);
}

extern "C" int MPI_Request_free(MPI_Request* request)
{
    if (const Booking book{MPI_SUCCESS})
        book.take(1, request);
    if (Recorder* const recorder = open_recorder; recorder != nullptr && request != nullptr)
        recorder->forget(*request);
    return PMPI_Request_free(request);
}
