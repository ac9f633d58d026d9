// Tables of collectives, each in its three forms.
#pragma once

#include "harness/caselib/workloads/collective_call.hpp"

#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <array>

#if HAVE_DECL_MPI_ALLREDUCE_INIT
#define PERSISTENT(name, ...) MPI_##name##_init(__VA_ARGS__, MPI_INFO_NULL, &c.request)
#elif defined(OMPI_HAVE_MPI_EXT_PCOLLREQ)
#define PERSISTENT(name, ...) MPIX_##name##_init(__VA_ARGS__, MPI_INFO_NULL, &c.request)
#else
#define PERSISTENT(name, ...) MPI_ERR_UNSUPPORTED_OPERATION
#define NO_PERSISTENT_COLLECTIVES
#endif

// A row of the tables below: a collective in its three forms, its booking, its result, and its arguments but the
// communicator.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define COLLECTIVE(name, immediate, booking, result, ...)                                                              \
    Collective                                                                                                         \
    {                                                                                                                  \
        {"MPI_" #name, "MPI_" #immediate, "MPI_" #name "_init"},                                                       \
            [](Call& c) {                                                                                              \
                c.booking;                                                                                             \
                result;                                                                                                \
            },                                                                                                         \
            [](Call& c) {                                                                                              \
                return c.form == Form::blocking      ? MPI_##name(__VA_ARGS__ __VA_OPT__(, ) c.comm)                   \
                       : c.form == Form::nonblocking ? MPI_##immediate(__VA_ARGS__ __VA_OPT__(, ) c.comm, &c.request)  \
                                                     : PERSISTENT(name, __VA_ARGS__ __VA_OPT__(, ) c.comm);            \
            }                                                                                                          \
    }
// NOLINTEND(bugprone-macro-parentheses)

namespace mpitcheck::workloads {

using Call = CollectiveCall;

struct Collective {
    std::array<const char*, 3> names; // by form
    void (*book_and_check)(Call&);
    int (*make)(Call&);

    const char* name(Form form) const { return names[static_cast<std::size_t>(form)]; }
};

// Each is named after its call, with the remark. `connect` gives a call another communicator than the workload's.
std::vector<Workload> workloads_of(std::initializer_list<Collective> table, Form form, const char* remark = "",
                                   const std::function<void(Call&, ScopedComm&)>& connect = {});

} // namespace mpitcheck::workloads
