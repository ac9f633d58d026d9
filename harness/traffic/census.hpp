// What a profile may claim: from how the counting went on all ranks, which channels were measured and what a reader
// must be told. A source that could not see traffic never yields zeros.
#pragma once

#include "harness/traffic/matrix.hpp"
#include "harness/traffic/profile_files.hpp"

#include <cstdint>

namespace mpitcheck {

// Made of 64-bit sums only, so that the ranks can add theirs up in one reduction.
struct Census {
    std::uint64_t ranks = 0;
    std::uint64_t ranks_using_monitoring = 0;
    std::uint64_t ranks_spoiled = 0;             // lost a count
    std::uint64_t ranks_with_unseen_fortran = 0; // have bindings that go around the wrappers
    std::uint64_t ranks_with_late_fortran = 0;   // loaded bindings after MPI_Init
    std::uint64_t messages_outside_world = 0;    // to spawned or connected processes
    PerChannel<std::uint64_t> ranks_without_pvars;
    PerChannel<Flow> by_wrappers;
    PerChannel<Flow> by_monitoring;
};

// Fills in everything but the library.
ProfileHeader assess(const Census& census);

} // namespace mpitcheck
