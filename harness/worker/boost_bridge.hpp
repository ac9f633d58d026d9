// Runs one Boost.Test case, and turns its assertions into checks and findings.
#pragma once

#include "harness/sdk/context.hpp"

namespace mpitcheck {

/// How the case was left.
sdk::Leaving run_unit(unsigned long unit);

} // namespace mpitcheck
