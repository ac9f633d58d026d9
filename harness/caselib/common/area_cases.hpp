// The cases that read alike for cvars, pvars, categories and event types: counting, metadata and lookup by name.
#pragma once

#include "harness/caselib/common/phases.hpp"

namespace mpitcheck::sdk {

/// Registers them as AREA/NAME, each under that area's own rules.
void add_area_cases(const Area& area);

void check_count(const Area& area);

/// The entities of an area at one moment.
struct Census {
    int count;
    std::vector<Entity> entities;
};
Census take_census(const Area& area);

/// Checks that no entity was removed or renumbered, nor, where a rule says so, changed.
void expect_continuity(const Area& area, const Census& earlier, const Census& later);

/// Opens MPI_T, and calls `look` before MPI_Init, after it, after some traffic and after MPI_Finalize.
void across_lifecycle(const std::function<void()>& look);

/// `expect_continuity` between those four moments. `around_init` also gets the first two.
using CensusCheck = void(const Area&, const Census& earlier, const Census& later);
void check_continuity(const Area& area, CensusCheck* around_init = nullptr);

} // namespace mpitcheck::sdk
