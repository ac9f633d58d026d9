// What a preloaded interceptor has seen. It replaces MPI functions, as a tool would, and forwards to PMPI.
#pragma once

#include <set>
#include <string>

namespace mpitcheck {

struct Intercepted {
    const char* name = nullptr;
    int calls = 0;     ///< made from outside the library
    int reentries = 0; ///< of the last call, which its own PMPI twin made again with the same arguments
    int argument = 0;  ///< the level, for MPI_Pcontrol
    std::set<std::string> called_inside; ///< the MPI names that the library called while it was in this one
};

/// The calls that one thread has made from outside the library.
struct ThreadCalls {
    int count = 0;
    Intercepted* latest = nullptr;
    bool inside = false;       ///< the latest has not returned
    std::size_t arguments = 0; ///< a hash of those of the latest
};

} // namespace mpitcheck

/// Null for a function that it does not replace.
extern "C" mpitcheck::Intercepted* mpitcheck_intercepted(const char* name);
/// Of the calling thread. The caller may reset it.
extern "C" mpitcheck::ThreadCalls* mpitcheck_thread_calls();
