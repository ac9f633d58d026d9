// The verdict on a library, in words. It says no more than was checked, and every report prints it through these.
#pragma once

#include "harness/model/result.hpp"

namespace mpitcheck {

/// "does not conform to MPI 3.1: 9 must rules broken, ...". The same under any baseline.
std::string verdict_of(const Run& run);

/// "debugger interfaces: MPIR 1 broken, 6 held; message queues not exercised". Empty unless the run has such a case.
std::string debugger_verdict_of(const Run& run);

/// "transports: sm, tcp checked; ofi not checked". Empty unless one was chosen for some case.
std::string transports_of(const Run& run);

/// "for every subject: it lists no pvar; ...": the freedoms that kept a case from all its subjects. Empty if none did.
std::string freedoms_of(const Run& run);

/// "with preloaded tool.so, under valgrind": what stood between the cases and the plain library. Empty if nothing did.
std::string tools_around(const Library& library);

/// The library, its file and launcher, the variables in force, and when, where and by what it was tested.
std::vector<std::string> what_was_tested(const Run& run);

/// "12 cases: 9 pass, 2 fail (1 known), 1 skip".
std::string case_counts(const Run& run);
/// "no baseline", "baseline FILES" or "against DIR".
std::string yardstick_of(const Run& run);

constexpr const char* nothing_unexpected = "nothing unexpected";
/// "2 unexpected results", "could not be judged in full" or "nothing unexpected", in agreement with the exit code.
std::string surprises_of(const Run& run, const Results& results);

/// To go on from a tally's other counts: ", 1 undecided (RULE)", or nothing.
std::string undecided_of(const RuleTally& tally);

} // namespace mpitcheck
