#include "harness/plan/baseline_text.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <algorithm>
#include <map>
#include <sstream>

#include <toml++/toml.h>

namespace mpitcheck {
namespace {

std::string quoted(const std::string& value)
{
    std::ostringstream text;
    text << toml::toml_formatter(toml::value(value), toml::format_flags::allow_unicode_strings);
    return text.str();
}

/// Nothing for an empty string, and a list for several. A long list has a line for each.
std::string assignment(const char* key, std::vector<std::string> values)
{
    constexpr std::size_t widest = 120;
    if (values.front().empty())
        return "";
    std::ranges::transform(values, values.begin(), [](const std::string& value) { return quoted(value); });
    if (values.size() == 1)
        return fmt::format("{} = {}\n", key, values.front());
    const std::string line = fmt::format("{} = [{}]\n", key, join(values, ", "));
    return line.size() <= widest ? line : fmt::format("{} = [\n    {},\n]\n", key, join(values, ",\n    "));
}

/// The entries that one table with lists stands for.
struct Table {
    KnownFinding entry;
    std::map<std::string, std::vector<std::string>> lists; ///< by their keys

    /// Whether they say the same, apart from one list.
    bool is_like(const Table& other, const std::string& key) const
    {
        const auto rest = [](const KnownFinding& it) {
            return std::tie(it.share, it.reason, it.flaky, it.datatype, it.cause, it.needs, it.output, it.state,
                            it.upstream, it.fixed_in);
        };
        return rest(entry) == rest(other.entry) && std::ranges::all_of(lists, [&](const auto& list) {
                   return list.first == key || list.second == other.lists.at(list.first);
               });
    }
};

/// Joins neighbours that differ only in the list of that key.
std::vector<Table> join_tables(const std::vector<Table>& tables, const std::string& key)
{
    // An empty pattern matches anything, and has no place in a list.
    const auto is_listable = [&](const Table& table) { return !table.lists.at(key).front().empty(); };
    std::vector<Table> fewer;
    for (const Table& table : tables) {
        if (!fewer.empty() && fewer.back().is_like(table, key) && is_listable(fewer.back()) && is_listable(table))
            std::ranges::copy(table.lists.at(key), std::back_inserter(fewer.back().lists[key]));
        else
            fewer.push_back(table);
    }
    return fewer;
}

std::string format_tables(const std::vector<KnownFinding>& known)
{
    std::vector<Table> tables;
    tables.reserve(known.size());
    for (const KnownFinding& it : known)
        tables.push_back({it,
                          {{"actual", {it.actual}},
                           {"subject", {it.subject}},
                           {"case", {it.case_pattern}},
                           {"rule", {it.rule}},
                           {"call", {it.call}},
                           {"transport", {it.transport}}}});
    for (const char* key : {"actual", "subject", "case", "rule", "call", "transport"})
        tables = join_tables(tables, key);

    std::string text;
    for (const auto& [entry, lists] : tables) {
        text += "\n[[known]]\n" + assignment("rule", lists.at("rule")) + assignment("actual", lists.at("actual")) +
                assignment("call", lists.at("call")) + assignment("output", {entry.output}) +
                assignment("state", {entry.state}) + assignment("case", lists.at("case")) +
                assignment("subject", lists.at("subject")) + assignment("transport", lists.at("transport")) +
                (entry.share < 100 ? fmt::format("share = {}\n", entry.share) : "") +
                assignment("datatype", {entry.datatype}) + assignment("needs", {entry.needs}) +
                assignment("cause", {entry.cause}) + assignment("reason", {entry.reason}) +
                assignment("upstream", {entry.upstream}) + assignment("fixed_in", {entry.fixed_in}) +
                (entry.flaky ? "flaky = true\n" : "");
    }
    return text;
}

std::string format_tables(const std::vector<Exercised>& exercised)
{
    std::map<std::tuple<std::string, std::string, int>, std::vector<std::string>> rules;
    for (const Exercised& entry : exercised)
        rules[{entry.transport, entry.case_id, entry.np}].push_back(entry.rule);
    std::string text;
    for (const auto& [job, ids] : rules) {
        const auto& [transport, case_id, np] = job;
        text += "\n[[exercised]]\n" + assignment("rule", ids) + assignment("case", {case_id}) +
                (np == 1 ? "" : fmt::format("np = {}\n", np)) + assignment("transport", {transport});
    }
    return text;
}

std::string format_tables(const std::vector<Avoided>& avoided)
{
    std::string text;
    for (const Avoided& it : avoided)
        text += "\n[[avoid]]\n" + assignment("rule", {it.rule}) + assignment("call", {it.call}) +
                assignment("subject", {it.subject}) + assignment("datatype", {it.datatype}) +
                assignment("needs", {it.needs}) + assignment("reason", {it.reason});
    return text;
}

/// The lines of a file from the heading of one table to that of the next, or those ahead of the first table.
struct Section {
    std::string text, comments;
    Baseline kept;
    bool loses_an_entry = false;
};

/// By the number of their first line.
std::map<std::int64_t, Section> sections_of(const std::string& text)
{
    std::map<std::int64_t, Section> sections{{0, {}}};
    std::istringstream lines(text);
    std::int64_t number = 0;
    for (std::string line; ++number, std::getline(lines, line);) {
        const bool is_heading = glob_match_any(
            {R"(\[\[*known*\]\]*)", R"(\[\[*exercised*\]\]*)", R"(\[\[*avoid*\]\]*)"}, std::string(trim(line)));
        Section& section = is_heading ? sections[number] : sections.rbegin()->second;
        section.text += line + '\n';
        if (trim(line).starts_with('#'))
            section.comments += line + '\n';
    }
    return sections;
}

/// Files the `entries` of `earlier` under their sections, and returns those that only `updated` has.
template <class Entry>
std::vector<Entry> sort_into(std::map<std::int64_t, Section>& sections, std::vector<Entry> Baseline::*entries,
                             const Baseline& earlier, const Baseline& updated)
{
    std::vector<Entry> fresh = updated.*entries;
    for (const Entry& entry : earlier.*entries) {
        const std::int64_t line = parse_integer(entry.where.substr(entry.where.rfind(':') + 1)).value_or(0);
        Section& section = std::prev(sections.upper_bound(line))->second;
        if (const auto found = std::ranges::find(fresh, entry); found != fresh.end()) {
            (section.kept.*entries).push_back(entry);
            fresh.erase(found);
        } else {
            section.loses_an_entry = true;
        }
    }
    return fresh;
}

} // namespace

std::string format_baseline(const Baseline& baseline)
{
    return assignment("family", {baseline.family}) + assignment("versions", {baseline.versions}) +
           format_tables(baseline.known) + format_tables(baseline.avoided) + format_tables(baseline.exercised);
}

std::string update_baseline_text(const std::string& text, const Baseline& earlier, const Baseline& updated)
{
    std::map<std::int64_t, Section> sections = sections_of(text);
    const std::vector<KnownFinding> known = sort_into(sections, &Baseline::known, earlier, updated);
    const std::vector<Exercised> exercised = sort_into(sections, &Baseline::exercised, earlier, updated);
    const std::vector<Avoided> avoided = sort_into(sections, &Baseline::avoided, earlier, updated);
    // Tables that are written inline, ahead of every heading, cannot be added to.
    Section& head = sections.at(0);
    head.loses_an_entry =
        head.loses_an_entry || !head.kept.known.empty() || !head.kept.exercised.empty() || !head.kept.avoided.empty();
    head.kept.family = earlier.family;
    head.kept.versions = earlier.versions;
    std::string result;
    for (const auto& [line, section] : sections)
        result += section.loses_an_entry ? format_baseline(section.kept) + section.comments : section.text;
    return result + format_tables(known) + format_tables(avoided) + format_tables(exercised);
}

} // namespace mpitcheck
