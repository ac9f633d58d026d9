// What a run says of its library, in a form that a contract or a release note can cite. The Markdown report and the
// page both open with it.
#pragma once

#include "harness/report/bugs.hpp"
#include "harness/report/sections.hpp"

namespace mpitcheck {

/// How many of the standard's requirements in one area came to what.
struct AreaResult {
    std::string title;
    std::size_t broken = 0, held = 0, undecided = 0, not_exercised = 0;
};

struct BugRow {
    std::string kind, title;
    Line rule;
    std::string section; ///< with the rule's id
    std::string reason;  ///< the baseline's words, and what other versions do
    Line upstream;
};

struct Statement {
    std::string library, verdict;
    std::vector<std::string> summary; ///< sentences: the bugs, whether legal use dies, and what the library offers
    std::vector<std::string> tested;
    std::vector<AreaResult> areas;
    std::vector<std::string> surprises; ///< what the baseline does not expect, and is no finding
    std::vector<BugRow> new_bugs, accepted_bugs, warnings;
    std::vector<std::string> invalid_arguments;
};

/// For a reader who has never heard of mpitcheck.
extern const char* const statement_preface;

Statement statement_of(const Run& run, const Results& results, const Catalogue& catalogue);

} // namespace mpitcheck
