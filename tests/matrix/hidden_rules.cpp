#include "tests/matrix/hidden_rules.hpp"

#include "harness/model/text.hpp"

#include <algorithm>

namespace mpitcheck::matrix {

Complaints HiddenRules::differences(const std::string& name, const Rules& plain, const Rules& altered) const
{
    const auto row = std::ranges::find_if(rows_, [&](const Words& it) { return it.at(0) == name; });
    const Words patterns = row == rows_.end() ? Words{} : split(row->at(1), ' ');
    Words hidden;
    std::ranges::set_difference(plain, altered, std::back_inserter(hidden));
    if (patterns.size() == 2 && patterns.front() == "any")
        return hidden.size() <= std::stoul(patterns.back()) ? Complaints{} : hidden;
    Complaints complaints;
    for (const std::string& rule : hidden)
        if (!glob_match_any(patterns, rule))
            complaints.push_back("hidden: " + rule);
    for (const std::string& pattern : patterns)
        if (std::ranges::none_of(hidden, [&](const std::string& rule) { return glob_match(pattern, rule); }))
            complaints.push_back("not hidden: " + pattern);
    return complaints;
}

Point HiddenRules::check_rows(const std::vector<Alteration>& all) const
{
    Point point{"every exception has a known name and a reason"};
    for (const Words& row : rows_) {
        const bool needs_another_header = glob_match("*accessible*", row.at(0));
        const bool exists = needs_another_header || std::ranges::count(all, row[0], &Alteration::name) > 0;
        if (row.size() != 3 || row[2].empty() || !exists)
            point.complaints.push_back(row[0]);
    }
    return point;
}

std::vector<Alteration> versions_of(const std::vector<Alteration>& all)
{
    std::vector<Alteration> versions;
    for (const Alteration& it : all)
        if (std::ranges::count(versions, it.version, &Alteration::version) == 0)
            versions.push_back({it.version, "", it.version});
    return versions;
}

Point exercises_enough(const std::string& version, const Rules& plain)
{
    return {"unaltered, version '" + version + "' exercises over 150 rules",
            plain.size() > 150 ? Complaints{} : Complaints{counted(plain.size(), "rule")}};
}

} // namespace mpitcheck::matrix
