// What the tables of wrappers are made with. Parameter types come from the library's own PMPI_ declaration, since they
// differ between the forms of a call and between libraries.
#pragma once

#include <boost/preprocessor/punctuation/comma_if.hpp>
#include <boost/preprocessor/seq/for_each_i.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>
#include <mpi.h>

#include <tuple>

namespace mpitcheck::profiler {

template <class Function>
struct Signature;
template <class... Types>
struct Signature<int(Types...)> {
    template <std::size_t index>
    using Parameter = std::tuple_element_t<index, std::tuple<Types...>>;
};

} // namespace mpitcheck::profiler

// Macro arguments here are names and declarations, which parentheses would break.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define DECLARE(unused, real, index, name)                                                                             \
    BOOST_PP_COMMA_IF(index) mpitcheck::profiler::Signature<decltype(real)>::Parameter<index> name

// The head of a wrapper whose parameters have these names.
#define DEFINE_CALL(call, ...)                                                                                         \
    extern "C" int call(BOOST_PP_SEQ_FOR_EACH_I(DECLARE, P##call, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__)))

// Applies `wrapper` to the call, and to its large-count form if there is one.
#if MPI_VERSION >= 4
#define WITH_BOTH_COUNTS(wrapper, call, ...) wrapper(call, __VA_ARGS__) wrapper(call##_c, __VA_ARGS__)
#else
#define WITH_BOTH_COUNTS(wrapper, call, ...) wrapper(call, __VA_ARGS__)
#endif
// NOLINTEND(bugprone-macro-parentheses)
