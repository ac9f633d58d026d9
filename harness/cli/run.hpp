// A whole run, from flags to stored results. Subcommands that run cases of their own choosing build on it.
#pragma once

#include "harness/launch/launcher.hpp"
#include "harness/model/result.hpp"
#include "harness/model/rule.hpp"
#include "harness/options/options.hpp"
#include "harness/plan/baseline_file.hpp"
#include "harness/plan/selection.hpp"
#include "harness/report/report.hpp"

namespace mpitcheck {

struct RunRequest : SelectionFlags {
    std::vector<std::string> mpis, plugins;
    std::string out, isolate, shard, rerun_failed;
    std::optional<int> jobs, repeat;
    std::optional<double> timeout;
    LaunchOptions launching;
    BaselineChoice baselines;
    TextStyle style;
    bool strict = false, quiet = false;
};

struct FinishedRun {
    Results results;
    Catalogue catalogue;
    fs::path out;
};

/// The targets that the request names, or all; with --abi-library, pointed at that. Throws UsageError.
std::vector<Target> targets_of(const RunRequest& request);

/// Declares --abi-library, --launcher, --hostfile, --wrapper, --env, --preload and --timeout.
void declare_launch_options(Options& options, RunRequest& request);

/// Declares --baseline, --add-baseline and --no-baseline. `usual` says what holds without them.
void declare_baseline_options(Options& options, BaselineChoice& choice, const std::string& usual);
/// Declares --verbose and --color.
void declare_style_options(Options& options, TextStyle& style);

/// Leaves results.json and junit.xml in the output directory. Throws UsageError before anything is launched.
FinishedRun execute_run(RunRequest request);

} // namespace mpitcheck
