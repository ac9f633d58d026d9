// The intercepted point-to-point calls. Sends are booked, and while a log is recorded, both ends are.
#include "harness/profiler/booking.hpp"
#include "harness/profiler/recorder.hpp"
#include "harness/profiler/wrapper_macros.hpp"

using mpitcheck::profiler::Booking;
using mpitcheck::profiler::open_recorder;
using mpitcheck::profiler::Recorder;
using mpitcheck::profiler::Transfer;

namespace {

int booked(int result, const Transfer& transfer, const MPI_Request* persistent = nullptr)
{
    if (transfer.destination == MPI_PROC_NULL)
        return result;
    if (const Booking book{result, persistent})
        book.send(transfer.comm, transfer.destination, transfer.count, transfer.type);
    return result;
}

// Makes a call whose status is needed even if the program ignores it, and gives `use` that status if it succeeds.
template <class Call, class Use>
int with_status(MPI_Status*& status, const Call& call, const Use& use)
{
    MPI_Status own{};
    MPI_Status* const given = status;
    if (given == MPI_STATUS_IGNORE)
        status = &own;
    const int result = call();
    if (result == MPI_SUCCESS)
        use(*status);
    status = given;
    return result;
}

// Each of these makes `call`, which passes the wrapper's parameters on as they are by then.

template <class Call>
int blocking(const Call& call, const Transfer& transfer, MPI_Status*& status)
{
    Recorder* const recorder = open_recorder;
    if (recorder == nullptr)
        return booked(call(), transfer);
    const Recorder::Tick posted = recorder->now();
    const auto record = [&](const MPI_Status& filled) { recorder->finish(transfer, posted, filled); };
    return booked(with_status(status, call, record), transfer);
}

template <class Call>
int blocking_send(const Call& call, const Transfer& transfer)
{
    MPI_Status* none = MPI_STATUS_IGNORE;
    return blocking(call, transfer, none);
}

template <class Call>
int nonblocking(const Call& call, const Transfer& transfer, const MPI_Request* request)
{
    Recorder* const recorder = open_recorder;
    if (recorder == nullptr)
        return booked(call(), transfer);
    const Recorder::Tick posted = recorder->now();
    const int result = call();
    if (result == MPI_SUCCESS)
        recorder->begin(transfer, posted, *request);
    return booked(result, transfer);
}

template <class Call>
int persistent(const Call& call, const Transfer& transfer, const MPI_Request* request)
{
    const int result = call();
    if (Recorder* const recorder = open_recorder; recorder != nullptr && result == MPI_SUCCESS)
        recorder->prepare(transfer, *request);
    return booked(result, transfer, request);
}

// A matched probe takes its message out of the queue, so it counts as the receive. `found` is null if it blocks.
template <class Call>
int matched_probe(const Call& call, const Transfer& transfer, MPI_Status*& status, const int* found)
{
    Recorder* const recorder = open_recorder;
    if (recorder == nullptr)
        return call();
    const Recorder::Tick posted = recorder->now();
    return with_status(status, call, [&](const MPI_Status& filled) {
        if (found == nullptr || *found != 0)
            recorder->finish(transfer, posted, filled);
    });
}

Transfer sent(MPI_Comm comm, int destination, int tag, MPI_Count count, MPI_Datatype type)
{
    return {comm, destination, tag, count, type};
}

Transfer received(MPI_Comm comm, int source, int tag)
{
    return {.comm = comm, .source = source, .receive_tag = tag};
}

} // namespace

// Macro arguments here are names and declarations, which parentheses would break.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define UNPACK(...) __VA_ARGS__
#define WRAPPER(call, manner, arguments, ...)                                                                          \
    DEFINE_CALL(call, __VA_ARGS__)                                                                                     \
    {                                                                                                                  \
        return manner([&] { return P##call(__VA_ARGS__); }, UNPACK arguments);                                         \
    }
#define CALL(name, ...) WITH_BOTH_COUNTS(WRAPPER, MPI_##name, __VA_ARGS__)

#define SEND(name, immediate)                                                                                          \
    CALL(name, blocking_send, (sent(comm, to, tag, count, type)), buffer, count, type, to, tag, comm)                  \
    CALL(immediate, nonblocking, (sent(comm, to, tag, count, type), request), buffer, count, type, to, tag, comm,      \
         request)                                                                                                      \
    CALL(name##_init, persistent, (sent(comm, to, tag, count, type), request), buffer, count, type, to, tag, comm,     \
         request)
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
SEND(Send, Isend)
SEND(Bsend, Ibsend)
SEND(Rsend, Irsend)
SEND(Ssend, Issend)
CALL(Recv, blocking, (received(comm, from, tag), status), buffer, count, type, from, tag, comm, status)
CALL(Irecv, nonblocking, (received(comm, from, tag), request), buffer, count, type, from, tag, comm, request)
CALL(Recv_init, persistent, (received(comm, from, tag), request), buffer, count, type, from, tag, comm, request)
WRAPPER(MPI_Mprobe, matched_probe, (received(comm, from, tag), status, nullptr), from, tag, comm, message, status)
WRAPPER(MPI_Improbe, matched_probe, (received(comm, from, tag), status, found), from, tag, comm, found, message, status)
CALL(Sendrecv, blocking, (Transfer{comm, to, stag, scount, stype, from, rtag}, status),
     sbuf, scount, stype, to, stag, rbuf, rcount, rtype, from, rtag, comm, status)
CALL(Sendrecv_replace, blocking, (Transfer{comm, to, stag, count, type, from, rtag}, status),
     buffer, count, type, to, stag, from, rtag, comm, status)
#if HAVE_DECL_MPI_ISENDRECV
CALL(Isendrecv, nonblocking, (Transfer{comm, to, stag, scount, stype, from, rtag}, request),
     sbuf, scount, stype, to, stag, rbuf, rcount, rtype, from, rtag, comm, request)
CALL(Isendrecv_replace, nonblocking, (Transfer{comm, to, stag, count, type, from, rtag}, request),
     buffer, count, type, to, stag, from, rtag, comm, request)
#endif
#if HAVE_DECL_MPI_PSEND_INIT
WRAPPER(MPI_Psend_init, persistent, (sent(comm, to, tag, partitions * count, type), request),
        buffer, partitions, count, type, to, tag, comm, info, request)
WRAPPER(MPI_Precv_init, persistent, (received(comm, from, tag), request),
        buffer, partitions, count, type, from, tag, comm, info, request)
#endif
// clang-format on
