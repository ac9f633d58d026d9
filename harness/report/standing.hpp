// How each library stands on each rule, and which error class it returns for each misuse: the tables that compare runs.
#pragma once

#include "harness/report/causes.hpp"

namespace mpitcheck {

enum class Standing { broken, warned, held, unexercised, inapplicable };

constexpr auto names_of(Standing)
{
    return std::array{"broken", "warned", "held", "not exercised", "not applicable"};
}

struct RuleCell {
    Standing standing = Standing::inapplicable;
    std::vector<Cause> causes;
    std::vector<const CaseResult*> cases; ///< those that cite or checked the rule
};

struct RuleRow {
    Rule rule;
    std::vector<RuleCell> cells; ///< one for each run

    std::string area() const { return rule.id.substr(0, rule.id.find('.')); }
    /// Whether the libraries on which it was exercised disagree.
    bool differs() const;
};

/// The rules that concern any run, in the catalogue's order. The rows point into `results`.
std::vector<RuleRow> rule_rows(const Results& results, const Catalogue& catalogue);

/// The class that a misuse case got, or the signal or hang that it met instead. Empty for any other case, and for one
/// that did not come to its call.
std::string misuse_outcome(const CaseResult& result);

} // namespace mpitcheck
