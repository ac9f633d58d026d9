#include "harness/plan/baseline_file.hpp"

#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/text.hpp"
#include "harness/model/transport.hpp"
#include "harness/model/vendors.hpp"
#include "harness/model/version.hpp"
#include "harness/plan/toml_table.hpp"

#include <algorithm>
#include <utility>

namespace mpitcheck {
namespace {

constexpr const char* standard_abi = "standard ABI";
constexpr const char* native_abi = "native ABI";

/// One, which may be empty, or a list.
std::vector<std::string> patterns_in(const TomlTable& table, const char* key)
{
    return table.is_list(key) ? table.required_texts(key) : std::vector{table.text(key)};
}

std::string needs_in(const TomlTable& table)
{
    std::string needs = table.text("needs");
    if (table.has("needs") && !glob_match_any({"cvar ?*", "pvar ?*", "event ?*", standard_abi, native_abi}, needs))
        table.refuse("needs", fmt::format(R"('needs' is "cvar NAME", "pvar NAME" or "event NAME", with a pattern )"
                                          R"(for the name, or "{}" or "{}", not '{}')",
                                          standard_abi, native_abi, needs));
    return needs;
}

/// One, which is empty without the key, or a list.
std::vector<std::string> transports_in(const TomlTable& table)
{
    std::vector<std::string> names = patterns_in(table, "transport");
    for (const std::string& name : names)
        if (table.has("transport"))
            check_transport_name(name, table.where("transport"));
    return names;
}

/// One entry for each combination of the items in the table's lists.
std::vector<KnownFinding> known_in(const TomlTable& table)
{
    std::vector<KnownFinding> entries{{.where = table.where("rule"),
                                       .reason = table.text("reason"),
                                       .flaky = table.flag("flaky"),
                                       .datatype = table.text("datatype"),
                                       .cause = table.text("cause"),
                                       .needs = needs_in(table),
                                       .output = table.text("output"),
                                       .state = table.text("state"),
                                       .share = table.integer("share", 1).value_or(100),
                                       .upstream = table.text("upstream"),
                                       .fixed_in = table.text("fixed_in")}};
    if (entries.front().share > 100)
        table.refuse("share", "'share' is a percentage, from 1 to 100");
    const auto multiply = [&](std::string KnownFinding::*field, const std::vector<std::string>& items) {
        for (KnownFinding& entry : std::exchange(entries, {})) {
            for (const std::string& item : items) {
                entry.*field = item;
                entries.push_back(entry);
            }
        }
    };
    multiply(&KnownFinding::transport, transports_in(table));
    multiply(&KnownFinding::call, patterns_in(table, "call"));
    multiply(&KnownFinding::rule, table.required_texts("rule"));
    multiply(&KnownFinding::case_pattern, patterns_in(table, "case"));
    multiply(&KnownFinding::subject, patterns_in(table, "subject"));
    multiply(&KnownFinding::actual, table.required_texts("actual"));
    return entries;
}

/// "4.1" of ">=4.1, <5.1", as the shipped files write their versions.
std::string first_version_in(const std::string& versions)
{
    const std::string bound = versions.substr(0, versions.find(','));
    return bound.substr(std::min(bound.find_first_of("0123456789"), bound.size()));
}

bool holds_for(const Baseline& baseline, const Library& library)
{
    // Baselines may date from when these were of the family `other`, and Intel's updates were not told apart.
    const bool was_other = library.family == "cray" || library.family == "fujitsu";
    const bool is_update = library.description.find(" Update ") != std::string::npos;
    return (baseline.family == library.family || (was_other && baseline.family == "other")) &&
           (in_range(library.version, baseline.versions) ||
            (is_update && baseline.versions == series_of(library.version.substr(0, library.version.find('.')))));
}

} // namespace

Baseline parse_baseline(std::string_view text, const std::string& file)
{
    const toml::table document = parse_toml(text, file);
    const TomlTable top(document, file, {"family", "versions", "known", "exercised", "avoid"});
    Baseline baseline{file, top.required_text("family"), top.text("versions")};
    std::vector<std::string> families(vendors.size());
    std::ranges::transform(vendors, families.begin(), &Vendor::family);
    if (std::ranges::find(families, baseline.family) == families.end())
        top.refuse("family",
                   fmt::format("unknown family '{}'{}", baseline.family, suggestion(baseline.family, families)));
    try {
        in_range("0", baseline.versions);
    } catch (const UsageError& error) {
        top.refuse("versions", error.what());
    }
    for (const TomlTable& table :
         top.tables("known", {"rule", "actual", "case", "subject", "share", "datatype", "call", "output", "state",
                              "reason", "cause", "needs", "flaky", "upstream", "fixed_in", "transport"}))
        std::ranges::move(known_in(table), std::back_inserter(baseline.known));
    for (const TomlTable& table : top.tables("avoid", {"rule", "call", "subject", "datatype", "needs", "reason"}))
        baseline.avoided.push_back({table.where("rule"), table.required_text("rule"), table.text("call"),
                                    table.text("subject"), table.text("datatype"), needs_in(table),
                                    table.text("reason")});
    for (const TomlTable& table : top.tables("exercised", {"rule", "case", "np", "transport"}))
        for (const std::string& transport : transports_in(table))
            for (const std::string& rule : table.required_texts("rule"))
                baseline.exercised.push_back({table.where("rule"), rule, table.required_text("case"),
                                              table.integer("np", 1).value_or(1), transport});
    return baseline;
}

Baseline load_baseline(const fs::path& file)
{
    return parse_baseline(read_file(file, max_toml_mebibytes * mebibyte), file.string());
}

Baseline for_abi(Baseline baseline, bool standard)
{
    const auto settle = [&](auto& entries) {
        std::erase_if(entries, [&](const auto& it) { return it.needs == (standard ? native_abi : standard_abi); });
        for (auto& entry : entries)
            if (entry.needs == standard_abi || entry.needs == native_abi)
                entry.needs.clear();
    };
    settle(baseline.known);
    settle(baseline.avoided);
    return baseline;
}

void BaselineChoice::note_in(RunOptions& options) const
{
    options.baseline = named.empty() ? "" : fs::absolute(named).string();
    options.no_baseline = none;
    for (const std::string& file : added)
        options.added_baselines.push_back(fs::absolute(file).string());
}

Baselines::Baselines(const BaselineChoice& choice, const fs::path& suites) : accepts_shipped_(!choice.none)
{
    if (!choice.named.empty())
        own_.push_back(load_baseline(choice.named));
    else
        std::ranges::transform(files_in(suites / "baselines", ".toml"), std::back_inserter(shipped_), load_baseline);
    std::ranges::transform(choice.added, std::back_inserter(own_), load_baseline);
}

Baseline Baselines::of(const Library& library) const
{
    Baseline merged;
    for (const std::vector<Baseline>* files : {&shipped_, &own_}) {
        for (const Baseline& baseline : *files) {
            if (!holds_for(baseline, library) || (files == &shipped_ && !accepts_shipped_))
                continue;
            merged.file += (merged.file.empty() ? "" : ", ") + fs::path(baseline.file).filename().string();
            merged.family = baseline.family;
            merged.versions = baseline.versions;
            merged.known.insert(merged.known.end(), baseline.known.begin(), baseline.known.end());
            merged.exercised.insert(merged.exercised.end(), baseline.exercised.begin(), baseline.exercised.end());
            merged.avoided.insert(merged.avoided.end(), baseline.avoided.begin(), baseline.avoided.end());
        }
    }
    return merged;
}

Baseline Baselines::flaky_for(const Library& library) const
{
    const auto is_for_it = [&](const Baseline& it) { return holds_for(it, library); };
    const bool is_covered = std::ranges::any_of(shipped_, is_for_it);
    Baseline flaky;
    for (const std::vector<Baseline>* files : {&shipped_, &own_})
        for (const Baseline& baseline : *files)
            if (is_for_it(baseline) || (files == &shipped_ && !is_covered && baseline.family == library.family))
                flaky.known.insert(flaky.known.end(), baseline.known.begin(), baseline.known.end());
    std::erase_if(flaky.known, [](const KnownFinding& entry) { return !entry.flaky; });
    return flaky;
}

std::vector<Baseline> Baselines::neighbours_of(const Library& library) const
{
    std::string older, newer;
    for (const Baseline& baseline : shipped_) {
        if (holds_for(baseline, library))
            return {};
        if (baseline.family != library.family)
            continue;
        const std::string first = first_version_in(baseline.versions);
        const bool is_older = std::is_lt(compare_versions(first, library.version));
        std::string& nearest = is_older ? older : newer;
        if (nearest.empty() || std::is_gt(compare_versions(first, nearest)) == is_older)
            nearest = first;
    }
    std::vector<Baseline> neighbours;
    for (const std::string& version : {older, newer}) {
        if (version.empty())
            continue;
        Baseline& neighbour = neighbours.emplace_back(Baseline{.family = library.family, .versions = version});
        for (const Baseline& baseline : shipped_)
            if (holds_for(baseline, {.family = library.family, .version = version}))
                std::ranges::copy(baseline.known, std::back_inserter(neighbour.known));
    }
    return neighbours;
}

void Baselines::require_use(const std::vector<Library>& libraries) const
{
    std::vector<std::string> names;
    names.reserve(libraries.size());
    for (const Library& library : libraries)
        names.push_back(library.family + " " + library.version);
    for (const Baseline& baseline : own_) {
        // A library without a family could not be asked, which is reported as such.
        const auto may_use = [&](const Library& it) { return it.family.empty() || holds_for(baseline, it); };
        if (std::ranges::none_of(libraries, may_use))
            throw UsageError(fmt::format("{}: the baseline is for {} {}, not for {}", baseline.file, baseline.family,
                                         baseline.versions, join(names, " or ")));
    }
}

void Baselines::check_rule_ids(const Catalogue& catalogue, const std::vector<std::string>& other_rules) const
{
    std::vector<std::string> ids = other_rules;
    for (const Rule& rule : catalogue.rules())
        ids.push_back(rule.id);
    const auto check = [&](const auto& entry) {
        if (std::ranges::find(ids, entry.rule) == ids.end())
            throw UsageError(
                fmt::format("{}: unknown rule '{}'{}", entry.where, entry.rule, suggestion(entry.rule, ids)));
    };
    for (const Baseline& baseline : own_) {
        std::ranges::for_each(baseline.known, check);
        std::ranges::for_each(baseline.exercised, check);
        std::ranges::for_each(baseline.avoided, check);
    }
}

void Baselines::check_case_ids(const std::vector<CaseInfo>& cases) const
{
    std::vector<std::string> ids(cases.size());
    std::ranges::transform(cases, ids.begin(), &CaseInfo::id);
    for (const Baseline& baseline : own_) {
        for (const Exercised& entry : baseline.exercised) {
            const std::string plugin = entry.case_id.substr(0, entry.case_id.find('/'));
            const auto is_of_plugin = [&](const std::string& id) { return id.starts_with(plugin + '/'); };
            if (std::ranges::count(ids, entry.case_id) == 0 && std::ranges::any_of(ids, is_of_plugin))
                throw UsageError(
                    fmt::format("{}: unknown case '{}'{}", entry.where, entry.case_id, suggestion(entry.case_id, ids)));
        }
    }
}

Baselines Baselines::only_for(const Library& library) const
{
    Baselines fewer = *this;
    std::erase_if(fewer.own_, [&](const Baseline& baseline) { return !holds_for(baseline, library); });
    return fewer;
}

} // namespace mpitcheck
