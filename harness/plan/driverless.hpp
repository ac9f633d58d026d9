// Fits a plan into the one launch that a worker has when it runs without the driver. Pure.
#pragma once

#include "harness/model/plan.hpp"

#include <optional>

namespace mpitcheck {

/// The largest group of jobs that can share a world, as a launch; the rest of `plan` become skips that need the
/// driver. `np` is 0 while the size of the world is unknown.
Launch plan_driverless(TargetPlan& plan, int np, std::optional<double> timeout);

/// Moves the launch and its jobs to `np` ranks, and skips those that cannot run on that many.
void settle_rank_count(TargetPlan& plan, Launch& launch, int np);

} // namespace mpitcheck
