// Which rules a run has checked, and which of those that a baseline lists it has lost. Pure.
#pragma once

#include "harness/model/result.hpp"

namespace mpitcheck {

/// Whether the case came to its end, and checked something.
bool ran_through(const CaseResult& result);
/// The rules that it held or broke.
std::set<std::string> checked_rules(const CaseResult& result);
/// Those that it will check in every run: not only by dying, nor only on subjects for which they are flaky.
std::set<std::string> surely_checked_rules(const CaseResult& result, const Baseline& baseline);

/// The entries of `exercised` whose case was launched, and whose rule no case checked.
std::vector<Exercised> lost_rules(const Run& run, const Baseline& baseline);
/// Adds one Unmet for each table of the baseline that has such entries.
void note_as_unmet(Run& run, const std::vector<Exercised>& lost);

} // namespace mpitcheck
