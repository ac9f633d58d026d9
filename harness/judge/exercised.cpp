#include "harness/judge/exercised.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"
#include "harness/model/transport.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

/// The result that shows whether the entry holds; none if its case was not launched, died or could not be judged.
const CaseResult* witness_of(const Exercised& entry, const Run& run)
{
    const auto found = std::ranges::find_if(run.cases, [&](const CaseResult& it) {
        return it.id == entry.case_id && it.np == entry.np && chosen_transport(it.env) == entry.transport &&
               !it.unplanned && !it.launch.empty() && (it.status == Status::skip || ran_through(it));
    });
    return found == run.cases.end() ? nullptr : &*found;
}

} // namespace

std::set<std::string> checked_rules(const CaseResult& result)
{
    std::set<std::string> rules;
    for (const auto& [rule, checks] : result.exercised)
        if (checks > 0)
            rules.insert(rule);
    for (const Finding& finding : result.findings)
        rules.insert(finding.rule);
    return rules;
}

std::set<std::string> surely_checked_rules(const CaseResult& result, const Baseline& baseline)
{
    std::set<std::string> rules;
    for (const auto& [rule, checks] : result.exercised) {
        const auto is_flaky = [&baseline, id = rule](const std::string& subject) {
            return std::ranges::any_of(baseline.known, [&](const KnownFinding& entry) {
                return entry.flaky && entry.rule == id && !entry.subject.empty() && glob_match(entry.subject, subject);
            });
        };
        const auto named = result.checks_on_subjects.find(rule);
        const bool by_chance = named != result.checks_on_subjects.end() && named->second == checks &&
                               std::ranges::all_of(result.subjects.at(rule), is_flaky);
        if (checks > 0 && !by_chance)
            rules.insert(rule);
    }
    return rules;
}

bool ran_through(const CaseResult& result)
{
    return result.status == Status::pass || result.status == Status::warn || result.status == Status::fail;
}

std::vector<Exercised> lost_rules(const Run& run, const Baseline& baseline)
{
    std::map<std::string, std::set<std::string>> checked; // by transport
    for (const CaseResult& result : run.cases)
        checked[chosen_transport(result.env)].merge(checked_rules(result));
    std::vector<Exercised> lost;
    for (const Exercised& entry : baseline.exercised)
        if (!checked[entry.transport].contains(entry.rule) && run.options.subjects.empty() && witness_of(entry, run))
            lost.push_back(entry);
    return lost;
}

void note_as_unmet(Run& run, const std::vector<Exercised>& lost)
{
    std::map<std::pair<std::string, const CaseResult*>, std::vector<std::string>> tables;
    for (const Exercised& entry : lost)
        tables[{entry.where, witness_of(entry, run)}].push_back(entry.rule);
    for (const auto& [table, rules] : tables) {
        const auto& [where, witness] = table;
        const std::string cause = witness->status == Status::skip ? witness->reason : join(witness->notes, "; ");
        const std::string transport = chosen_transport(witness->env);
        const std::string text = fmt::format("no case checks {} any more{}", join(rules, ", "),
                                             transport.empty() ? "" : " under the transport " + transport);
        run.unmet.push_back(
            {where, witness->id, cause.empty() ? text : fmt::format("{}: {}", text, cause), "lost coverage"});
    }
}

} // namespace mpitcheck
