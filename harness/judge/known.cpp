#include "harness/judge/known.hpp"

#include "harness/judge/exercised.hpp"
#include "harness/model/exploring.hpp"
#include "harness/model/rule.hpp"
#include "harness/model/text.hpp"
#include "harness/model/transport.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

bool matches(const KnownFinding& entry, const std::string& case_id, const Finding& finding)
{
    const bool same_rule = entry.rule == finding.rule || entry.rule == released_rule_id(finding.rule);
    // A generated program can make the calls of any case. But a flaky entry may be so loose that only its case bounds
    // it.
    const bool same_case = (case_id == explorer_case && !entry.flaky) || fits(entry.case_pattern, case_id);
    // Findings that were stored without an output or a state may be about any.
    const bool same_output =
        finding.output.empty() || (fits(entry.output, finding.output) && fits(entry.state, finding.state));
    return same_rule && fits(entry.actual, finding.actual) && fits(entry.call, finding.call) && same_case &&
           fits(entry.subject, finding.subject) && fits(entry.datatype, finding.datatype) && same_output &&
           fits(entry.transport, finding.transport);
}

/// Only a sweep that came to its end, over all subjects, says which share of them has the finding.
bool is_within_share(const KnownFinding& entry, const CaseResult& result, const Finding& finding)
{
    if (entry.share == 100 || result.id == explorer_case)
        return true;
    const auto checked = result.subject_counts.find(finding.rule);
    if (finding.general || checked == result.subject_counts.end())
        return !finding.general;
    const auto affected = std::ranges::count_if(result.findings, [&](const Finding& it) {
        return it.rule == finding.rule && it.call == finding.call && it.actual == finding.actual &&
               it.output == finding.output && it.state == finding.state;
    });
    return affected * 100 <= checked->second * entry.share;
}

bool exercises(const CaseResult& result, const KnownFinding& entry)
{
    // A case that ended early may not have come to the place that the entry is about.
    if (!ran_through(result) || !fits(entry.case_pattern, result.id) || !result.exercised.contains(entry.rule))
        return false;
    // A fault that stays away under one transport may still be there under another.
    if (entry.transport != chosen_transport(result.env))
        return false;
    // A generated program shows no fix: it avoids known crashes, and may miss the calls that a fault needs.
    if (result.id == explorer_case)
        return false;
    // A case that only builds on the rule does not check it in full.
    if (entry.case_pattern.empty() && entry.rule != default_rule && std::ranges::count(result.rules, entry.rule) == 0)
        return false;
    const auto subjects = result.subjects.find(entry.rule);
    return entry.subject.empty() ||
           (subjects != result.subjects.end() &&
            std::ranges::any_of(subjects->second, [&](const std::string& it) { return fits(entry.subject, it); }));
}

void take_words(Finding& finding, const KnownFinding& entry)
{
    finding.reason = entry.reason;
    finding.cause = entry.cause;
    finding.upstream = entry.upstream;
    finding.fixed_in = entry.fixed_in;
}

} // namespace

const KnownFinding* known_entry(const Baseline& baseline, const CaseResult& result, const Finding& finding)
{
    const auto entry = std::ranges::find_if(baseline.known, [&](const KnownFinding& it) {
        return matches(it, result.id, finding) && is_within_share(it, result, finding);
    });
    return entry == baseline.known.end() ? nullptr : &*entry;
}

Baseline for_build(Baseline baseline, const Offers& offers)
{
    const auto is_for_other_builds = [&](const auto& entry) {
        const auto is_needed = [&](const std::string& offer) { return glob_match(entry.needs, offer); };
        return !entry.needs.empty() && !entry.needs.ends_with(" ABI") && offers &&
               std::ranges::none_of(*offers, is_needed);
    };
    std::erase_if(baseline.known, is_for_other_builds);
    std::erase_if(baseline.avoided, is_for_other_builds);
    return baseline;
}

void apply_baseline(Run& run, const Baseline& of_all_builds)
{
    const Baseline baseline = for_build(of_all_builds, run.offers);
    run.baseline = baseline.file;
    for (CaseResult& result : run.cases) {
        for (Finding& finding : result.findings) {
            const KnownFinding* entry = known_entry(baseline, result, finding);
            finding.known = entry != nullptr;
            finding.neighbour.clear();
            take_words(finding, entry ? *entry : KnownFinding());
        }
        result.known = !result.findings.empty() && std::ranges::all_of(result.findings, &Finding::known);
    }
    run.fixed.clear();
    run.neighbours.clear();
    run.options.against.clear();
    std::erase_if(run.unmet, [](const Unmet& it) { return it.label != Unmet::expectation; });
    const std::vector<Exercised> lost = lost_rules(run, baseline);
    note_as_unmet(run, lost);
    // A fault may have gone with the feature that had it. And a few subjects that are free of it say nothing of others.
    if (!lost.empty() || !run.options.subjects.empty())
        return;
    for (const KnownFinding& entry : baseline.known) {
        // Another wrong outcome in the same place is no fix.
        KnownFinding place = entry;
        place.actual.clear();
        const auto still_broken = [&](const CaseResult& result) {
            return std::ranges::any_of(result.findings, [&](const Finding& finding) {
                return matches(finding.known ? entry : place, result.id, finding);
            });
        };
        if (!entry.flaky && (entry.needs.empty() || run.offers) && std::ranges::none_of(run.cases, still_broken) &&
            std::ranges::any_of(run.cases, [&](const CaseResult& result) { return exercises(result, entry); }))
            run.fixed.push_back(entry);
    }
}

void compare_with_neighbours(Run& run, const std::vector<Baseline>& neighbours)
{
    for (const Baseline& of_all_builds : neighbours) {
        const Baseline neighbour = for_build(of_all_builds, run.offers);
        run.neighbours.push_back(neighbour.family + " " + neighbour.versions);
        for (CaseResult& result : run.cases) {
            for (Finding& finding : result.findings) {
                const KnownFinding* entry = known_entry(neighbour, result, finding);
                if (!entry || finding.known || !finding.neighbour.empty())
                    continue;
                finding.neighbour = run.neighbours.back();
                take_words(finding, *entry);
            }
        }
    }
}

void add_baseline(Run& run, const Baseline& baseline)
{
    Run alone = run;
    apply_baseline(alone, baseline);
    for (std::size_t i = 0; i < run.cases.size(); ++i) {
        std::vector<Finding>& findings = run.cases[i].findings;
        for (std::size_t j = 0; j < findings.size(); ++j)
            if (!findings[j].known && alone.cases[i].findings[j].known)
                findings[j] = alone.cases[i].findings[j];
        run.cases[i].known = !findings.empty() && std::ranges::all_of(findings, &Finding::known);
    }
    std::ranges::copy_if(alone.unmet, std::back_inserter(run.unmet),
                         [](const Unmet& it) { return it.label != Unmet::expectation; });
    run.fixed.insert(run.fixed.end(), alone.fixed.begin(), alone.fixed.end());
    run.baseline += (run.baseline.empty() || baseline.file.empty() ? "" : ", ") + baseline.file;
}

} // namespace mpitcheck
