// A whole run, from flags to stored results. Subcommands that run cases of their own choosing build on it.
#pragma once

#include "harness/launch/launcher.hpp"
#include "harness/model/result.hpp"
#include "harness/model/rule.hpp"
#include "harness/options/options.hpp"

namespace mpitcheck {

struct RunRequest {
    std::vector<std::string> mpis, suites, cases, params, env, plugins;
    std::vector<int> np;
    std::string out, isolate, baseline, shard, rerun_failed;
    std::optional<int> jobs, repeat;
    std::optional<double> timeout;
    LaunchOptions launching;
    bool no_baseline = false, strict = false;
    bool quiet = false;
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

/// Leaves results.json and junit.xml in the output directory. Throws UsageError before anything is launched.
FinishedRun execute_run(RunRequest request);

} // namespace mpitcheck
