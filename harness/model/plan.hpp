// What is to run. These are stored in the output directory, so that a run can be judged from its files alone.
#pragma once

#include "harness/model/case.hpp"
#include "harness/model/criteria.hpp"
#include "harness/model/keys.hpp"
#include "harness/model/run_options.hpp"

#include <set>

namespace mpitcheck {

/// The format of everything that a run stores.
constexpr int format_version = 1;

constexpr int max_shards = 10000;

/// The least time that a launch gets to start, and to start MPI, however short the timeout of its cases.
constexpr double start_seconds = 60;

/// One case at one rank count, with its settings.
struct Job {
    std::string id;
    int np = 1;
    Settings env, params;
    int repeat = 0;
    bool required = false;
    std::string skip, error; ///< why it is not launched, if it is not

    auto key() const { return std::tie(id, np, env, params, repeat); }
};

struct Entry {
    Job job;
    bool confirming = false; ///< a further try, to see whether a failure comes back
    bool in_company = false; ///< such a try is not alone, but in a launch like the one in which it failed
    bool traced = false;     ///< its launch is to be traced
    bool fork = false;
    double timeout = 0;
    std::set<std::string> fatal_subjects; ///< at which earlier attempts died
    int hangs = 0;                        ///< how many of those were timeouts

    std::vector<CallSite> strikes; ///< the latest deaths, if all are in one call that has never returned
    std::set<CallSite> left_out;   ///< calls that kill on every subject

    /// Notes that an attempt died at `fatal`, and says whether the sweep starts over. It then skips that subject. Once
    /// the call has killed on subjects from all over the list, or did so in another case (`fatal_sites`), it skips the
    /// call.
    bool resume_after(const CallSite& fatal, bool hung, bool never_returned, const std::set<CallSite>& fatal_sites);
    /// Where a sweep over that many subjects begins. After a crash it moves, to see whether distant subjects crash too.
    std::size_t first_subject(std::size_t count) const;
};

/// One start of the launcher.
struct Launch {
    int np = 1;
    Lifecycle lifecycle = Lifecycle::world;
    Settings env;
    std::vector<std::string> preload; ///< libraries of the target
    std::vector<std::string> plugins; ///< paths
    std::vector<Entry> entries;
    std::set<CallSite> fatal_sites;    ///< they have killed a process, so cases that only build on them pass them over
    std::set<CallSite> hangs;          ///< the confirmed ones, after which such calls get a short limit
    std::set<std::string> watched;     ///< the subject patterns of the baseline
    std::vector<std::string> subjects; ///< as in TargetPlan
    double timeout = 60;               ///< for closing the lifecycle
    std::vector<std::string> command;
    bool own_launcher = false; ///< the command is the mpiexec that came with the library
    std::string hazards;       ///< what the baseline has the explorer avoid; see exploring.hpp
    bool traced = false;       ///< the ranks write down all their calls, as they also do for a confirmation

    bool starts_job = false; ///< as in CaseInfo; `np` is then 1, and the entry has the size of the job
    std::vector<std::string> job_launcher, job_rank_prefix; ///< for such a case; see mpitcheck/own_job.hpp
};

/// How a launch ended, as the driver saw it.
struct LaunchEnd {
    int code = 0;   ///< the launcher's exit status
    int signal = 0; ///< or the signal that killed it
    bool stalled = false, interrupted = false;
    std::string trouble; ///< why it could not start, or its output could not be kept
};

/// When, where and by what a run was made.
struct Origin {
    std::string date;      ///< in UTC, as ISO 8601 writes it
    std::string system;    ///< distribution, kernel and processor
    std::string mpitcheck; ///< its version

    static Origin now();
};

struct TargetPlan {
    Description description;
    std::vector<Job> jobs;
    Baseline baseline;
    std::vector<Expectation> expectations;
    std::string trouble;                  ///< why nothing can run on this target
    std::set<std::string> standard_cases; ///< what suite `standard` launches on it, whichever of them this run has
    std::vector<std::string> remarks;     ///< how it differs from what the user may have meant
    Baseline flaky;                       ///< what a comparison with another run puts down to chance
    std::vector<Baseline> neighbours;     ///< see Baselines::neighbours_of
    std::vector<std::string> subjects;    ///< if any, only variables, categories and events with such names are checked
};

struct RunPlan {
    int format = format_version;
    std::vector<TargetPlan> targets;
    RunOptions options;
    std::vector<std::string> command; ///< the subcommand and the flags that chose the cases; empty if not on record
    std::string selection;            ///< the same for all shards of a run
    int shard = 0, shards = 0;
    bool strict = false, fail_fast = false;
    Origin origin;
};

} // namespace mpitcheck
