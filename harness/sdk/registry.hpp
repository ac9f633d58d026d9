// The worker's side of the decorators.
#pragma once

#include "harness/model/case.hpp"

namespace mpitcheck::sdk {

/// Applies to `info` what the decorators of that Boost.Test unit say.
void apply_traits(unsigned long unit, CaseInfo& info);

} // namespace mpitcheck::sdk
