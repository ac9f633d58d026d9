#include "harness/judge/draft.hpp"

#include "harness/judge/known.hpp"
#include "harness/model/text.hpp"
#include "harness/model/version.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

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

/// Entries for the other ABI excuse nothing in this run.
Baseline that_hold_for(const Run& run, Baseline baseline)
{
    const char* other_abi = run.mpi.has_standard_abi() ? "native ABI" : "standard ABI";
    std::erase_if(baseline.known, [&](const KnownFinding& entry) { return entry.needs == other_abi; });
    return for_build(baseline, run.offers);
}

/// The findings of one cause that no baseline knows. One crash or hang is one cause, under whichever rules it comes.
struct NewCause {
    std::set<std::string> rules, cases, subjects;
    bool flaky = true;
    std::string reason, name; ///< from a baseline that the run had, and that is no longer at hand
};

void add_entries(Baseline& draft, const CauseKey& cause, const NewCause& seen, const Library& library)
{
    // A few variables are listed by name. A fault of many gets no names, since other hardware has other variables.
    constexpr std::size_t few = 4;
    std::vector<std::string> subjects{pattern_for(seen.subjects)};
    if (subjects.front().empty() && seen.subjects.size() <= few && !seen.subjects.contains("")) {
        subjects.clear();
        std::ranges::transform(seen.subjects, std::back_inserter(subjects), glob_escape);
    }
    const std::string expected = cause.expected.empty() ? "" : " Expected " + cause.expected + ".";
    for (const std::string& rule : seen.rules)
        for (const std::string& subject : subjects)
            draft.known.push_back({.rule = rule,
                                   .actual = cause.actual.empty() ? "*" : glob_escape(cause.actual),
                                   .case_pattern = pattern_for(seen.cases),
                                   .subject = subject,
                                   .call = glob_escape(cause.call),
                                   .reason = seen.reason.empty() ? "Not looked into." + expected : seen.reason,
                                   .flaky = seen.flaky,
                                   .cause = seen.name,
                                   .needs = library.has_standard_abi() ? "standard ABI" : ""});
}

bool say_the_same(const KnownFinding& one, const KnownFinding& other)
{
    return std::tie(one.rule, one.actual, one.case_pattern, one.subject, one.call, one.datatype) ==
           std::tie(other.rule, other.actual, other.case_pattern, other.subject, other.call, other.datatype);
}

std::vector<KnownFinding> not_fixed(Run run, const Baseline& earlier)
{
    apply_baseline(run, that_hold_for(run, earlier));
    std::vector<KnownFinding> kept = earlier.known;
    for (const KnownFinding& fixed : run.fixed)
        std::erase_if(
            kept, [&](const KnownFinding& entry) { return entry.where == fixed.where && say_the_same(entry, fixed); });
    return kept;
}

} // namespace

Baseline draft_baseline(const Run& run, const DraftSources& sources)
{
    const Baseline earlier = that_hold_for(run, sources.earlier);
    const Baseline known = that_hold_for(run, sources.known);
    std::set<std::string> shown; // the places of the entries in `known`; those of one table go together
    std::map<CauseKey, NewCause> causes;
    for (const CaseResult& result : run.cases) {
        for (const Finding& finding : result.findings) {
            if (known_entry(earlier, result.id, finding) || (sources.only_new && finding.known))
                continue;
            if (const KnownFinding* entry = known_entry(known, result.id, finding)) {
                shown.insert(entry->where);
                continue;
            }
            CauseKey cause = cause_of(finding);
            if (finding.kind != Kind::wrong && !finding.call.empty())
                cause.rule.clear();
            NewCause& seen = causes[cause];
            seen.rules.insert(finding.rule);
            seen.cases.insert(result.id);
            seen.subjects.insert(finding.subject);
            seen.flaky = seen.flaky && finding.unconfirmed();
            seen.reason = finding.reason;
            seen.name = finding.cause;
        }
    }

    Baseline draft{.family = run.mpi.family,
                   .versions = earlier.versions.empty() ? series_of(run.mpi.version) : earlier.versions,
                   .known = not_fixed(run, sources.earlier)};
    for (const KnownFinding& entry : known.known) {
        const auto is_it = [&](const KnownFinding& other) { return say_the_same(entry, other); };
        // A flaky one that stayed away this time may show in the next run.
        if (!sources.only_new && (entry.flaky || shown.contains(entry.where)) &&
            std::ranges::none_of(draft.known, is_it))
            draft.known.push_back(entry);
    }
    for (const auto& [cause, seen] : causes)
        add_entries(draft, cause, seen, run.mpi);
    return draft;
}

} // namespace mpitcheck
