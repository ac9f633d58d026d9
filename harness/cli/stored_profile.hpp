// Reads a profile.json for the HTML report.
#pragma once

#include "harness/report/html.hpp"

namespace mpitcheck {

/// The profile that `path` is or holds; none if it is anything else. Throws UsageError for a malformed one.
std::optional<MatrixSet> stored_profile(const fs::path& path);

} // namespace mpitcheck
