#include "harness/judge/changes.hpp"

#include "harness/judge/exercised.hpp"
#include "harness/judge/known.hpp"
#include "harness/model/format.hpp"
#include "harness/model/rule.hpp"
#include "harness/model/text.hpp"
#include "harness/model/transport.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

using Names = std::set<std::string>;
using Findings = std::vector<const Finding*>;

/// The findings of one case under one rule and call.
struct Fault {
    Findings all;
    Findings sure; ///< those that are neither flaky nor unconfirmed
};

/// One case with one set of settings, over all its repeats.
struct Summary {
    std::string id, transport;
    bool judged = false;
    bool unplanned = false;     ///< such a case is in the results only while it has a finding
    bool cut_by_chance = false; ///< a flaky crash has ended it, so that it says nothing of what comes after that
    std::string reason;
    Names rules, sure_rules;
    std::map<CallSite, Fault> faults; ///< each over all its subjects
    Findings left_to_owners;
    std::map<std::string, Names> classes;         ///< by call
    std::map<std::string, std::int64_t> activity; ///< how many workloads move a pvar or raise an event type, by name

    bool has_flaky_fault() const
    {
        return std::ranges::any_of(faults, [](const auto& fault) { return fault.second.sure.empty(); });
    }
};

bool is_fatal(const Finding* finding)
{
    return finding->kind != Kind::wrong;
}

Names each(const Findings& findings, std::string Finding::*field)
{
    Names names;
    for (const Finding* finding : findings)
        if (!(finding->*field).empty())
            names.insert(finding->*field);
    return names;
}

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
    // The rest of the environment is left out: to compare two settings of a library is one use of a diff.
    if (const std::string transport = chosen_transport(result.env); !transport.empty())
        key += " transport=" + transport;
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
        summary.id = result.id;
        summary.transport = chosen_transport(result.env);
        for (const Finding& finding : result.set_aside)
            if (finding.disposition == Disposition::left_to_owner)
                summary.left_to_owners.push_back(&finding);
        if (result.status == Status::skip || result.status == Status::error) {
            summary.reason = fmt::format("{}: {}", name_of(result.status), result.reason);
            continue;
        }
        summary.judged = true;
        summary.unplanned = result.unplanned;
        summary.rules.merge(checked_rules(result));
        summary.sure_rules.merge(surely_checked_rules(result, of_build));
        for (const Value& value : result.values) {
            const auto* text = std::get_if<std::string>(&value.value);
            if (!text || (!value.name.ends_with(".moved_by") && !value.name.ends_with(".raised_by")))
                continue;
            // It begins with the number, or is "no workload".
            std::int64_t& most = summary.activity[value.name.substr(0, value.name.rfind('.'))];
            most = std::max(most, parse_integer(text->substr(0, text->find(' '))).value_or(0));
        }
        for (const CallTally& tally : result.calls)
            summary.classes[tally.call].insert(tally.error_class);
        for (const Finding& finding : result.findings) {
            const KnownFinding* entry = known_entry(of_build, result, finding);
            Fault& fault = summary.faults[{finding.rule, finding.call}];
            fault.all.push_back(&finding);
            if (!finding.unconfirmed() && !(entry && entry->flaky))
                fault.sure.push_back(&finding);
            else if (is_fatal(&finding) && result.exercised.empty() && finding.subject.empty())
                summary.cut_by_chance = true;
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

std::string describe(const CallSite& place, const Findings& findings)
{
    return fmt::format("{}: {}{}{}", place.rule, place.call, place.call.empty() ? "" : ": ",
                       listed(each(findings, &Finding::actual)));
}

/// Whether the library did the same wrong thing in both, on whichever subject, and no more gravely in `now`.
bool is_alike(const Finding& old, const Finding& now)
{
    // Which signal a crash brings can depend on the heap, and the numbers of nameless codes on the build.
    const bool both_nameless = old.actual.starts_with("code ") && now.actual.starts_with("code ");
    const bool same_outcome = old.kind == now.kind && (is_fatal(&now) || old.actual == now.actual || both_nameless);
    const bool same_output = old.output.empty() || (old.output == now.output && old.state == now.state);
    return same_outcome && same_output && ((fails(old.level) && !old.unconfirmed()) || !now.failing());
}

/// What is new in `now`; nothing if `old` has all of it. Two vendors share no variables, so `same_family` says whether
/// subjects count.
std::optional<Difference> news_in(const CallSite& place, const Findings& now, const Findings& old, bool same_family)
{
    Findings other, spread;
    for (const Finding* finding : now) {
        const auto has_outcome = [&](const Finding* it) { return is_alike(*it, *finding); };
        const auto has_subject = [&](const Finding* it) {
            return (it->general || (!finding->general && it->subject == finding->subject)) && has_outcome(it);
        };
        if (std::ranges::none_of(old, has_outcome))
            other.push_back(finding);
        else if (same_family && std::ranges::none_of(old, has_subject))
            spread.push_back(finding);
    }
    Findings news = other;
    news.insert(news.end(), spread.begin(), spread.end());
    if (news.empty())
        return std::nullopt;
    std::string what = describe(place, news);
    if (const Names outputs = each(other, &Finding::output); !outputs.empty())
        what += fmt::format(" ({})", listed(outputs));
    if (!other.empty() && !old.empty())
        what += "; in OLD " + listed(each(old, &Finding::actual));
    if (!spread.empty())
        what += "; now also on " + listed(each(spread, &Finding::subject));
    const bool failing = std::ranges::any_of(news, &Finding::failing);
    return Difference{.change = failing ? Change::regression : Change::warning, .what = what, .findings = news};
}

void compare_faults(const std::string& key, const Summary& before, const Summary& after, bool same_family,
                    std::set<Difference>& found)
{
    for (const auto& [place, fault] : after.faults) {
        const auto earlier = before.faults.find(place);
        Findings old = earlier == before.faults.end() ? Findings() : earlier->second.all;
        for (const Finding* finding : before.left_to_owners)
            if (finding->rule == place.rule && finding->call == place.call)
                old.push_back(finding);
        std::optional<Difference> news = news_in(place, fault.sure, old, same_family);
        const bool by_chance = !news || before.cut_by_chance;
        if (!news)
            news = news_in(place, fault.all, old, same_family);
        if (!news)
            continue;
        // A case that ran to its end before and now dies has regressed, in whichever call that is.
        const bool checked =
            before.rules.contains(place.rule) || (before.judged && std::ranges::any_of(fault.all, is_fatal));
        if (by_chance)
            news->change = Change::flaky;
        else if (news->change == Change::regression && !checked)
            news->change = Change::uncovered;
        news->where = key;
        news->case_id = after.id;
        found.insert(*news);
    }
    for (const auto& [place, fault] : before.faults)
        if (!after.faults.contains(place) &&
            (after.rules.contains(place.rule) || std::ranges::any_of(fault.all, is_fatal)))
            found.insert({fault.sure.empty() ? Change::flaky : Change::fixed, key, describe(place, fault.all)});
}

void compare_classes(const std::string& key, const Summary& before, const Summary& after, std::set<Difference>& found)
{
    const bool flaky = before.has_flaky_fault() || after.has_flaky_fault();
    for (const auto& [call, classes] : after.classes)
        if (const auto old = before.classes.find(call); old != before.classes.end() && old->second != classes)
            found.insert({flaky ? Change::flaky : Change::error_class, key,
                          fmt::format("{} returns {}; in OLD {}", call, listed(classes), listed(old->second))});
}

/// A counter that has died breaks no rule. What only a few workloads affect may depend on timing.
void compare_activity(const std::string& key, const Summary& before, const Summary& after, const Baseline& baseline,
                      std::set<Difference>& found)
{
    constexpr int several = 5;
    Names still;
    for (const auto& entry : after.activity) {
        const std::string& name = entry.first;
        const auto is_erratic = [&](const KnownFinding& it) { return it.flaky && glob_match(it.subject, name); };
        const auto old = before.activity.find(name);
        if (entry.second == 0 && old != before.activity.end() && old->second >= several &&
            std::ranges::none_of(baseline.known, is_erratic))
            still.insert(name);
    }
    if (!still.empty())
        found.insert({Change::lost, key, "no workload affects " + listed(still) + " any more", after.id});
}

/// The rules that the cases of both runs checked in the first, and no case does in the second.
void compare_rules(const std::map<std::string, Summary>& before, const std::map<std::string, Summary>& after,
                   std::set<Difference>& found)
{
    std::map<std::string, Names> checked; // by transport
    for (const auto& [key, summary] : after)
        checked[summary.transport].insert(summary.rules.begin(), summary.rules.end());
    for (const auto& [key, old] : before) {
        const auto now = after.find(key);
        if (now == after.end() || !now->second.judged)
            continue;
        for (const std::string& rule : old.sure_rules)
            if (checked[old.transport].insert(rule).second)
                found.insert({now->second.cut_by_chance ? Change::flaky : Change::lost, key,
                              "NEW does not check " + rule, old.id});
    }
}

void compare_offers(const Offers& before, const Offers& after, std::set<Difference>& found)
{
    if (!before || !after)
        return;
    const Names kept(after->begin(), after->end());
    std::map<std::string, Names> gone; // by kind
    const Names had(before->begin(), before->end());
    for (const std::string& offer : had) {
        const std::size_t space = offer.find(' ');
        const std::string name = offer.substr(space + 1);
        // A description, say, has gone with its variable.
        if (!kept.contains(offer) && (!had.contains(name) || kept.contains(name)))
            gone[offer.substr(0, space)].insert(name);
    }
    for (const auto& [kind, names] : gone)
        found.insert({Change::removed, counted(names.size(), kind), listed(names), names_case});
}

bool is_newly_unmet(const Unmet& unmet, const Run& before)
{
    return unmet.label == Unmet::expectation && std::ranges::none_of(before.unmet, [&](const Unmet& old) {
               return old.label == unmet.label && old.case_id == unmet.case_id;
           });
}

} // namespace

std::set<Difference> differences(const Run& before, const Run& after, const Baseline& baseline)
{
    std::set<Difference> found;
    const bool same_family = before.mpi.family == after.mpi.family;
    const Run refiled = with_rule_ids_of(after, before);
    auto old_cases = summaries_of(refiled, baseline);
    const auto new_cases = summaries_of(after, baseline);
    for (const auto& [key, old] : old_cases) {
        const auto now = new_cases.find(key);
        if (!old.judged || (now != new_cases.end() && now->second.judged))
            continue;
        const bool was_luck = old.sure_rules.empty() && std::ranges::all_of(old.faults, [](const auto& fault) {
                                  return fault.second.sure.empty();
                              });
        if (now == new_cases.end() && old.unplanned)
            for (const auto& [place, fault] : old.faults)
                found.insert({fault.sure.empty() ? Change::flaky : Change::fixed, key, describe(place, fault.all)});
        else if (now == new_cases.end())
            found.insert({Change::lost, key, "is not in NEW", old.id});
        else
            found.insert({was_luck ? Change::flaky : Change::lost, key, now->second.reason, old.id});
    }
    if (same_family)
        compare_offers(before.offers, after.offers, found);
    compare_rules(old_cases, new_cases, found);
    for (const auto& [key, now] : new_cases) {
        if (!now.judged)
            continue;
        Summary& old = old_cases[key];
        old.judged = old.judged || now.unplanned;
        if (!old.judged)
            found.insert({Change::gained, key, old.reason.empty() ? "is not in OLD" : "in OLD " + old.reason});
        compare_faults(key, old, now, same_family, found);
        compare_classes(key, old, now, found);
        compare_activity(key, old, now, baseline, found);
    }
    for (const Unmet& unmet : after.unmet)
        if (is_newly_unmet(unmet, before))
            found.insert({Change::regression, unmet.case_id, "unmet: " + unmet.text});
    return found;
}

void hold_against(Run& run, Run good, const std::string& path, const Baseline& baseline)
{
    std::set<CauseKey> good_causes;
    for (const CaseResult& result : good.cases)
        for (const Finding& finding : result.findings)
            good_causes.insert(cause_of(finding));
    Names judged, absent_plugins;
    for (const CaseResult& result : run.cases) {
        if (result.status != Status::error)
            judged.insert(label_of(result));
        if (result.status == Status::skip && result.id.ends_with('*'))
            absent_plugins.insert(result.id);
    }
    std::erase_if(good.cases, [&](const CaseResult& it) {
        return !judged.contains(label_of(it)) && !glob_match_any({absent_plugins.begin(), absent_plugins.end()}, it.id);
    });
    std::erase_if(run.unmet, [&](const Unmet& it) { return !is_newly_unmet(it, good); });
    std::set<const Finding*> worse;
    for (const Difference& it : differences(good, run, baseline)) {
        if (!it.is_worse())
            continue;
        worse.insert(it.findings.begin(), it.findings.end());
        // A failing finding and an expectation fail the run by themselves.
        if (it.change != Change::regression && it.change != Change::uncovered)
            run.unmet.push_back({path, it.case_id, it.change == Change::removed ? it.where + ": " + it.what : it.what,
                                 name_of(it.change)});
    }
    for (CaseResult& result : run.cases) {
        for (Finding& finding : result.findings) {
            const bool is_familiar = finding.known || !finding.unconfirmed() ||
                                     good_causes.contains(cause_of(finding)) || known_entry(baseline, result, finding);
            finding.known = is_familiar && !worse.contains(&finding);
            if (!finding.known)
                finding.reason = finding.cause = finding.upstream = finding.fixed_in = "";
        }
        result.known = !result.findings.empty() && std::ranges::all_of(result.findings, &Finding::known);
    }
    run.fixed.clear();
    run.options.against = path;
}

} // namespace mpitcheck
