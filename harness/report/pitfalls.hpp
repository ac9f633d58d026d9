// What a baseline means for the author of a tool.
#pragma once

#include "harness/model/criteria.hpp"
#include "harness/model/rule.hpp"

namespace mpitcheck {

/// Lists the legal calls that crash or hang, and counts or lists the wrong answers. Invalid calls are left out.
std::string pitfalls_text(const Baseline& baseline, const Catalogue& catalogue, bool with_wrong_answers);

} // namespace mpitcheck
