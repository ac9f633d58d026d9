// Holds findings against a baseline, and drafts a baseline from findings. Pure.
#pragma once

#include "harness/model/result.hpp"

namespace mpitcheck {

const KnownFinding* known_entry(const Baseline& baseline, const std::string& case_id, const Finding& finding);

/// Without the entries that need what the build does not offer. If that is not known, they stay, but are never fixed.
Baseline for_build(Baseline baseline, const Offers& offers);

/// Marks the known findings and cases, and lists as fixed the entries that were exercised and did not show.
void apply_baseline(Run& run, const Baseline& baseline);

/// A baseline that knows every finding of `run`. The entries of `earlier` stay, with their reasons, unless fixed.
Baseline draft_baseline(Run run, const Baseline& earlier);

} // namespace mpitcheck
