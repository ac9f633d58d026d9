// Brings the rows of all ranks into the files of a profile, in memory proportional to the rank count on every rank.
#pragma once

#include "harness/traffic/census.hpp"
#include "harness/traffic/matrix.hpp"

#include <mpi.h>

#include <exception>
#include <string>

namespace mpitcheck::profiler {

// One line on stderr, which is all that the profiler adds to a program's output.
void say(const char* text, const char* detail = "") noexcept;

// False if `work` throws, which is then said after `consequence`.
template <class Work>
bool attempt(const char* consequence, const Work& work) noexcept
{
    try {
        work();
        return true;
    } catch (const std::exception& error) {
        say(consequence, error.what());
        return false;
    }
}

// Collective over comm, a copy of MPI_COMM_WORLD that returns errors. Rank 0 writes into its directory and prints the
// profile's notes. A rank that has no row passes an empty one. Throws, but leaves no other rank waiting unless the
// library itself fails.
void collect_profile(MPI_Comm comm, const std::string& directory, TrafficLine row, const Census& own);

} // namespace mpitcheck::profiler
