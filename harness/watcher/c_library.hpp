// For the functions of the C library that the watcher replaces.
#pragma once

#include <atomic>

#include <dlfcn.h>

namespace mpitcheck::watch {

/// Null while this thread is looking one up, for which older C libraries try to allocate memory.
inline void* next_function(std::atomic<void*>& known, const char* name)
{
    [[gnu::tls_model("initial-exec")]] static constinit thread_local bool is_looking = false;
    if (!known && !is_looking) {
        is_looking = true;
        known = dlsym(RTLD_NEXT, name);
        is_looking = false;
    }
    return known;
}

} // namespace mpitcheck::watch

/// The function behind the watcher's own of that name.
#define NEXT_IN_C_LIBRARY(function)                                                                                    \
    [] {                                                                                                               \
        static constinit std::atomic<void*> known = nullptr;                                                           \
        return reinterpret_cast<decltype(&(function))>(::mpitcheck::watch::next_function(known, #function));           \
    }()
