#include "harness/judge/expectations.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

struct Comparison {
    bool matched = false;
    std::map<std::string, std::vector<int>> misses; ///< the ranks, by what is wrong on them
};

/// What was expected, if `datum` is not that.
std::optional<std::string> miss(const Expectation& expectation, const Datum& datum)
{
    if (expectation.min && !std::is_gteq(compare(datum, *expectation.min)))
        return "at least " + show(*expectation.min);
    if (expectation.max && !std::is_lteq(compare(datum, *expectation.max)))
        return "at most " + show(*expectation.max);
    std::vector<std::string> choices;
    for (const Datum& choice : expectation.one_of) {
        if (std::is_eq(compare(datum, choice)))
            return std::nullopt;
        choices.push_back(show(choice));
    }
    return choices.empty() ? std::nullopt : std::optional(join(choices, " or "));
}

Comparison compare_values(const Expectation& expectation, const CaseResult& result)
{
    Comparison comparison;
    for (const Value& value : result.values) {
        if (!glob_match(expectation.value, value.name) || expectation.rank.value_or(value.rank) != value.rank)
            continue;
        comparison.matched = true;
        if (const std::optional<std::string> wanted = miss(expectation, value.value))
            comparison.misses[fmt::format("{} is {}, expected {}", value.name, show(value.value), *wanted)].push_back(
                value.rank);
    }
    return comparison;
}

Comparison compare_calls(const Expectation& expectation, const CaseResult& result)
{
    Comparison comparison;
    for (const CallTally& tally : result.calls) {
        std::vector<int> ranks = tally.ranks;
        std::erase_if(ranks, [&](int rank) { return expectation.rank.value_or(rank) != rank; });
        if (!glob_match(expectation.call, tally.call) || ranks.empty())
            continue;
        const bool named =
            expectation.subject.empty() || std::ranges::any_of(tally.subjects, [&](const std::string& it) {
                return glob_match(expectation.subject, it);
            });
        const bool accepted = glob_match_any(expectation.error_classes, tally.error_class);
        comparison.matched = comparison.matched || named;
        if (!accepted && (named || tally.more_subjects))
            comparison.misses[fmt::format("{} returned {}{}, expected {}", tally.call, tally.error_class,
                                          named ? "" : " on more subjects than are recorded by name",
                                          join(expectation.error_classes, " or "))] = ranks;
    }
    return comparison;
}

std::string why_unmatched(const Expectation& expectation, const std::vector<const CaseResult*>& cases)
{
    if (cases.empty())
        return "no such case ran" + (expectation.np ? " on " + counted(*expectation.np, "rank") : "");
    if (std::ranges::all_of(cases, [](const CaseResult* it) { return it->status == Status::skip; }))
        return "the case skipped: " + cases.front()->reason;
    std::vector<std::string> names;
    for (const CaseResult* result : cases) {
        for (const Value& value : result->values)
            if (!expectation.value.empty() && value.rank == result->values.front().rank)
                names.push_back(value.name);
        for (const CallTally& tally : result->calls)
            if (!expectation.call.empty())
                names.push_back(tally.call);
    }
    const std::string wanted = expectation.value + expectation.call;
    return fmt::format("no {} '{}' was recorded{}{}{}", expectation.value.empty() ? "checked call" : "value", wanted,
                       expectation.subject.empty() ? "" : " on " + expectation.subject,
                       expectation.rank ? fmt::format(" by rank {}", *expectation.rank) : "",
                       std::ranges::find(names, wanted) == names.end() ? suggestion(wanted, names) : "");
}

} // namespace

std::vector<Unmet> unmet_expectations(const std::vector<Expectation>& expectations,
                                      const std::vector<CaseResult>& cases)
{
    std::vector<Unmet> unmet;
    for (const Expectation& expectation : expectations) {
        std::vector<const CaseResult*> concerned;
        bool matched = false;
        for (const CaseResult& result : cases) {
            if (result.unplanned || !glob_match(expectation.case_pattern, result.id) ||
                expectation.np.value_or(result.np) != result.np)
                continue;
            concerned.push_back(&result);
            auto comparison = (expectation.value.empty() ? compare_calls : compare_values)(expectation, result);
            // A case that the harness could not run is an error, and nothing to hold against the library.
            matched = matched || comparison.matched || result.status == Status::error;
            for (auto& [text, ranks] : comparison.misses) {
                std::ranges::sort(ranks);
                ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
                unmet.push_back({expectation.where, result.id,
                                 fmt::format("{} (rank {} of {})", text, rank_ranges(ranks), result.np)});
            }
        }
        if (!matched)
            unmet.push_back({expectation.where, expectation.case_pattern,
                             "the expectation matches nothing: " + why_unmatched(expectation, concerned)});
    }
    return unmet;
}

} // namespace mpitcheck
