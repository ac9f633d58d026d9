// What it takes to run the cases of an earlier run again, with all its settings.
#pragma once

#include "harness/cli/run.hpp"
#include "harness/plan/suite.hpp"

namespace mpitcheck {

/// The settings of `request` that its results do not hold case by case.
RunOptions options_of(const RunRequest& request);

/// For --rerun-failed: the cases of that run that failed unexpectedly or could not be judged, as one suite for each
/// target. `request` takes over those targets, that run's settings where it has none of its own, and an output
/// directory that spares that run. Throws UsageError.
std::map<std::string, Suite> adopt_failures(RunRequest& request, Catalogue& catalogue);

/// For --rerun-failed: throws UsageError if that run had another library under a target, which now has its own.
void require_same_libraries(const RunRequest& request, const RunPlan& plan, Catalogue& catalogue);

/// Sees to it that the output directory is not `origin`, which `flag` reads. Throws UsageError.
void spare_origin(RunRequest& request, const std::string& origin, const char* flag);

} // namespace mpitcheck
