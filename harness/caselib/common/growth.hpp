// Memory that grows with each repetition of the same calls, which a tool that samples makes millions of times.
#pragma once

#include <functional>

namespace mpitcheck::sdk {

constexpr const char* growth_rule = "memory.repeated-use";

/// Repeats `cycle` until the heap stops growing, or up to some thousand times. `calls` names them in the
/// finding, and must be a literal. A cycle whose calls fail returns false, which ends this without a check.
void expect_no_growth(const char* calls, const std::function<bool()>& cycle);

} // namespace mpitcheck::sdk
