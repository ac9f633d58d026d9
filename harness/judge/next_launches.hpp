// What the launches so far call for next. Pure. This is the one place where a baseline bears on a run: a finding that
// it knows is not confirmed again.
#pragma once

#include "harness/judge/attempt_store.hpp"

namespace mpitcheck {

/// Appends it, unless its job is there already.
void add_once(std::vector<Entry>& entries, const Entry& wanted);

/// The controls that many of the planned cases name. Run ahead of those, one that fails spares them all.
std::vector<Job> leading_controls(const AttemptStore& store);

/// What a launch left undone: the sweep to resume, then the cases that it did not reach.
std::vector<Entry> continuation(const AttemptStore& store, const LaunchLog& log);

/// The controls, owners and confirmations that the findings call for, and the list of what the build offers if the
/// baseline does. Ask again after running them; each is asked for once, so that comes to an end.
std::vector<Entry> follow_ups(const AttemptStore& store);

/// The calls that have killed a process, and that the cases of `launch` need not try again.
std::set<CallSite> fatal_sites(const AttemptStore& store, const Launch& launch);

} // namespace mpitcheck
