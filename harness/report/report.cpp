#include "harness/report/report.hpp"

#include "harness/model/json.hpp"
#include "harness/model/layout.hpp"

namespace mpitcheck {
namespace {

std::string json_report(const Results& results, const Catalogue& /*catalogue*/)
{
    return to_json(results, true);
}

const auto& writers()
{
    static const std::map<std::string, std::string (*)(const Results&, const Catalogue&)> table{
        {"json", json_report},
        {"tap", tap_report},
        {"junit", junit_report},
        {"markdown", markdown_report},
    };
    return table;
}

} // namespace

std::vector<std::string> report_formats()
{
    std::vector<std::string> names;
    for (const auto& writer : writers())
        names.push_back(writer.first);
    return names;
}

std::string report(const std::string& format, const Results& results, const Catalogue& catalogue)
{
    return writers().at(format)(results, catalogue);
}

void store_results(const fs::path& directory, const Results& results, const Catalogue& catalogue)
{
    replace_file(directory / stored::results, json_report(results, catalogue));
    replace_file(directory / stored::junit, junit_report(results, catalogue));
}

} // namespace mpitcheck
