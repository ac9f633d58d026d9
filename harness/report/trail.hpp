// Picks from the last calls of a finding those that its reader needs.
#pragma once

#include "harness/model/finding.hpp"

namespace mpitcheck {

/// The call that failed; those that made its handles, or worked on the last of them; and the openings and closings.
std::vector<std::string> calls_that_matter(const Finding& finding);

} // namespace mpitcheck
