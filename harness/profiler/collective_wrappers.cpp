// The intercepted collective and one-sided calls: a table with the parameters of each and how it is booked.
//
// One row defines every form of its call that the library has: nonblocking, persistent and large-count.
#include "harness/profiler/booking.hpp"
#include "harness/profiler/wrapper_macros.hpp"

#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

using mpitcheck::profiler::Amounts;
using mpitcheck::profiler::Booking;

// Macro arguments here are names and declarations, which parentheses would break.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define WRAPPER(call, persistent, booking, ...)                                                                        \
    DEFINE_CALL(call, __VA_ARGS__)                                                                                     \
    {                                                                                                                  \
        const int result = P##call(__VA_ARGS__);                                                                       \
        if (const Booking book{result, persistent})                                                                    \
            book.booking;                                                                                              \
        return result;                                                                                                 \
    }
#define BOTH_COUNTS(...) WITH_BOTH_COUNTS(WRAPPER, __VA_ARGS__)

// Open MPI 4 has the persistent collectives as an extension.
#if HAVE_DECL_MPI_ALLREDUCE_INIT
#define PERSISTENT_COLLECTIVE(forms, name, ...) forms(MPI_##name##_init, request, __VA_ARGS__, info, request)
#elif defined(OMPI_HAVE_MPI_EXT_PCOLLREQ)
#define PERSISTENT_COLLECTIVE(forms, name, ...) forms(MPIX_##name##_init, request, __VA_ARGS__, info, request)
#else
#define PERSISTENT_COLLECTIVE(forms, name, ...)
#endif

#define CALL(name, ...) BOTH_COUNTS(MPI_##name, nullptr, __VA_ARGS__)
#define CALL_AND_REQUEST(name, nonblocking, ...) CALL(name, __VA_ARGS__) CALL(nonblocking, __VA_ARGS__, request)
#define COLLECTIVE(name, nonblocking, ...)                                                                             \
    CALL_AND_REQUEST(name, nonblocking, __VA_ARGS__) PERSISTENT_COLLECTIVE(BOTH_COUNTS, name, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
WRAPPER(MPI_Barrier, nullptr, barrier(comm), comm)
WRAPPER(MPI_Ibarrier, nullptr, barrier(comm), comm, request)
PERSISTENT_COLLECTIVE(WRAPPER, Barrier, barrier(comm), comm)
COLLECTIVE(Bcast, Ibcast, at_root(comm, root, Amounts(count, type)), buffer, count, type, root, comm)
COLLECTIVE(Reduce, Ireduce, at_root(comm, root, Amounts(count, type)), sbuf, rbuf, count, type, op, root, comm)
COLLECTIVE(Gather, Igather, at_root(comm, root, Amounts(rcount, rtype)),
           sbuf, scount, stype, rbuf, rcount, rtype, root, comm)
COLLECTIVE(Gatherv, Igatherv, at_root(comm, root, Amounts(rcounts, rtype)),
           sbuf, scount, stype, rbuf, rcounts, offsets, rtype, root, comm)
COLLECTIVE(Scatter, Iscatter, at_root(comm, root, Amounts(scount, stype)),
           sbuf, scount, stype, rbuf, rcount, rtype, root, comm)
COLLECTIVE(Scatterv, Iscatterv, at_root(comm, root, Amounts(scounts, stype)),
           sbuf, scounts, offsets, stype, rbuf, rcount, rtype, root, comm)
COLLECTIVE(Allreduce, Iallreduce, to_all(comm, Amounts(count, type)), sbuf, rbuf, count, type, op, comm)
COLLECTIVE(Allgather, Iallgather, exchange(comm, sbuf, Amounts(scount, stype), Amounts(rcount, rtype)),
           sbuf, scount, stype, rbuf, rcount, rtype, comm)
COLLECTIVE(Allgatherv, Iallgatherv, allgatherv(comm, sbuf, Amounts(scount, stype), Amounts(rcounts, rtype)),
           sbuf, scount, stype, rbuf, rcounts, offsets, rtype, comm)
COLLECTIVE(Alltoall, Ialltoall, exchange(comm, sbuf, Amounts(scount, stype), Amounts(rcount, rtype)),
           sbuf, scount, stype, rbuf, rcount, rtype, comm)
COLLECTIVE(Alltoallv, Ialltoallv, exchange(comm, sbuf, Amounts(scounts, stype), Amounts(rcounts, rtype)),
           sbuf, scounts, soffsets, stype, rbuf, rcounts, roffsets, rtype, comm)
COLLECTIVE(Alltoallw, Ialltoallw, exchange(comm, sbuf, Amounts(scounts, stypes), Amounts(rcounts, rtypes)),
           sbuf, scounts, soffsets, stypes, rbuf, rcounts, roffsets, rtypes, comm)
COLLECTIVE(Reduce_scatter, Ireduce_scatter, reduce_scatter(comm, Amounts(rcounts, type)),
           sbuf, rbuf, rcounts, type, op, comm)
COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, reduce_scatter(comm, Amounts(rcount, type)),
           sbuf, rbuf, rcount, type, op, comm)
COLLECTIVE(Scan, Iscan, to_higher(comm, Amounts(count, type)), sbuf, rbuf, count, type, op, comm)
COLLECTIVE(Exscan, Iexscan, to_higher(comm, Amounts(count, type)), sbuf, rbuf, count, type, op, comm)
COLLECTIVE(Neighbor_allgather, Ineighbor_allgather, to_neighbors(comm, Amounts(scount, stype)),
           sbuf, scount, stype, rbuf, rcount, rtype, comm)
COLLECTIVE(Neighbor_allgatherv, Ineighbor_allgatherv, to_neighbors(comm, Amounts(scount, stype)),
           sbuf, scount, stype, rbuf, rcounts, offsets, rtype, comm)
COLLECTIVE(Neighbor_alltoall, Ineighbor_alltoall, to_neighbors(comm, Amounts(scount, stype)),
           sbuf, scount, stype, rbuf, rcount, rtype, comm)
COLLECTIVE(Neighbor_alltoallv, Ineighbor_alltoallv, to_neighbors(comm, Amounts(scounts, stype)),
           sbuf, scounts, soffsets, stype, rbuf, rcounts, roffsets, rtype, comm)
COLLECTIVE(Neighbor_alltoallw, Ineighbor_alltoallw, to_neighbors(comm, Amounts(scounts, stypes)),
           sbuf, scounts, soffsets, stypes, rbuf, rcounts, roffsets, rtypes, comm)

CALL_AND_REQUEST(Put, Rput, put(window, target, Amounts(count, type)),
                 buffer, count, type, target, offset, tcount, ttype, window)
CALL_AND_REQUEST(Accumulate, Raccumulate, put(window, target, Amounts(count, type)),
                 buffer, count, type, target, offset, tcount, ttype, op, window)
CALL_AND_REQUEST(Get, Rget, fetch(window, target, Amounts(), Amounts(count, type)),
                 buffer, count, type, target, offset, tcount, ttype, window)
CALL_AND_REQUEST(Get_accumulate, Rget_accumulate,
                 fetch(window, target, op == MPI_NO_OP ? Amounts() : Amounts(scount, stype), Amounts(rcount, rtype)),
                 sbuf, scount, stype, rbuf, rcount, rtype, target, offset, tcount, ttype, op, window)
WRAPPER(MPI_Fetch_and_op, nullptr, fetch(window, target, Amounts(1, type), Amounts(1, type)),
        sbuf, rbuf, type, target, offset, op, window)
WRAPPER(MPI_Compare_and_swap, nullptr, fetch(window, target, Amounts(1, type), Amounts(1, type)),
        sbuf, compared, rbuf, type, target, offset, window)
// clang-format on
