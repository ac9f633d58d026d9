// From attributed findings to one result for each job. Pure.
#pragma once

#include "harness/judge/attempt_store.hpp"

namespace mpitcheck {

/// The reason of a case that no launch came to.
constexpr const char* never_launched = "the run ended before this case";

/// One result for each planned job, then one for each other job that has a finding.
std::vector<CaseResult> case_results(const AttemptStore& store);

/// How many cases of suite `standard` came to their checks, and have no error among `results`.
Coverage coverage_of(const AttemptStore& store, const std::vector<CaseResult>& results);

} // namespace mpitcheck
