#include "harness/judge/draft.hpp"

#include "harness/judge/exercised.hpp"
#include "harness/judge/known.hpp"
#include "harness/model/text.hpp"
#include "harness/model/transport.hpp"
#include "harness/model/version.hpp"

#include <algorithm>
#include <utility>

namespace mpitcheck {
namespace {

/// Entries for the other ABI excuse nothing in this run.
Baseline that_hold_for(const Run& run, Baseline baseline)
{
    const char* other_abi = run.mpi.has_standard_abi() ? "native ABI" : "standard ABI";
    std::erase_if(baseline.known, [&](const KnownFinding& entry) { return entry.needs == other_abi; });
    return for_build(baseline, run.offers);
}

/// An entry that knows this finding, and no other.
KnownFinding entry_for(const Finding& finding, const CaseResult& result, const Library& library)
{
    const std::string expected =
        finding.expected.empty() || finding.kind != Kind::wrong ? "" : " Expected " + finding.expected + ".";
    return {.rule = finding.rule,
            .actual = finding.actual.empty() ? "*" : glob_escape(finding.actual),
            .case_pattern = glob_escape(result.id),
            .subject = finding.general ? "" : glob_escape(finding.subject),
            .call = glob_escape(finding.call),
            // A finding has a reason if the run had a baseline that is no longer at hand.
            .reason = finding.reason.empty() ? "Not looked into." + expected : finding.reason,
            .flaky = finding.unconfirmed(),
            .cause = finding.cause,
            .needs = library.has_standard_abi() ? "standard ABI" : "",
            .output = glob_escape(finding.output),
            .state = glob_escape(finding.state),
            .upstream = finding.upstream,
            .fixed_in = finding.fixed_in,
            .transport = chosen_transport(result.env)};
}

/// What an entry matches. In this order, neighbours can share a table.
auto scope_of(const KnownFinding& entry)
{
    return std::tie(entry.transport, entry.share, entry.call, entry.actual, entry.output, entry.state, entry.datatype,
                    entry.rule, entry.case_pattern, entry.subject);
}

/// `earlier` without what the run shows to be fixed or lost.
Baseline still_true(Run run, Baseline earlier)
{
    apply_baseline(run, that_hold_for(run, {.known = earlier.known}));
    std::erase_if(earlier.known, [&](const KnownFinding& entry) { return std::ranges::count(run.fixed, entry) > 0; });
    const std::vector<Exercised> lost = lost_rules(run, earlier);
    std::erase_if(earlier.exercised, [&](const Exercised& entry) { return std::ranges::count(lost, entry) > 0; });
    return earlier;
}

/// Each rule that the run checked under a transport and `draft` lacks, with the case that cites it and made the most
/// checks of it.
void add_exercised(Baseline& draft, const Run& run)
{
    std::map<std::pair<std::string, std::string>, const CaseResult*> witnesses; // by rule and transport
    for (const CaseResult& result : run.cases) {
        if (result.unplanned || !ran_through(result) || !result.params.empty() || !run.options.subjects.empty())
            continue;
        const std::string transport = chosen_transport(result.env);
        for (const std::string& rule : surely_checked_rules(result, draft)) {
            const auto is_it = [&](const Exercised& it) { return it.rule == rule && it.transport == transport; };
            if (std::ranges::count(result.rules, rule) == 0 || std::ranges::any_of(draft.exercised, is_it))
                continue;
            const CaseResult*& witness = witnesses[{rule, transport}];
            if (!witness || result.exercised.at(rule) > witness->exercised.at(rule))
                witness = &result;
        }
    }
    for (const CaseResult& result : run.cases)
        for (const auto& [place, witness] : witnesses)
            if (witness == &result)
                draft.exercised.push_back(
                    {.rule = place.first, .case_id = result.id, .np = result.np, .transport = place.second});
}

/// An entry without a transport holds under each.
void drop_repeats_under_transports(std::vector<KnownFinding>& entries)
{
    const std::vector<KnownFinding> all = entries;
    std::erase_if(entries, [&](KnownFinding entry) {
        const auto is_it = [&](const KnownFinding& other) { return scope_of(other) == scope_of(entry); };
        return !std::exchange(entry.transport, "").empty() && std::ranges::any_of(all, is_it);
    });
}

} // namespace

Baseline draft_baseline(const Run& run, const DraftSources& sources)
{
    const Baseline earlier = that_hold_for(run, sources.earlier);
    const Baseline known = that_hold_for(run, sources.known);
    std::set<std::string> shown; // the places of the entries in `known`; those of one table go together
    std::vector<KnownFinding> fresh;
    std::map<Symptom, std::vector<KnownFinding>> deaths;
    for (const CaseResult& result : run.cases) {
        for (const Finding& finding : result.findings) {
            if (known_entry(earlier, result, finding) || (sources.only_new && finding.known))
                continue;
            if (const KnownFinding* entry = known_entry(known, result, finding)) {
                shown.insert(entry->where);
                continue;
            }
            fresh.push_back(entry_for(finding, result, run.mpi));
            if (finding.kind != Kind::wrong && !finding.call.empty())
                deaths[symptom_of(finding)].push_back(fresh.back());
        }
    }
    // A crash or hang in one call on one subject is one fault, under whichever rule it comes; so it gets one table.
    for (const auto& [symptom, entries] : deaths) {
        for (const KnownFinding& entry : entries) {
            for (const KnownFinding& other : entries) {
                fresh.push_back(entry);
                fresh.back().rule = other.rule;
            }
        }
    }

    drop_repeats_under_transports(fresh);

    Baseline draft = still_true(run, sources.earlier);
    draft.family = run.mpi.family;
    draft.versions = earlier.versions.empty() ? series_of(run.mpi.version) : earlier.versions;
    for (const KnownFinding& entry : known.known) {
        const auto is_it = [&](const KnownFinding& other) { return scope_of(entry) == scope_of(other); };
        // A flaky one that stayed away this time may show in the next run.
        if (!sources.only_new && (entry.flaky || shown.contains(entry.where)) &&
            std::ranges::none_of(draft.known, is_it))
            draft.known.push_back(entry);
    }
    // Of the entries for one finding at several rank counts, one stays; it is flaky only if all were.
    std::ranges::sort(fresh, {},
                      [](const KnownFinding& it) { return std::tuple_cat(scope_of(it), std::tie(it.flaky)); });
    std::ranges::unique_copy(fresh, std::back_inserter(draft.known), {},
                             [](const KnownFinding& it) { return scope_of(it); });
    if (sources.only_new)
        return draft;
    add_exercised(draft, run);
    if (draft.avoided.empty())
        draft.avoided = known.avoided;
    return draft;
}

} // namespace mpitcheck
