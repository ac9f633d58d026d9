// What the preloaded interceptor has seen. It replaces a few MPI functions, as a tool would, and forwards to PMPI.
#pragma once

namespace mpitcheck {

struct Intercepted {
    const char* name;
    int calls;     ///< made from outside the library
    int reentries; ///< made while its own PMPI twin was running
    int argument;  ///< the level, for MPI_Pcontrol
};

} // namespace mpitcheck

/// Null for a function that it does not replace.
extern "C" mpitcheck::Intercepted* mpitcheck_intercepted(const char* name);
