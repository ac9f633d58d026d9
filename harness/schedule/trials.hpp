// Single launches that are no part of a run's results: to try a launcher, and to shorten or trace a finding.
#pragma once

#include "harness/judge/launch_log.hpp"
#include "harness/launch/launcher.hpp"
#include "harness/launch/process.hpp"

#include <chrono>

namespace mpitcheck {

using Deadline = std::chrono::steady_clock::time_point;
Deadline seconds_from_now(double seconds);
/// Also after a stop signal.
bool has_passed(Deadline deadline);

/// Waits for its end, and cancels it on a stop signal.
LaunchEnd run_to_end(const Command& command);

/// The first finding of a launch that has the same call and outcome, preferably on the same subject; or null.
const Finding* same_finding(const LaunchLog& log, const Finding& finding);
std::vector<const Finding*> findings_of(const LaunchLog& log);

/// As `launcher_of`, but in an allocation it first tries whether srun starts one world with the site's own default.
/// The nodes must see `directory` for that to succeed.
std::string working_launcher(const Target& target, TargetPlan plan, const LaunchOptions& launching, const Settings& env,
                             const fs::path& directory);

struct Trials {
    const Target& target;
    const TargetPlan& plan;
    const Catalogue& catalogue;
    LaunchOptions launching;
    std::optional<double> timeout;
    fs::path scratch; ///< which all hosts must see; each trial empties it

    /// A launch with the entry alone in it.
    Launch launch_of(Entry entry) const;
    LaunchLog try_out(Launch launch) const;

    /// The job of the explorer with as few steps as still have that finding, or as could be left out in time.
    Job shortened(const Entry& entry, const Finding& finding, Deadline deadline) const;
};

} // namespace mpitcheck
