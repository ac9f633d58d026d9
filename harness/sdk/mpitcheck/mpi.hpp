// mpi.h as plugins see it.
//
// Each MPI function that returns a code is a macro that notes the call, so that a crash or hang names it and a finding
// shows what led to it. A function that the library lacks skips the case, and whatever mpi.h lacks of the tool
// interface has a stand-in, so a plugin compiles anywhere. To bypass all this, write `(MPI_Test)(...)`.
#pragma once

#ifndef OMPI_SKIP_MPICXX
#define OMPI_SKIP_MPICXX 1
#endif
#ifndef MPICH_SKIP_MPICXX
#define MPICH_SKIP_MPICXX 1
#endif
#include <mpi.h>

#include <cstdint>
#include <type_traits>

namespace mpitcheck {
struct Signature;
}

namespace mpitcheck::sdk::detail {

struct Site {
    const char* name;
    void* address; ///< these two are filled in by the first call
    const Signature* function;
};

struct Argument {
    enum : char { number, pointer, text } kind;
    std::intptr_t value;
};

/// Returns the function to call, or null for a missing one while calls are unjudged.
void* enter(Site& site, const Argument* arguments, int count);
int leave(const Site& site, int code);

template <class T>
Argument argument(T value)
{
    if constexpr (std::is_pointer_v<T>)
        return {std::is_same_v<T, const char*> ? Argument::text : Argument::pointer,
                reinterpret_cast<std::intptr_t>(value)};
    else
        return {Argument::number, static_cast<std::intptr_t>(value)};
}

template <class Function>
struct Traced;

template <class... Parameters>
struct Traced<int(Parameters...)> {
    Site& site;

    int operator()(Parameters... values) const
    {
        const Argument arguments[]{argument(values)..., {}};
        const auto function = reinterpret_cast<int (*)(Parameters...)>(enter(site, arguments, sizeof...(values)));
        return leave(site, function ? function(values...) : MPI_ERR_UNSUPPORTED_OPERATION);
    }
};

} // namespace mpitcheck::sdk::detail

#define MPITCHECK_SITE(function)                                                                                       \
    namespace mpitcheck::sdk::detail {                                                                                 \
    inline Site site_of_##function{#function, nullptr, nullptr};                                                       \
    }
#define MPITCHECK_TRACED(function)                                                                                     \
    (::mpitcheck::sdk::detail::Traced<decltype(function)>{::mpitcheck::sdk::detail::site_of_##function})

#include <mpitcheck/mpi-calls.hpp>

/// An MPICH built without MPI-IO does not even declare it.
#if defined(MPI_MODE_CREATE) || !defined(MPICH_VERSION)
#define MPITCHECK_HAS_MPI_IO 1
#endif

#define MPITCHECK_TEXT_OF(words) #words
#define MPITCHECK_TEXT(words) MPITCHECK_TEXT_OF(words)

/// Goes up with every change that plugins must be rebuilt for.
#define MPITCHECK_SDK_VERSION 3

/// Plugins and workers that agree in this are built for the same MPI.
#if defined(OPEN_MPI)
#define MPITCHECK_BUILT_FOR "Open MPI " MPITCHECK_TEXT(OMPI_MAJOR_VERSION) "." MPITCHECK_TEXT(OMPI_MINOR_VERSION)
#elif defined(I_MPI_VERSION)
#define MPITCHECK_BUILT_FOR "Intel MPI " I_MPI_VERSION
#elif defined(MVAPICH_VERSION)
#define MPITCHECK_BUILT_FOR "MVAPICH " MVAPICH_VERSION
#elif defined(MPICH_VERSION)
#define MPITCHECK_BUILT_FOR "MPICH " MPICH_VERSION
#else
#define MPITCHECK_BUILT_FOR "an MPI-" MPITCHECK_TEXT(MPI_VERSION) "." MPITCHECK_TEXT(MPI_SUBVERSION) " library"
#endif
