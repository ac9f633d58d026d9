#include "harness/model/case.hpp"

#include "harness/model/rule.hpp"
#include "harness/model/text.hpp"
#include "harness/model/vendors.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

/// The first word that starts with a digit, after `marker`.
std::string version_after(const std::string& text, std::size_t marker)
{
    const std::size_t first = text.find_first_of("0123456789", marker);
    if (first == std::string::npos)
        return "0";
    return printable(text.substr(first, text.find_first_of(" ,\t\r\n()", first) - first));
}

} // namespace

Library identify_library(const std::string& description)
{
    Library library{.family = "other", .version = version_after(description, 0)};
    std::vector<std::string> lines = split(description, '\n');
    for (std::string& line : lines) {
        std::ranges::replace(line, '\t', ' ');
        line = printable(trim(line));
    }
    std::erase(lines, "");
    library.description = join(lines, "; ");
    library.fixture = description.starts_with("mpitcheck reference provider");
    if (library.fixture)
        return library;
    const auto* const vendor = std::ranges::find_if(
        vendors, [&](const Vendor& it) { return description.find(it.marker) != std::string::npos; });
    const std::size_t after_marker = description.find(vendor->marker) + vendor->marker.size();
    library.family = vendor->family;
    library.version = version_after(description, after_marker);
    // As in Intel's "2019 Update 4".
    if (const std::size_t update = description.find(library.version + " Update ", after_marker);
        update != std::string::npos)
        library.version += '.' + version_after(description, update + library.version.size());
    return library;
}

bool CaseInfo::cites(const std::string& rule) const
{
    return rule == default_rule || std::ranges::find(rules, rule) != rules.end();
}

std::string lifecycle_case(Lifecycle lifecycle)
{
    return "harness/lifecycle/" + name_of(lifecycle);
}

bool is_lifecycle_case(const std::string& id)
{
    return std::ranges::any_of(names_of(Lifecycle{}),
                               [&](const char* name) { return id == lifecycle_case(*named<Lifecycle>(name)); });
}

bool starts_mpi(std::string_view call)
{
    if (call.starts_with("PMPI_"))
        call.remove_prefix(1);
    return call == "MPI_Init" || call == "MPI_Init_thread" || call == "MPI_Session_init";
}

std::vector<OwnRule> own_rules_of(const std::vector<CaseInfo>& cases)
{
    std::vector<OwnRule> rules;
    for (const CaseInfo& info : cases)
        for (const OwnRule& rule : info.own_rules)
            if (std::ranges::find(rules, rule) == rules.end())
                rules.push_back(rule);
    return rules;
}

const CaseInfo* find_case(const std::vector<CaseInfo>& cases, const std::string& id)
{
    const auto found = std::ranges::find(cases, id, &CaseInfo::id);
    return found == cases.end() ? nullptr : &*found;
}

} // namespace mpitcheck
