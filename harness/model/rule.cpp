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
    // The later parts of the profiling section have another number in each edition.
    const bool moved = edition.starts_with("4.") && number.starts_with("15.2.") && number != "15.2.1";
    return fmt::format("MPI-{} {}", edition, moved ? title : number);
}

Catalogue Catalogue::load(const fs::path& suites)
{
    Catalogue catalogue;
    std::vector<fs::path> files = files_in(suites / "extensions", ".tsv");
    files.insert(files.begin(), suites / "rules.tsv");
    for (const fs::path& file : files)
        catalogue.add(read_file(file), file.string());
    for (const std::string& row : split(trim(read_file(suites / "sections.tsv")), '\n'))
        catalogue.pages_[row.substr(0, row.find('\t'))] = split(row, '\t');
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
    if (const Rule* rule = find(id))
        return *rule;
    const auto own = own_rules_.find(id);
    return own == own_rules_.end() ? Rule{.id = id}
                                   : Rule{.id = id,
                                          .level = own->second.level,
                                          .section_31 = "-",
                                          .section_50 = "-",
                                          .text = own->second.text};
}

void Catalogue::learn(const std::vector<OwnRule>& rules)
{
    for (const OwnRule& rule : rules)
        own_rules_.emplace(rule.id, rule);
}

std::optional<std::string> Catalogue::slip_in(const std::string& id) const
{
    if (find(id))
        return std::nullopt;
    const auto near = std::ranges::find_if(rules_, [&](const Rule& rule) { return is_one_slip_from(id, rule.id); });
    if (near == rules_.end())
        return std::nullopt;
    return fmt::format("unknown rule '{}'; did you mean '{}'? A rule of your own needs an id that is less like it", id,
                       near->id);
}

std::string Catalogue::page_of(const Rule& rule, const std::string& standard) const
{
    constexpr std::string_view site = "https://www.mpi-forum.org/docs/";
    for (const DebuggerInterface& interface : debugger_interfaces)
        if (rule.id.starts_with(interface.rule_prefix) && !interface.document.empty())
            return fmt::format("{}{}", site, interface.document);
    const auto row = pages_.find(rule.title);
    const std::string section = rule.section(standard);
    if (row == pages_.end() || !section.starts_with("MPI-"))
        return "";
    // The site has pages for the last edition of each major version.
    constexpr std::array editions{"mpi-3.1/mpi31", "mpi-4.1/mpi41", "mpi-5.0/mpi50"};
    const std::size_t column = section.starts_with("MPI-3") ? 0 : section.starts_with("MPI-4") ? 1 : 2;
    return fmt::format("{}{}-report/{}", site, editions.at(column), row->second.at(column + 1));
}

Rule Catalogue::first_applicable(const std::vector<std::string>& ids, const std::string& standard) const
{
    for (const std::string& id : ids)
        if (Rule rule = get(id); rule.applies_to(standard))
            return rule;
    return get(default_rule);
}

} // namespace mpitcheck
