// What the preloaded interceptor has seen. It replaces a few MPI functions, as a tool would, and forwards to PMPI.
#pragma once

namespace mpitcheck {

struct Intercepted {
    const char* name;
    int calls;     ///< made from outside the library
    int reentries; ///< of the last call, which its own PMPI twin made again with the same arguments
    int argument;  ///< the level, for MPI_Pcontrol
};

} // namespace mpitcheck

/// Null for a function that it does not replace.
extern "C" mpitcheck::Intercepted* mpitcheck_intercepted(const char* name);
