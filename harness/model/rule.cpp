#include "harness/model/rule.hpp"

#include "harness/model/error.hpp"
#include "harness/model/files.hpp"
#include "harness/model/format.hpp"
#include "harness/model/text.hpp"
#include "harness/model/version.hpp"

#include <algorithm>

namespace mpitcheck {

std::string released_rule_id(const std::string& rule)
{
    if (rule == "cvar.write.returns")
        return "cvar.write.refusal-code";
    return rule == "pvar.write.succeeds" ? "pvar.write.takes-effect" : rule;
}

bool Rule::applies_to(const std::string& standard) const
{
    return std::is_gteq(compare_versions(standard, since)) &&
           (until.empty() || std::is_lteq(compare_versions(standard, until)));
}

bool Rule::concerns_debuggers() const
{
    return std::ranges::any_of(debugger_interfaces,
                               [&](const DebuggerInterface& it) { return id.starts_with(it.rule_prefix); });
}

std::string Rule::section(const std::string& standard) const
{
    if (concerns_debuggers())
        return title;
    if (level == Level::extension || (section_31 == "-" && section_50 == "-"))
        return "";
    const bool older = section_50 == "-" || (section_31 != "-" && std::is_lt(compare_versions(standard, "4.0")));
    const std::string& number = older ? section_31 : section_50;
    const std::string edition = applies_to(standard) ? standard : older ? "3.1" : "5.0";
    // Some parts of the profiling section have moved up since 3.1, and the catalogue does not have their place in 4.0.
    const bool moved = edition == "4.0" && section_31.starts_with("14.2.") && number != "15" + section_31.substr(2);
    return fmt::format("MPI-{} {}", edition, number == "?" || moved ? title : number);
}

Catalogue Catalogue::load(const fs::path& suites)
{
    Catalogue catalogue;
    std::vector<fs::path> files = files_in(suites / "extensions", ".tsv");
    files.insert(files.begin(), suites / "rules.tsv");
    for (const fs::path& file : files)
        catalogue.add(read_file(file), file.string());
    return catalogue;
}

void Catalogue::add(std::string_view table, const std::string& name)
{
    const std::vector<std::string> lines = split(table, '\n');
    for (std::size_t number = 2; number <= lines.size(); ++number) {
        if (trim(lines[number - 1]).empty())
            continue;
        const std::vector<std::string> cells = split(lines[number - 1], '\t');
        if (cells.size() != 11)
            throw UsageError(fmt::format("{}:{}: {} columns, expected 11", name, number, cells.size()));
        const std::optional<Level> level = named<Level>(cells[1]);
        if (!level)
            throw UsageError(fmt::format("{}:{}: unknown level '{}'", name, number, cells[1]));
        if (!positions_.emplace(cells[0], rules_.size()).second)
            throw UsageError(fmt::format("{}:{}: rule '{}' is defined twice", name, number, cells[0]));
        rules_.push_back({cells[0], *level, cells[2], cells[3], cells[4], cells[5], cells[6], cells[7], cells[8],
                          cells[9], std::string(trim(cells[10]))});
    }
}

const Rule* Catalogue::find(std::string_view id) const
{
    const auto position = positions_.find(id);
    return position == positions_.end() ? nullptr : &rules_[position->second];
}

Rule Catalogue::get(const std::string& id) const
{
    const Rule* rule = find(id);
    return rule ? *rule : Rule{.id = id};
}

Rule Catalogue::first_applicable(const std::vector<std::string>& ids, const std::string& standard) const
{
    for (const std::string& id : ids)
        if (Rule rule = get(id); rule.applies_to(standard))
            return rule;
    return get(default_rule);
}

} // namespace mpitcheck
