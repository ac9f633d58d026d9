// What cases have measured, in words and with units.
#pragma once

#include "harness/model/result.hpp"

namespace mpitcheck {

/// The bandwidth of the I/O cases that passed: a line for each, or one for their range. None without such cases.
std::vector<std::string> bandwidth_lines(const Run& run, bool each);

} // namespace mpitcheck
