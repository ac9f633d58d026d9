// The report as one page that needs no other file and no network. Whatever the strings hold, they show as text.
#pragma once

#include "harness/report/explain.hpp"

namespace mpitcheck {

/// Traffic matrices that belong together, such as those of one case or one profile.
struct MatrixSet {
    std::string title;
    std::vector<std::string> notes;
    std::vector<std::pair<std::string, Grid>> matrices;
};

/// `profiles` join the matrices that cases recorded. Without runs, the page shows only them.
std::string html_page(const Results& results, const Catalogue& catalogue, const std::vector<Reproducer>& reproducers,
                      const std::vector<MatrixSet>& profiles);

} // namespace mpitcheck
