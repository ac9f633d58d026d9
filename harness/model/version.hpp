// Dotted version numbers, of the standard and of libraries, and ranges of them.
#pragma once

#include <compare>
#include <string>
#include <string_view>

namespace mpitcheck {

/// Compares the leading dotted numbers, so "4.1" equals "4.1.0" and "5.0.0rc1" equals "5.0".
std::strong_ordering compare_versions(std::string_view left, std::string_view right);

/// Whether `version` meets every comma-separated condition of `range`, such as ">=4.1, <4.2". An empty range holds
/// every version, and a bare "4.1" holds 4.1.x. Throws UsageError for a malformed range.
bool in_range(std::string_view version, std::string_view range);

/// The range of the release series of `version`: ">=4.1, <4.2" for 4.1.4.
std::string series_of(std::string_view version);

} // namespace mpitcheck
