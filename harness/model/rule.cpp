#include "harness/model/rule.hpp"

#include "harness/model/error.hpp"
#include "harness/model/files.hpp"
#include "harness/model/format.hpp"
#include "harness/model/text.hpp"
#include "harness/model/version.hpp"

namespace mpitcheck {

bool Rule::applies_to(const std::string& standard) const
{
    return std::is_gteq(compare_versions(standard, since)) &&
           (until.empty() || std::is_lteq(compare_versions(standard, until)));
}

std::string Rule::section(const std::string& standard) const
{
    if (level == Level::extension || (section_31 == "-" && section_50 == "-"))
        return "";
    const bool older = section_50 == "-" || (section_31 != "-" && std::is_lt(compare_versions(standard, "4.0")));
    const std::string& number = older ? section_31 : section_50;
    return fmt::format("MPI-{} {}", older ? "3.1" : "5.0", number == "?" ? title : number);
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

} // namespace mpitcheck
