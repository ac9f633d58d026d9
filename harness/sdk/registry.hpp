// The worker's side of the decorators.
#pragma once

#include "harness/model/case.hpp"

#include <functional>

namespace mpitcheck::sdk {

/// Applies to `info` what the decorators of that Boost.Test unit say.
void apply_traits(unsigned long unit, CaseInfo& info);

/// Makes add_case pass over the paths that `wanted` refuses.
void filter_added_cases(std::function<bool(const std::string& path)> wanted);

} // namespace mpitcheck::sdk
