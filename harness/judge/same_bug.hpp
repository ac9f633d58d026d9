// Tells which findings are one bug, from their evidence alone: no baseline has a say. Where the evidence is weak it
// keeps them apart, since a bug that hides in another's report is worse than a report too many. docs/judging.md has the
// rules.
#pragma once

#include "harness/model/result.hpp"

namespace mpitcheck {

/// Sets Finding::bug throughout.
void number_bugs(Run& run);

} // namespace mpitcheck
