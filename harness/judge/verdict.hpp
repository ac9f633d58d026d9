// From case results to rule counts and the exit code. Pure.
#pragma once

#include "harness/model/error.hpp"
#include "harness/model/result.hpp"
#include "harness/model/rule.hpp"

namespace mpitcheck {

/// Sorts the rules into held, broken and not exercised, by what the cases really checked.
void tally_rules(Run& run, const Catalogue& catalogue);

ExitCode exit_code(const Results& results);

} // namespace mpitcheck
