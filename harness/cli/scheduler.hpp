// Carries out a plan: launches what the cores have room for, and whatever each launch's records call for next.
#pragma once

#include "harness/launch/launcher.hpp"
#include "harness/launch/process.hpp"
#include "harness/model/result.hpp"
#include "harness/model/rule.hpp"
#include "harness/plan/grouping.hpp"

namespace mpitcheck {

struct RunSettings {
    std::vector<Target> targets; ///< one for each of the plan's
    LaunchOptions launching;
    Grouping grouping; ///< its slots are the ranks that may run at once
    fs::path out;      ///< an OutputDirectory
    bool quiet = false, verbose = false;
    bool fill_idle_cores = false; ///< more ranks may start while the running ones sleep
};

/// Completes the launch, stores it in `directory`, and returns what starts it.
Command prepare_launch(Launch& launch, const Target& target, const TargetPlan& plan, const LaunchOptions& launching,
                       const fs::path& directory);

/// Stores the plan and the records in `out`, and returns the judged results; incomplete ones after a stop signal.
Results run_plan(const RunPlan& plan, const RunSettings& settings, const Catalogue& catalogue);

/// Throws UsageError, saying what to run instead, if this process is a rank of some launcher.
void refuse_to_be_a_rank(const std::vector<Target>& targets);

} // namespace mpitcheck
