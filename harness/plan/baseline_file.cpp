#include "harness/plan/baseline_file.hpp"

#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/text.hpp"
#include "harness/model/vendors.hpp"
#include "harness/model/version.hpp"
#include "harness/plan/toml_table.hpp"

#include <algorithm>
#include <sstream>

namespace mpitcheck {
namespace {

constexpr const char* standard_abi = "standard ABI";
constexpr const char* native_abi = "native ABI";

std::string quoted(const std::string& value)
{
    std::ostringstream text;
    text << toml::toml_formatter(toml::value(value), toml::format_flags::allow_unicode_strings);
    return text.str();
}

/// Nothing for an empty string, and a list for several.
std::string assignment(const char* key, std::vector<std::string> values)
{
    if (values.front().empty())
        return "";
    std::ranges::transform(values, values.begin(), [](const std::string& value) { return quoted(value); });
    return fmt::format("{} = {}\n", key, values.size() == 1 ? values.front() : "[" + join(values, ", ") + "]");
}

/// The entries that one table with lists stands for.
struct Table {
    KnownFinding entry;
    std::map<std::string, std::vector<std::string>> lists; ///< by their keys

    /// All that it says, apart from one list.
    auto without(const std::string& key) const
    {
        auto others = lists;
        others.erase(key);
        return std::tuple(others, entry.case_pattern, entry.call, entry.reason, entry.flaky, entry.datatype,
                          entry.cause, entry.needs);
    }
};

/// Joins neighbours that differ only in the list of that key.
std::vector<Table> join_tables(const std::vector<Table>& tables, const std::string& key)
{
    // An empty pattern matches anything, and has no place in a list.
    const auto is_listable = [&](const Table& table) { return !table.lists.at(key).front().empty(); };
    std::vector<Table> fewer;
    for (const Table& table : tables) {
        if (!fewer.empty() && fewer.back().without(key) == table.without(key) && is_listable(fewer.back()) &&
            is_listable(table))
            std::ranges::copy(table.lists.at(key), std::back_inserter(fewer.back().lists[key]));
        else
            fewer.push_back(table);
    }
    return fewer;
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
    const TomlTable top(document, file, {"family", "versions", "known"});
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
    for (const TomlTable& table : top.tables(
             "known", {"rule", "actual", "case", "subject", "datatype", "call", "reason", "cause", "needs", "flaky"})) {
        if (const std::string needs = table.text("needs");
            table.has("needs") && !glob_match_any({"cvar ?*", "pvar ?*", "event ?*", standard_abi, native_abi}, needs))
            table.refuse("needs", fmt::format(R"('needs' is "cvar NAME", "pvar NAME" or "event NAME", with a pattern )"
                                              R"(for the name, or "{}" or "{}", not '{}')",
                                              standard_abi, native_abi, needs));
        const std::vector<std::string> rules = table.required_texts("rule");
        const std::vector<std::string> actuals = table.required_texts("actual");
        const std::vector<std::string> subjects =
            table.is_list("subject") ? table.required_texts("subject") : std::vector{table.text("subject")};
        for (const std::string& rule : rules)
            for (const std::string& subject : subjects)
                for (const std::string& actual : actuals)
                    baseline.known.push_back({table.where("rule"), rule, actual, table.text("case"), subject,
                                              table.text("call"), table.text("reason"), table.flag("flaky"),
                                              table.text("datatype"), table.text("cause"), table.text("needs")});
    }
    return baseline;
}

Baseline load_baseline(const fs::path& file)
{
    return parse_baseline(read_file(file, max_toml_mebibytes * mebibyte), file.string());
}

std::string format_baseline(const Baseline& baseline)
{
    std::vector<Table> tables;
    tables.reserve(baseline.known.size());
    for (const KnownFinding& entry : baseline.known)
        tables.push_back({entry, {{"actual", {entry.actual}}, {"subject", {entry.subject}}, {"rule", {entry.rule}}}});
    for (const char* key : {"actual", "subject", "rule"})
        tables = join_tables(tables, key);

    std::string text = assignment("family", {baseline.family}) + assignment("versions", {baseline.versions});
    for (const auto& [entry, lists] : tables) {
        text += "\n[[known]]\n" + assignment("rule", lists.at("rule")) + assignment("actual", lists.at("actual")) +
                assignment("call", {entry.call}) + assignment("case", {entry.case_pattern}) +
                assignment("subject", lists.at("subject")) + assignment("datatype", {entry.datatype}) +
                assignment("needs", {entry.needs}) + assignment("cause", {entry.cause}) +
                assignment("reason", {entry.reason}) + (entry.flaky ? "flaky = true\n" : "");
    }
    return text;
}

Baseline for_abi(Baseline baseline, bool standard)
{
    std::erase_if(baseline.known,
                  [&](const KnownFinding& entry) { return entry.needs == (standard ? native_abi : standard_abi); });
    for (KnownFinding& entry : baseline.known)
        if (entry.needs == standard_abi || entry.needs == native_abi)
            entry.needs.clear();
    return baseline;
}

void BaselineChoice::note_in(RunOptions& options) const
{
    options.baseline = named.empty() ? "" : fs::absolute(named).string();
    options.no_baseline = none;
    for (const std::string& file : added)
        options.added_baselines.push_back(fs::absolute(file).string());
}

Baselines::Baselines(const BaselineChoice& choice, const fs::path& suites)
{
    if (!choice.named.empty())
        own_.push_back(load_baseline(choice.named));
    else if (!choice.none)
        std::ranges::transform(files_in(suites / "baselines", ".toml"), std::back_inserter(shipped_), load_baseline);
    std::ranges::transform(choice.added, std::back_inserter(own_), load_baseline);
}

Baseline Baselines::of(const Library& library) const
{
    Baseline merged;
    for (const std::vector<Baseline>* files : {&shipped_, &own_}) {
        for (const Baseline& baseline : *files) {
            if (!holds_for(baseline, library))
                continue;
            merged.file += (merged.file.empty() ? "" : ", ") + fs::path(baseline.file).filename().string();
            merged.family = baseline.family;
            merged.versions = baseline.versions;
            merged.known.insert(merged.known.end(), baseline.known.begin(), baseline.known.end());
        }
    }
    return merged;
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
    for (const Baseline& baseline : own_)
        for (const KnownFinding& entry : baseline.known)
            if (std::ranges::find(ids, entry.rule) == ids.end())
                throw UsageError(
                    fmt::format("{}: unknown rule '{}'{}", entry.where, entry.rule, suggestion(entry.rule, ids)));
}

Baselines Baselines::only_for(const Library& library) const
{
    Baselines fewer = *this;
    std::erase_if(fewer.own_, [&](const Baseline& baseline) { return !holds_for(baseline, library); });
    return fewer;
}

} // namespace mpitcheck
