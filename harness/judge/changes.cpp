#include "harness/judge/changes.hpp"

#include "harness/judge/known.hpp"
#include "harness/model/format.hpp"
#include "harness/model/rule.hpp"
#include "harness/model/text.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

using Names = std::set<std::string>;

/// The findings of one case under one rule and call.
struct Fault {
    Names outcomes, subjects;
    Names flaky_subjects; ///< the baseline may call the fault flaky on some only
    bool failing = false, fatal = false, flaky = true;
};

/// One case with one set of settings, over all its repeats.
struct Summary {
    bool judged = false;
    bool unplanned = false; ///< such a case is in the results only while it has a finding
    std::string reason;
    Names rules;
    std::map<CallSite, Fault> faults;     ///< each over all its subjects
    std::map<std::string, Names> classes; ///< by call

    bool has_flaky_fault() const
    {
        return std::ranges::any_of(faults, [](const auto& fault) { return fault.second.flaky; });
    }
};

std::string listed(const Names& names)
{
    constexpr std::size_t most = 4;
    std::vector<std::string> shown(names.begin(), names.end());
    shown.resize(std::min(shown.size(), most));
    return join(shown, ", ") + (names.size() > most ? fmt::format(" and {} more", names.size() - most) : "");
}

std::string label_of(const CaseResult& result)
{
    std::string key = result.np > 1 ? fmt::format("{} np={}", result.id, result.np) : result.id;
    // The environment is left out: to compare two settings of a library is one use of a diff.
    for (const auto& [name, value] : result.params)
        key += fmt::format(" {}={}", name, value);
    return key;
}

std::map<std::string, Summary> summaries_of(const Run& run, const Baseline& baseline)
{
    const Baseline of_build = for_build(baseline, run.offers);
    std::map<std::string, Summary> summaries;
    for (const CaseResult& result : run.cases) {
        Summary& summary = summaries[label_of(result)];
        if (result.status == Status::skip || result.status == Status::error) {
            summary.reason = fmt::format("{}: {}", name_of(result.status), result.reason);
            continue;
        }
        summary.judged = true;
        summary.unplanned = result.unplanned;
        for (const auto& [rule, checks] : result.exercised)
            if (checks > 0)
                summary.rules.insert(rule);
        for (const CallTally& tally : result.calls)
            summary.classes[tally.call].insert(tally.error_class);
        for (const Finding& finding : result.findings) {
            const KnownFinding* entry = known_entry(of_build, result.id, finding);
            Fault& fault = summary.faults[{finding.rule, finding.call}];
            summary.rules.insert(finding.rule);
            fault.outcomes.insert(finding.actual);
            fault.subjects.insert(finding.subject);
            if (entry && entry->flaky && !entry->subject.empty())
                fault.flaky_subjects.insert(finding.subject);
            fault.failing = fault.failing || finding.failing();
            fault.fatal = fault.fatal || finding.kind != Kind::wrong;
            fault.flaky = fault.flaky && entry && entry->flaky;
        }
    }
    return summaries;
}

/// `before` may be from a release that filed a fault under another rule than `after` does. That is no change.
Run with_rule_ids_of(const Run& after, Run before)
{
    std::map<CallSite, std::string> refiled;
    for (const CaseResult& result : after.cases)
        for (const Finding& finding : result.findings)
            if (const std::string released = released_rule_id(finding.rule); released != finding.rule)
                refiled[{released, finding.call, finding.subject}] = finding.rule;
    for (CaseResult& result : before.cases)
        for (Finding& finding : result.findings)
            if (const auto found = refiled.find(site_of(finding));
                found != refiled.end() && std::ranges::count(result.rules, found->second) == 0)
                finding.rule = found->second;
    return before;
}

std::string describe(const CallSite& place, const Fault& fault)
{
    return fmt::format("{}: {}{}{}", place.rule, place.call, place.call.empty() ? "" : ": ", listed(fault.outcomes));
}

void compare_faults(const std::string& key, const Summary& before, const Summary& after, bool same_family,
                    std::set<Difference>& found)
{
    for (const auto& [place, fault] : after.faults) {
        const Change worse = fault.flaky ? Change::flaky : fault.failing ? Change::regression : Change::warning;
        const auto earlier = before.faults.find(place);
        if (earlier == before.faults.end()) {
            // A case that ran to its end before and now dies has regressed, in whichever call that is.
            const bool checked = before.rules.contains(place.rule) || (fault.fatal && before.judged);
            found.insert(
                {checked || worse != Change::regression ? worse : Change::uncovered, key, describe(place, fault)});
            continue;
        }
        const Fault& old = earlier->second;
        Names spread;
        std::ranges::set_difference(fault.subjects, old.subjects, std::inserter(spread, spread.end()));
        const std::string change = fmt::format("{}; in OLD {}", describe(place, fault), listed(old.outcomes));
        if ((fault.failing && !old.failing) || (fault.fatal && !old.fatal))
            found.insert({worse, key, change});
        else if (same_family && !spread.empty()) // two vendors share no variables
            found.insert({std::ranges::includes(fault.flaky_subjects, spread) ? Change::flaky : worse, key,
                          fmt::format("{}; now also on {}", describe(place, fault), listed(spread))});
        else if (fault.outcomes != old.outcomes)
            found.insert({fault.flaky ? Change::flaky : Change::changed, key, change});
    }
    for (const auto& [place, fault] : before.faults)
        if (!after.faults.contains(place) && (after.rules.contains(place.rule) || fault.fatal))
            found.insert({fault.flaky ? Change::flaky : Change::fixed, key, describe(place, fault)});
}

void compare_classes(const std::string& key, const Summary& before, const Summary& after, std::set<Difference>& found)
{
    const bool flaky = before.has_flaky_fault() || after.has_flaky_fault();
    for (const auto& [call, classes] : after.classes)
        if (const auto old = before.classes.find(call); old != before.classes.end() && old->second != classes)
            found.insert({flaky ? Change::flaky : Change::error_class, key,
                          fmt::format("{} returns {}; in OLD {}", call, listed(classes), listed(old->second))});
}

/// The rules that the cases of both runs checked in the first, and no case does in the second.
void compare_rules(const std::map<std::string, Summary>& before, const std::map<std::string, Summary>& after,
                   std::set<Difference>& found)
{
    Names checked;
    for (const auto& summary : after)
        checked.insert(summary.second.rules.begin(), summary.second.rules.end());
    for (const auto& [key, old] : before) {
        const auto now = after.find(key);
        if (now == after.end() || !now->second.judged)
            continue;
        for (const std::string& rule : old.rules) {
            // Some rules are only ever met by dying under them.
            const bool died = std::ranges::any_of(
                old.faults, [&](const auto& fault) { return fault.first.rule == rule && fault.second.fatal; });
            if (!died && checked.insert(rule).second)
                found.insert({now->second.has_flaky_fault() || old.has_flaky_fault() ? Change::flaky : Change::lost,
                              key, "NEW does not check " + rule});
        }
    }
}

std::map<std::string, const Listed*> by_name(const Inventory& inventory)
{
    std::map<std::string, const Listed*> entries;
    for (const Listed& entry : inventory.entries) {
        // Performance variables of different classes may share a name.
        const auto namesake = [&](const Listed& other) { return other.name == entry.name && other.kind == entry.kind; };
        const bool shared = entry.kind == "pvar" && std::ranges::count_if(inventory.entries, namesake) > 1;
        entries[fmt::format("{} {}{}", entry.kind, entry.name, shared ? " " + entry.fact("class") : "")] = &entry;
    }
    return entries;
}

} // namespace

std::set<Difference> differences(const Run& before, const Run& after, const Baseline& baseline)
{
    std::set<Difference> found;
    auto old_cases = summaries_of(with_rule_ids_of(after, before), baseline);
    const auto new_cases = summaries_of(after, baseline);
    for (const auto& [key, old] : old_cases) {
        const auto now = new_cases.find(key);
        if (!old.judged || (now != new_cases.end() && now->second.judged))
            continue;
        if (now == new_cases.end() && old.unplanned)
            for (const auto& [place, fault] : old.faults)
                found.insert({fault.flaky ? Change::flaky : Change::fixed, key, describe(place, fault)});
        else
            found.insert({Change::lost, key, now == new_cases.end() ? "is not in NEW" : now->second.reason});
    }
    compare_rules(old_cases, new_cases, found);
    for (const auto& [key, now] : new_cases) {
        if (!now.judged)
            continue;
        Summary& old = old_cases[key];
        old.judged = old.judged || now.unplanned;
        if (!old.judged)
            found.insert({Change::gained, key, old.reason.empty() ? "is not in OLD" : "in OLD " + old.reason});
        compare_faults(key, old, now, before.mpi.family == after.mpi.family, found);
        compare_classes(key, old, now, found);
    }
    for (const Unmet& unmet : after.unmet)
        if (std::ranges::count(before.unmet, unmet.case_id, &Unmet::case_id) == 0)
            found.insert({Change::regression, unmet.case_id, "unmet: " + unmet.text});
    return found;
}

std::set<Difference> differences(const Inventory& before, const Inventory& after)
{
    std::set<Difference> found;
    const auto old_entries = by_name(before);
    const auto new_entries = by_name(after);
    for (const auto& entry : old_entries)
        if (!new_entries.contains(entry.first))
            found.insert({Change::removed, entry.first, ""});
    for (const auto& [key, now] : new_entries) {
        const auto old = old_entries.find(key);
        if (old == old_entries.end()) {
            found.insert({Change::added, key, ""});
            continue;
        }
        for (const std::string name : listed_facts) {
            const std::string was = old->second->fact(name);
            if (was == now->fact(name) || (now->kind == "pvar" && name.starts_with("value")))
                continue;
            const Change change = name != "problem"         ? Change::changed
                                  : was.empty()             ? Change::regression
                                  : now->fact(name).empty() ? Change::fixed
                                                            : Change::changed;
            found.insert({change, key, fmt::format("{} '{}'; in OLD '{}'", name, now->fact(name), was)});
        }
    }
    return found;
}

} // namespace mpitcheck
