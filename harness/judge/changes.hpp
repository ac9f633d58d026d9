// What differs between two runs, or between two inventories. Pure.
#pragma once

#include "harness/model/inventory.hpp"
#include "harness/model/result.hpp"

namespace mpitcheck {

/// In the order of print, the most urgent last.
enum class Change { flaky, added, changed, error_class, gained, fixed, warning, uncovered, removed, lost, regression };

constexpr auto names_of(Change)
{
    return std::array{"flaky",   "added",       "changed", "error class",   "now runs",  "fixed",
                      "warning", "first check", "removed", "lost coverage", "regression"};
}

/// For two different libraries, of which neither is a later state of the other.
constexpr std::array neutral_names{"flaky",         "only NEW has",   "differs",        "error class",
                                   "only NEW runs", "only OLD fails", "only NEW warns", "only NEW fails",
                                   "only OLD has",  "only OLD runs",  "only NEW fails"};
static_assert(neutral_names.size() == names_of(Change{}).size());

struct Difference {
    Change change;
    std::string where, what;
    std::string case_id;
    std::vector<const Finding*> findings; ///< of the second run, that make the difference

    bool is_worse() const { return change >= Change::warning; }
    auto operator<=>(const Difference&) const = default;
};

/// Whatever the flaky entries of `baseline` explain is no change for the worse, and neither is an unconfirmed finding.
std::set<Difference> differences(const Run& before, const Run& after, const Baseline& baseline);

/// Makes those differences decide what is unexpected in `run`: its findings are known unless they are worse than in
/// `good`, which was read from `path`, and whatever else is worse is unmet. Only the cases that `run` judged count.
void hold_against(Run& run, Run good, const std::string& path, const Baseline& baseline);

/// Indices, and the values of performance variables, are left out: both move by themselves.
std::set<Difference> differences(const Inventory& before, const Inventory& after);

} // namespace mpitcheck
