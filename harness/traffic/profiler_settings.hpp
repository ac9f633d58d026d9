// How the outside talks to the preloaded profiler: three environment variables and one function. Needs no MPI.
#pragma once

#include "harness/traffic/matrix.hpp"

namespace mpitcheck::profiler {

// The shared object in a target's directory.
inline constexpr const char* library_name = "profiler";

// Where the profile goes; the working directory by default.
inline constexpr const char* directory_variable = "MPITCHECK_PROFILE_OUT";
// As the directory: count, but write nothing.
inline constexpr const char* no_directory = "/dev/null";
// auto, monitoring or pmpi.
inline constexpr const char* source_variable = "MPITCHECK_PROFILE_SOURCE";
// 1 records the point-to-point messages too.
inline constexpr const char* log_variable = "MPITCHECK_PROFILE_LOG";

// Copies what the wrappers have counted on this rank into one cell per world rank. False if they are not counting.
using ReadFunction = bool(Cell* row, int ranks);
inline constexpr const char* read_function_name = "mpitcheck_profiler_read";

} // namespace mpitcheck::profiler
