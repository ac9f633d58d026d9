// What the files that write the HTML page share.
#pragma once

#include "harness/report/html.hpp"

namespace mpitcheck::html {

/// Safe as content and inside a quoted attribute.
std::string escaped(std::string_view text);

/// What the page opens with: the statement on each library, and ahead of several a table that compares them.
std::string statements(const Results& results, const Catalogue& catalogue);

/// A section of heat maps; empty if there is no matrix.
std::string heat_maps(const Results& results, const std::vector<MatrixSet>& profiles);

extern const char* const style;
extern const char* const script;

} // namespace mpitcheck::html
