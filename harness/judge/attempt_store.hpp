// Everything that the launches of one target have shown so far, by job. It only keeps and finds; it decides nothing.
#pragma once

#include "harness/judge/launch_log.hpp"

#include <deque>

namespace mpitcheck {

/// An attempt, with the launch that made it.
struct Tried {
    const LaunchLog* log;
    const Attempt* attempt;
};

/// The attempts of one job. A list has several where a sweep was resumed.
struct History {
    Job job;
    std::vector<Tried> first, confirming, in_company;
    int retries_alone = 0, retries_in_company = 0; ///< that were launched, whether or not they came to the case
    const LaunchLog* launch = nullptr;             ///< the latest that listed it, confirmations apart

    std::vector<Tried> all() const;
};

class AttemptStore {
public:
    /// Both must outlive the store.
    AttemptStore(const TargetPlan& plan, const Catalogue& catalogue) : plan_(plan), catalogue_(catalogue) {}

    const LaunchLog& add(LaunchLog log);
    /// Takes back the latest job, whose launches must be the latest ones, and hold no other job.
    void forget_last_job();

    const TargetPlan& plan() const { return plan_; }
    const Catalogue& catalogue() const { return catalogue_; }
    const std::deque<LaunchLog>& logs() const { return logs_; }
    /// In the order in which the jobs were first launched.
    const std::deque<History>& histories() const { return histories_; }
    /// Why nothing of this target counts and there is no point in launching more; empty if the launcher is right.
    const std::string& wrong_launcher() const { return wrong_launcher_; }
    /// What the build offers, if a launch has listed that.
    Offers offers() const;

    bool has_case(const std::string& id) const { return find_case(plan_.description.cases, id) != nullptr; }
    /// An empty description for a case that the target does not have.
    const CaseInfo& info_of(const std::string& id) const;
    const History* history_of(const Job& job) const;
    /// The first history of a case under `env`, whatever its parameters, at `np` ranks or, for 0, at any count.
    const History* find_history(const std::string& id, const Settings& env, int np) const;
    /// The first launch in which MPI did not start under the settings of `log`, which is such a launch. A library's
    /// messages differ in times and process ids, and quoting one of them keeps one cause one error.
    const LaunchLog& first_failed_start(const LaunchLog& log) const;

private:
    History& history_for(const Job& job);

    const TargetPlan& plan_;
    const Catalogue& catalogue_;
    std::deque<LaunchLog> logs_;
    std::deque<History> histories_;
    std::multimap<std::string, History*> by_case_;
    std::string wrong_launcher_;
};

} // namespace mpitcheck
