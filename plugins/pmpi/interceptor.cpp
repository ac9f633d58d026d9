#include "plugins/pmpi/interceptor.hpp"

#include <array>
#include <cstring>
#include <tuple>

#include <mpi.h>

// A library that lacks one of the twins is a finding, and must not keep the ranks from starting.
#pragma weak PMPI_Pcontrol
#pragma weak PMPI_T_init_thread
#pragma weak PMPI_T_finalize
#pragma weak PMPI_T_cvar_get_num
#pragma weak PMPI_T_pvar_session_create

namespace {

std::array<mpitcheck::Intercepted, 13> table{{{"MPI_Init_thread"},
                                              {"MPI_Comm_rank"},
                                              {"MPI_Isend"},
                                              {"MPI_Recv"},
                                              {"MPI_Send"},
                                              {"MPI_Barrier"},
                                              {"MPI_Allreduce"},
                                              {"MPI_Type_size"},
                                              {"MPI_Pcontrol"},
                                              {"MPI_T_init_thread"},
                                              {"MPI_T_finalize"},
                                              {"MPI_T_cvar_get_num"},
                                              {"MPI_T_pvar_session_create"}}};

/// The library may call other MPI functions inside one, so only the outermost call counts.
thread_local mpitcheck::Intercepted* outermost = nullptr;

template <class Function, class... Arguments>
int forward(const char* name, Function* twin, Arguments... arguments)
{
    mpitcheck::Intercepted* entry = mpitcheck_intercepted(name);
    if (!twin)
        return MPI_ERR_OTHER;
    thread_local std::tuple<Arguments...> passed_on;
    if (outermost) {
        // With other arguments it is a call of the library's own; with these, it may well go on for ever.
        const bool endless = outermost == entry && passed_on == std::tuple(arguments...) && ++entry->reentries > 100;
        return endless ? MPI_ERR_OTHER : twin(arguments...);
    }
    ++entry->calls;
    entry->reentries = 0;
    passed_on = {arguments...};
    outermost = entry;
    const int code = twin(arguments...);
    outermost = nullptr;
    return code;
}

} // namespace

extern "C" {

mpitcheck::Intercepted* mpitcheck_intercepted(const char* name)
{
    for (mpitcheck::Intercepted& entry : table)
        if (std::strcmp(entry.name, name) == 0)
            return &entry;
    return nullptr;
}

#define FORWARD(name, ...) return forward(#name, P##name __VA_OPT__(, ) __VA_ARGS__)

int MPI_Init_thread(int* argc, char*** argv, int required, int* provided)
{
    FORWARD(MPI_Init_thread, argc, argv, required, provided);
}
int MPI_Comm_rank(MPI_Comm comm, int* rank)
{
    FORWARD(MPI_Comm_rank, comm, rank);
}
int MPI_Isend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm, MPI_Request* request)
{
    FORWARD(MPI_Isend, data, count, type, to, tag, comm, request);
}
int MPI_Send(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm)
{
    FORWARD(MPI_Send, data, count, type, to, tag, comm);
}
int MPI_Recv(void* data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm, MPI_Status* status)
{
    FORWARD(MPI_Recv, data, count, type, from, tag, comm, status);
}
int MPI_Barrier(MPI_Comm comm)
{
    FORWARD(MPI_Barrier, comm);
}
int MPI_Allreduce(const void* data, void* result, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
{
    FORWARD(MPI_Allreduce, data, result, count, type, op, comm);
}
int MPI_Type_size(MPI_Datatype type, int* size)
{
    FORWARD(MPI_Type_size, type, size);
}
int MPI_Pcontrol(const int level, ...)
{
    mpitcheck_intercepted("MPI_Pcontrol")->argument = level;
    FORWARD(MPI_Pcontrol, level);
}
int MPI_T_init_thread(int required, int* provided)
{
    FORWARD(MPI_T_init_thread, required, provided);
}
int MPI_T_finalize()
{
    FORWARD(MPI_T_finalize);
}
int MPI_T_cvar_get_num(int* count)
{
    FORWARD(MPI_T_cvar_get_num, count);
}
int MPI_T_pvar_session_create(MPI_T_pvar_session* session)
{
    FORWARD(MPI_T_pvar_session_create, session);
}

} // extern "C"
