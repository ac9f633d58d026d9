// The rules that the cases exercise on the plain provider, and no longer under a fault or a variant.
#pragma once

#include "tests/matrix/points.hpp"

namespace mpitcheck::matrix {

using Rules = std::set<std::string>;

/// A table with the name of a fault or variant, patterns for the rules that it hides, and the reason. Where
/// chance decides which rules those are, "any 10" stands for the patterns.
class HiddenRules {
public:
    explicit HiddenRules(const fs::path& table) : rows_(rows_of(table)) {}

    /// Each hidden rule that is not listed for `name`, and each of its patterns that matches no hidden rule.
    Complaints differences(const std::string& name, const Rules& plain, const Rules& altered) const;
    Point check_rows(const std::vector<Alteration>& all) const;

private:
    std::vector<Words> rows_;
};

/// One for each version that they claim, with that version as its name.
std::vector<Alteration> versions_of(const std::vector<Alteration>& all);
Point exercises_enough(const std::string& version, const Rules& plain);

} // namespace mpitcheck::matrix
