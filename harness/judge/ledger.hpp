// Everything that the launches of one target have shown so far: what is still to be asked, and what it all amounts
// to. Pure, so that the driver and a later `summarize` come to the same results.
#pragma once

#include "harness/judge/launch_log.hpp"

#include <deque>

namespace mpitcheck {

class Ledger {
public:
    /// Both must outlive the ledger.
    Ledger(const TargetPlan& plan, const Catalogue& catalogue);

    const LaunchLog& add(LaunchLog log);

    /// Whether there is no point in launching more: the launcher is another MPI's.
    bool hopeless() const { return !mismatch_.empty(); }
    /// The steps that have killed a process of this lifecycle; with `owned`, only in the case that owns the step.
    std::set<FatalStep> fatal_steps(Lifecycle lifecycle, bool owned) const;

    /// What a launch left undone: the sweep to resume, then the cases that it did not reach.
    std::vector<Entry> continuation(const LaunchLog& log) const;
    /// The controls, owners and confirmations that the findings call for. Ask again after running them.
    std::vector<Entry> inquiries() const;
    /// One result for each planned job, then those of the lifecycles that failed to open or close.
    std::vector<CaseResult> results() const;

private:
    struct History {
        Job job;
        std::vector<const Attempt*> first, confirming;
        bool confirmation_launched = false;
        const LaunchLog* launch = nullptr; ///< the latest that listed it, confirmations apart
    };
    struct Weighed;

    const CaseInfo& info_of(const std::string& id) const;
    /// Whether a scout owns the rule, which is then about a call as such: binding or reading a variable.
    bool is_plain_step(const std::string& rule) const;
    const History* history_of(const Job& job) const;
    /// The latest history of a case under the same environment, at `np` ranks or, for 0, at any count.
    const History* companion(const std::string& id, const Settings& env, int np) const;
    const History* lifecycle_control(const History& history) const;
    std::string owner_reporting(const Finding& finding, const std::string& other_than) const;
    Weighed weigh(const History& history) const;
    void ask_about(const History& history, std::vector<Entry>& entries) const;
    CaseResult result_of(const Job& job) const;
    std::vector<CaseResult> lifecycle_results() const;

    const TargetPlan& plan_;
    const Catalogue& catalogue_;
    std::deque<LaunchLog> logs_;
    std::multimap<std::string, History> histories_;
    std::multimap<std::string, std::string> owned_findings_; ///< a finding's signature to the cases that own it
    std::string mismatch_;
};

} // namespace mpitcheck
