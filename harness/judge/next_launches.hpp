// What the launches so far call for next. Pure.
#pragma once

#include "harness/judge/retries.hpp"

namespace mpitcheck {

/// The controls that many of the planned cases name, and the probes of the chosen transports. Run ahead of those cases,
/// one that fails spares them all.
std::vector<Job> leading_controls(const AttemptStore& store);

/// What a launch left undone: the sweep to resume, then the cases that it did not reach.
std::vector<Entry> continuation(const AttemptStore& store, const LaunchLog& log);

/// The controls, owners and retries that the findings call for, and the list of what the build offers if the baseline
/// does. Ask again after running them; each is asked for only so often, so that comes to an end.
std::vector<Batch> follow_ups(const AttemptStore& store);

/// The calls that have killed a process, and that the cases of `launch` need not try again.
std::set<CallSite> fatal_sites(const AttemptStore& store, const Launch& launch);

} // namespace mpitcheck
