#include "harness/judge/signs.hpp"

#include "harness/judge/ending.hpp"
#include "harness/model/files.hpp"
#include "harness/model/rule.hpp"
#include "harness/model/text.hpp"
#include "harness/model/transport.hpp"

#include <algorithm>

#include <boost/algorithm/string.hpp>

namespace mpitcheck {
namespace {

constexpr std::size_t most_components = 3;

std::vector<std::string> library_frames(const Finding& finding)
{
    std::vector<std::string> frames;
    if (finding.kind != Kind::crash)
        return frames;
    for (const std::string& address : finding.addresses) {
        // The frames of mpitcheck have been folded into one without an address.
        if (address.empty())
            break;
        if (!fs::path(address).filename().string().starts_with("libc.so"))
            frames.push_back(address);
    }
    return frames;
}

/// The value of a variable, or what a workload left in the library's counters.
bool comes_from_a_component(const Finding& finding)
{
    const bool is_a_value = finding.call.empty() || glob_match("MPI_T_?var_read*", finding.call);
    return finding.kind == Kind::wrong && !finding.is_return_code() && is_a_value &&
           finding.subject.find_first_of("_ ") != std::string::npos;
}

std::string plain_name(const std::string& subject)
{
    const std::string name = boost::to_lower_copy(entity_name_in(subject));
    return name.starts_with("mpi_") ? name.substr(4) : name;
}

using Names = std::map<CauseKey, std::set<std::string>>;

Names names_with_wrong_values(const Run& run)
{
    Names names;
    for (const CaseResult& result : run.cases)
        for (const Finding& finding : result.findings)
            if (comes_from_a_component(finding))
                names[cause_of(finding)].insert(plain_name(finding.subject));
    return names;
}

/// A name that ends with another, as MPI_Iscan does with MPI_Scan, belongs with that one. So do the forms of a
/// collective that end in v or w.
std::string component_of(const Finding& finding, const Names& names)
{
    if (!comes_from_a_component(finding))
        return "";
    const std::set<std::string>& others = names.at(cause_of(finding));
    const std::string name = plain_name(finding.subject);
    std::size_t start = name.size();
    while (start > 0 && !others.contains(name.substr(start)))
        --start;
    const std::vector<std::string> words = words_in(name.substr(start));
    if (words.empty())
        return "";
    const bool is_a_function = finding.subject.starts_with("MPI_");
    return is_a_function ? boost::trim_right_copy_if(words.front(), boost::is_any_of("vw")) : words.front();
}

bool is_under_ucx_or_ofi(const CaseResult& result)
{
    return glob_match_any({"ucx", "ofi"}, chosen_transport(result.env));
}

/// Each with its case.
using Sightings = std::set<std::pair<std::string, FindingKey>>;

Sightings sightings_without_ucx_or_ofi(const Run& run)
{
    Sightings sightings;
    for (const CaseResult& result : run.cases)
        if (!is_under_ucx_or_ofi(result))
            for (const Finding& finding : result.findings)
                sightings.emplace(result.id, key_of(finding));
    return sightings;
}

std::string own_transport(const CaseResult& result, const Finding& finding, const Sightings& elsewhere)
{
    const bool is_an_account = finding.kind == Kind::wrong && finding.call.empty();
    return is_an_account && is_under_ucx_or_ofi(result) && !elsewhere.contains({result.id, key_of(finding)})
               ? chosen_transport(result.env)
               : "";
}

} // namespace

std::string last_words(const Finding& finding)
{
    const std::string words = boost::erase_first_copy(finding.detail, printed_by_launch);
    return words.substr(0, words.find(':'));
}

std::vector<Sign> signs_of(Run& run)
{
    // Cases that cite no rule have nothing to do with each other, so the key of such a finding has its case.
    using Key = std::tuple<CauseKey, std::string, std::vector<std::string>, std::string, std::string>;
    std::map<Key, std::size_t> positions;
    std::vector<Sign> signs;
    const Names names = names_with_wrong_values(run);
    const Sightings elsewhere = sightings_without_ucx_or_ofi(run);
    for (CaseResult& result : run.cases) {
        Names components;
        for (const Finding& finding : result.findings)
            components[cause_of(finding)].insert(component_of(finding, names));
        for (Finding& finding : result.findings) {
            if (finding.level == Level::robustness)
                continue;
            const bool is_widespread = components[cause_of(finding)].size() > most_components;
            const Sign fresh{.frames = library_frames(finding),
                             .component = is_widespread ? "" : component_of(finding, names),
                             .transport = own_transport(result, finding, elsewhere)};
            const Key key{cause_of(finding), finding.rule == default_rule ? result.id : "", fresh.frames,
                          fresh.component, fresh.transport};
            const auto [position, is_new] = positions.emplace(key, signs.size());
            Sign& sign = is_new ? signs.emplace_back(fresh) : signs[position->second];
            sign.findings.push_back(&finding);
            sign.cases.insert(result.id);
            // The second pvar of a name, "NAME (2)", stays a subject of its own.
            if (!finding.subject.empty())
                sign.subjects.insert(finding.subject.ends_with(')') ? finding.subject
                                                                    : entity_name_in(finding.subject));
        }
    }
    return signs;
}

} // namespace mpitcheck
