// A whole run, from flags to stored results. Subcommands that run cases of their own choosing build on it.
#pragma once

#include "harness/launch/launcher.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/result.hpp"
#include "harness/model/rule.hpp"
#include "harness/options/options.hpp"
#include "harness/plan/baseline_file.hpp"
#include "harness/plan/selection.hpp"
#include "harness/report/report.hpp"
#include "harness/schedule/scheduler.hpp"

namespace mpitcheck {

struct RunRequest : SelectionFlags {
    std::vector<std::string> mpis, plugins;
    std::string out, isolate, shard, rerun_failed, against;
    std::optional<int> jobs, repeat;
    std::optional<double> timeout;
    LaunchOptions launching;
    BaselineChoice baselines;
    TextStyle style;
    bool strict = false, quiet = false, fail_fast = false;
};

struct PreparedRun {
    Catalogue catalogue;
    RunPlan plan;
    RunSettings settings;
    OutputDirectory out;
};

struct FinishedRun {
    Results results;
    Catalogue catalogue;
    fs::path out;
};

/// The targets that the request names, or all; with --prefix or --abi-library, pointed at that. Throws UsageError.
std::vector<Target> targets_of(const RunRequest& request);

/// Declares --abi-library, --prefix, --launcher, --hostfile, --wrapper, --env, --preload and --timeout.
void declare_launch_options(Options& options, RunRequest& request);

/// Declares --baseline, --add-baseline and --no-baseline. `usual` says what holds without them.
void declare_baseline_options(Options& options, BaselineChoice& choice, const std::string& usual);
/// Declares --verbose and --color.
void declare_style_options(Options& options, TextStyle& style);

/// Throws UsageError, saying what to run instead, if this process is a rank of some launcher.
void refuse_to_be_a_rank(const std::vector<Target>& targets);

/// Plans the run and claims its output directory. Throws UsageError.
PreparedRun prepare_run(RunRequest request);
/// Leaves results.json and junit.xml in the output directory.
FinishedRun execute_run(const PreparedRun& prepared, const MoreWork& more);
/// Both.
FinishedRun execute_run(RunRequest request);

} // namespace mpitcheck
