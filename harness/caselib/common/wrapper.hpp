// For libraries that replace MPI functions by the rows of a list such as <wrapped-functions.hpp>.
#pragma once

#include <tuple>

#include <mpi.h>

// Libraries mark some functions, and a tool replaces them all the same.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace mpitcheck {

template <class Function>
struct TypesOf;

template <class Returned, class... Taken>
struct TypesOf<Returned(Taken...)> {
    using Result = Returned;
    using Parameters = std::tuple<Taken...>;
};

template <class Function>
using Result = typename TypesOf<Function>::Result;

template <class Function, std::size_t place>
using Parameter = std::tuple_element_t<place, typename TypesOf<Function>::Parameters>;

} // namespace mpitcheck
