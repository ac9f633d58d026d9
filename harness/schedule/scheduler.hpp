// Carries out a plan: launches what there is room for, and whatever each launch's records call for next.
#pragma once

#include "harness/judge/attempt_store.hpp"
#include "harness/launch/launcher.hpp"
#include "harness/plan/grouping.hpp"

#include <functional>

namespace mpitcheck {

struct RunSettings {
    std::vector<Target> targets; ///< one for each of the plan's
    LaunchOptions launching;
    Grouping grouping;
    int slots = 1; ///< the ranks that may run at once; with more than there are cores, some share one
    fs::path out;  ///< an OutputDirectory
    bool quiet = false, verbose = false;
    Results good;                         ///< for --against
    std::vector<std::string> first_cases; ///< for --fail-fast: patterns of the cases that run ahead of the others
};

/// For a run whose next job depends on the last. It is asked whenever nothing of the target at that position waits or
/// runs, and adds to the plan what belongs in the results.
using MoreWork = std::function<std::vector<Entry>(std::size_t target, AttemptStore& store)>;

/// Stores the plan and the records in `out`, and returns the judged results; incomplete ones after a stop signal.
/// With `more`, the targets run one after the other.
Results run_plan(const RunPlan& plan, const RunSettings& settings, const Catalogue& catalogue, const MoreWork& more);

} // namespace mpitcheck
