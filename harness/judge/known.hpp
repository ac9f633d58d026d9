// Holds findings against a baseline. Pure.
#pragma once

#include "harness/model/result.hpp"

namespace mpitcheck {

/// `finding` is one of those of `result`.
const KnownFinding* known_entry(const Baseline& baseline, const CaseResult& result, const Finding& finding);

/// Without the entries that need what the build does not offer. If that is not known, they stay, but are never fixed.
Baseline for_build(Baseline baseline, const Offers& offers);

/// Marks the known findings and cases, and lists as unmet the rules that are no longer exercised. If there are none, it
/// lists as fixed the entries that were exercised and did not show. It undoes a comparison with a good run.
void apply_baseline(Run& run, const Baseline& baseline);

/// The same on top of what the run knows already.
void add_baseline(Run& run, const Baseline& baseline);

/// Notes on each new finding whether one of these baselines of other versions has it. It stays new.
void compare_with_neighbours(Run& run, const std::vector<Baseline>& neighbours);

} // namespace mpitcheck
