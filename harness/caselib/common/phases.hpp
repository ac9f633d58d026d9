// For the MPI_T plugins: cases that run before MPI_Init, inside it and after MPI_Finalize, and their common steps.
#pragma once

#include <mpitcheck/decorators.hpp>
#include <mpitcheck/handles.hpp>
#include <mpitcheck/ranks.hpp>

namespace mpitcheck::sdk {

/// Makes a window, once for each process in which MPI is active. MPICH registers the pvars of one-sided calls only
/// then, and what a case finds must not depend on the cases that ran before it.
void bring_out_late_variables();

/// Registers a case that begins with that. Its `traits` override the `defaults`.
void add_in_phase(const std::string& path, std::vector<Trait> defaults, const std::vector<Trait>& traits,
                  const std::function<void()>& body);
/// Registers PATH_before_init and PATH_after_finalize.
void add_outside_mpi(const std::string& path, const std::vector<Trait>& traits, const std::function<void()>& body);
/// The case runs as those two, and as PATH in the world.
Trait every_phase();

/// One rank, whatever --np says.
Trait one_rank();

/// Steps of bare cases that are another case's to check.
void open_tool(int level = MPI_THREAD_MULTIPLE);
int start_mpi(int level = MPI_THREAD_SINGLE);
void finalize_mpi();

/// Checks that a value is one of the constants that `name_of` knows.
void expect_constant(int value, std::string (*name_of)(int), const char* what);

/// The first output in which two answers about one entity differ; empty if none does.
std::string difference(const Area& area, const Entity& one, const Entity& other);

/// Skips, saying that the library has no `what`, if `items` is empty.
template <class Items>
Items some(Items items, const char* what)
{
    if (items.empty())
        skip(fmt::format("the library offers no {}", what));
    return items;
}

/// Those of `items` that satisfy `wanted`; skips if there is none.
template <class Items, class Predicate>
Items some(Items items, const char* what, const Predicate& wanted)
{
    std::erase_if(items, [&](const auto& item) { return !wanted(item); });
    return some(std::move(items), what);
}

} // namespace mpitcheck::sdk
