// Turns the further tries that `decide_belief` asks for into entries to launch. Pure.
#pragma once

#include "harness/judge/attribution.hpp"

namespace mpitcheck {

/// Entries that may be put into launches in any way, unless they are `in_company`: those make one launch as they are.
using Batch = std::vector<Entry>;

/// Appends it, unless its job is there already.
void add_once(std::vector<Entry>& entries, const Entry& wanted);

/// What is launched together, before the findings are looked at again. A cause is tried in one job at a time.
class Round {
public:
    void add_retries(const JobFindings& job, const AttemptStore& store);
    std::vector<Batch> batches() const;

    Batch alone;

private:
    std::set<CauseKey> causes_;
    std::map<const LaunchLog*, std::set<const Attempt*>> companies_;
};

/// Whether it has a timeout or a failed control, which may call for an `urgent_retry`.
bool may_be_urgent(const AttemptStore& store, const LaunchLog& log);
/// The next retry of such a failure, if there is one. It needs the machine to itself, and comes ahead of all other
/// launches, since what is learnt from it spares them.
Batch urgent_retry(const AttemptStore& store);

/// The believed hangs, without their subjects.
std::set<CallSite> confirmed_hangs(const AttemptStore& store);

} // namespace mpitcheck
