// Holds findings against a baseline. Pure.
#pragma once

#include "harness/model/result.hpp"

namespace mpitcheck {

/// The label of an Unmet about a rule that is no longer checked.
constexpr const char* lost_coverage = "lost coverage";

/// Whether the case came to its end, and checked something.
bool ran_through(const CaseResult& result);
/// The rules that it held or broke.
std::set<std::string> checked_rules(const CaseResult& result);
/// Those that it will check in every run: not only by dying, nor only on subjects for which they are flaky.
std::set<std::string> surely_checked_rules(const CaseResult& result, const Baseline& baseline);

/// The entries of `exercised` whose case was launched, and whose rule no case checked.
std::vector<Exercised> lost_rules(const Run& run, const Baseline& baseline);

const KnownFinding* known_entry(const Baseline& baseline, const std::string& case_id, const Finding& finding);

/// Without the entries that need what the build does not offer. If that is not known, they stay, but are never fixed.
Baseline for_build(Baseline baseline, const Offers& offers);

/// Marks the known findings and cases, and lists as unmet the rules that are no longer exercised. If there are none, it
/// lists as fixed the entries that were exercised and did not show. It undoes a comparison with a good run.
void apply_baseline(Run& run, const Baseline& baseline);

/// The same on top of what the run knows already.
void add_baseline(Run& run, const Baseline& baseline);

} // namespace mpitcheck
