// What the failing call of a program may return once its fault is mended.
#pragma once

#include "harness/model/finding.hpp"

namespace mpitcheck::reproduce {

/// In C: whether the variable `code` holds none of those. It may call is_tool_error, which the program then defines.
std::string is_wrong_code(const Finding& finding, const std::string& function);

} // namespace mpitcheck::reproduce
