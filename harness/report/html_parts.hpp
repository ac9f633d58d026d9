// What the files that write the HTML page share.
#pragma once

#include "harness/report/html.hpp"

namespace mpitcheck::html {

/// Safe as content and inside a quoted attribute.
std::string escaped(std::string_view text);

/// The section that the page opens with: for each library its verdict, its causes, and a bar for each area.
std::string overview(const Results& results, const Catalogue& catalogue);

/// A section of heat maps; empty if there is no matrix.
std::string heat_maps(const Results& results, const std::vector<MatrixSet>& profiles);

extern const char* const style;
extern const char* const script;

} // namespace mpitcheck::html
