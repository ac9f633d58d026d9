#include "harness/judge/known.hpp"

#include "harness/model/exploring.hpp"
#include "harness/model/rule.hpp"
#include "harness/model/text.hpp"
#include "harness/model/version.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

bool fits(const std::string& pattern, const std::string& text)
{
    return pattern.empty() || glob_match(pattern, text);
}

bool matches(const KnownFinding& entry, const std::string& case_id, const Finding& finding)
{
    const bool same_rule = entry.rule == finding.rule || entry.rule == released_rule_id(finding.rule);
    // A generated program can take the steps of any case.
    const bool same_case = case_id == explorer_case || fits(entry.case_pattern, case_id);
    return same_rule && fits(entry.actual, finding.actual) && fits(entry.call, finding.call) && same_case &&
           fits(entry.subject, finding.subject) && fits(entry.datatype, finding.datatype);
}

bool exercises(const CaseResult& result, const KnownFinding& entry)
{
    // A case that ended early may not have come to the place that the entry is about.
    const bool ran_through =
        result.status == Status::pass || result.status == Status::warn || result.status == Status::fail;
    if (!ran_through || !fits(entry.case_pattern, result.id) || !result.exercised.contains(entry.rule))
        return false;
    // A generated program may not have had the history that a fault needs, and stays away from known crashes.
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

/// The narrowest pattern of the form "text" or "prefix*" that matches all of `texts`; empty if that is "*".
std::string pattern_for(const std::set<std::string>& texts)
{
    const std::string& first = *texts.begin();
    if (texts.size() == 1)
        return glob_escape(first);
    auto length = static_cast<std::size_t>(std::ranges::mismatch(first, *texts.rbegin()).in1 - first.begin());
    while (length > 0 && length < first.size() && (static_cast<unsigned char>(first[length]) & 0xc0U) == 0x80)
        --length;
    return length == 0 ? "" : glob_escape(first.substr(0, length)) + "*";
}

} // namespace

const KnownFinding* known_entry(const Baseline& baseline, const std::string& case_id, const Finding& finding)
{
    const auto entry =
        std::ranges::find_if(baseline.known, [&](const KnownFinding& it) { return matches(it, case_id, finding); });
    return entry == baseline.known.end() ? nullptr : &*entry;
}

Baseline for_build(Baseline baseline, const Offers& offers)
{
    std::erase_if(baseline.known, [&](const KnownFinding& entry) {
        const auto is_needed = [&](const std::string& offer) { return glob_match(entry.needs, offer); };
        return !entry.needs.empty() && !entry.needs.ends_with(" ABI") && offers &&
               std::ranges::none_of(*offers, is_needed);
    });
    return baseline;
}

void apply_baseline(Run& run, const Baseline& of_all_builds)
{
    const Baseline baseline = for_build(of_all_builds, run.offers);
    run.baseline = baseline.file;
    for (CaseResult& result : run.cases) {
        for (Finding& finding : result.findings) {
            const KnownFinding* entry = known_entry(baseline, result.id, finding);
            finding.known = entry != nullptr;
            finding.reason = entry ? entry->reason : "";
            finding.cause = entry ? entry->cause : "";
        }
        result.known = !result.findings.empty() && std::ranges::all_of(result.findings, &Finding::known);
    }
    run.fixed.clear();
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

Baseline draft_baseline(Run run, const Baseline& earlier)
{
    // See describe.cpp. Entries for the other ABI are kept, but excuse nothing here.
    const bool standard_abi = run.mpi.description.find("; standard ABI: ") != std::string::npos;
    Baseline for_this_abi = earlier;
    std::erase_if(for_this_abi.known,
                  [&](const KnownFinding& it) { return it.needs == (standard_abi ? "native ABI" : "standard ABI"); });
    apply_baseline(run, for_this_abi);
    Baseline draft{"", run.mpi.family, earlier.versions.empty() ? series_of(run.mpi.version) : earlier.versions};
    for (const KnownFinding& entry : earlier.known)
        if (std::ranges::none_of(run.fixed, [&](const KnownFinding& it) {
                return it.where == entry.where && it.actual == entry.actual;
            }))
            draft.known.push_back(entry);

    struct Seen {
        std::set<std::string> cases, subjects;
        bool flaky = true;
    };
    std::map<CauseKey, Seen> causes;
    for (const CaseResult& result : run.cases) {
        for (const Finding& finding : result.findings) {
            if (finding.known)
                continue;
            Seen& seen = causes[cause_of(finding)];
            seen.cases.insert(result.id);
            seen.subjects.insert(finding.subject);
            seen.flaky = seen.flaky && finding.unconfirmed();
        }
    }
    for (const auto& [cause, seen] : causes) {
        // A fault of a few variables is named; one of many shows on other variables on other hardware.
        constexpr std::size_t few = 4;
        std::vector<std::string> subjects{pattern_for(seen.subjects)};
        if (subjects.front().empty() && seen.subjects.size() <= few && !seen.subjects.contains("")) {
            subjects.clear();
            std::ranges::transform(seen.subjects, std::back_inserter(subjects), glob_escape);
        }
        for (const std::string& subject : subjects)
            draft.known.push_back({"", cause.rule, cause.actual.empty() ? "*" : glob_escape(cause.actual),
                                   pattern_for(seen.cases), subject, glob_escape(cause.call),
                                   "Not looked into. Expected " + cause.expected + ".", seen.flaky, "", "",
                                   standard_abi ? "standard ABI" : ""});
    }
    return draft;
}

} // namespace mpitcheck
