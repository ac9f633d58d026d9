// What the launches so far call for next. Pure.
#pragma once

#include "harness/judge/attempt_store.hpp"

namespace mpitcheck {

/// Appends it, unless its job is there already.
void add_once(std::vector<Entry>& entries, const Entry& wanted);

/// The controls that many of the planned cases name. Run ahead of those, one that fails spares them all.
std::vector<Job> leading_controls(const AttemptStore& store);

/// What a launch left undone: the sweep to resume, then the cases that it did not reach.
std::vector<Entry> continuation(const AttemptStore& store, const LaunchLog& log);

/// Entries that may be put into launches in any way, unless they are `in_company`: those make one launch as they are.
using Batch = std::vector<Entry>;

/// The controls, owners and retries that the findings call for, and the list of what the build offers if the baseline
/// does. Ask again after running them; each is asked for only so often, so that comes to an end.
std::vector<Batch> follow_ups(const AttemptStore& store);

/// Whether it has a timeout or a failed control, which may call for an `urgent_retry`.
bool may_be_urgent(const AttemptStore& store, const LaunchLog& log);
/// The next retry of such a failure, if there is one. It needs the machine to itself, and comes ahead of all other
/// launches, since what is learnt from it spares them.
Batch urgent_retry(const AttemptStore& store);

/// The believed hangs, without their subjects.
std::set<CallSite> confirmed_hangs(const AttemptStore& store);

/// The calls that have killed a process, and that the cases of `launch` need not try again.
std::set<CallSite> fatal_sites(const AttemptStore& store, const Launch& launch);

} // namespace mpitcheck
