#include "harness/judge/ending.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

int gravity(Outcome outcome)
{
    return outcome == Outcome::error ? 3 : outcome == Outcome::aborted ? 2 : outcome == Outcome::skipped ? 1 : 0;
}

std::string last_call(const Straggler& straggler)
{
    if (straggler.finished)
        return "had finished the case";
    if (straggler.death && !straggler.death->text.empty())
        return straggler.death->text;
    const std::string call = printable(text_of(straggler.whereabouts.call));
    return call.empty() ? "before any MPI call" : (straggler.whereabouts.inside != 0 ? "in " : "after ") + call;
}

std::vector<std::string> last_calls(const std::vector<Straggler>& stragglers)
{
    std::map<std::string, std::vector<int>> ranks;
    for (const Straggler& straggler : stragglers)
        ranks[last_call(straggler)].push_back(straggler.rank);
    std::vector<std::string> lines;
    for (auto& [call, list] : ranks) {
        std::ranges::sort(list);
        lines.push_back(fmt::format("rank{} {}: {}", list.size() > 1 ? "s" : "", rank_ranges(list), call));
    }
    std::ranges::sort(lines);
    return lines;
}

/// Stands in for the death record of a rank that had no time to write one.
Record presumed_death(const Straggler& straggler, bool hung)
{
    const Whereabouts& place = straggler.whereabouts;
    Finding finding{.rule = printable(text_of(place.rule)),
                    .rank = straggler.rank,
                    .ranks = {straggler.rank},
                    .hosts = {straggler.host},
                    .subject = printable(text_of(place.subject)),
                    .call = place.inside != 0 ? printable(text_of(place.call)) : "",
                    .actual = hung ? "timeout" : "killed"};
    return {.resumable = true, .outcome = hung ? Outcome::timeout : Outcome::signal, .finding = std::move(finding)};
}

/// Of the ranks that hang, one that hangs inside MPI and says so makes the best witness.
const Straggler& witness(const std::vector<Straggler>& stragglers)
{
    return *std::ranges::min_element(stragglers, {}, [](const Straggler& it) {
        return std::tuple(it.finished, it.whereabouts.inside == 0, !it.death, it.rank);
    });
}

const Record* first_death(const std::vector<Straggler>& stragglers)
{
    const Record* first = nullptr;
    for (const Straggler& straggler : stragglers)
        if (straggler.death && (!first || straggler.death->seconds < first->seconds))
            first = &*straggler.death;
    return first;
}

Ending ending_by(const Record& death, const StageEnds& ends, const Catalogue& catalogue)
{
    Finding finding = finding_of_death(death, catalogue);
    for (const Straggler& other : ends.stragglers) {
        if (other.death && !other.finished && other.rank != finding.rank &&
            finding_of_death(*other.death, catalogue).identity() == finding.identity()) {
            finding.ranks.push_back(other.rank);
            if (std::ranges::find(finding.hosts, other.host) == finding.hosts.end())
                finding.hosts.push_back(other.host);
        }
    }
    std::ranges::sort(finding.ranks);
    finding.rank = finding.ranks.front();
    const bool resumable = death.resumable && !finding.subject.empty();
    return {death.outcome, "", std::move(finding), resumable};
}

} // namespace

void StageEnds::add_end(const Record& end, int rank)
{
    ++finished;
    skipped += end.outcome == Outcome::skipped ? 1 : 0;
    if (gravity(end.outcome) > gravity(worst)) {
        worst = end.outcome;
        reason = rank == 0 ? end.text : fmt::format("{} (rank {})", end.text, rank);
    }
}

Finding finding_of_death(const Record& death, const Catalogue& catalogue)
{
    Finding finding = *death.finding;
    finding.level = catalogue.get(finding.rule).level;
    finding.kind = death.outcome == Outcome::timeout ? Kind::timeout : Kind::crash;
    finding.expected = finding.call.empty() ? "an end of the case" : "a return";
    if (finding.call.empty() && !death.text.empty())
        finding.detail += (finding.detail.empty() ? "" : ", ") + death.text;
    return finding;
}

Ending decide_ending(const StageEnds& ends, const std::optional<LaunchEnd>& end, const std::string& last_output,
                     const Catalogue& catalogue)
{
    const Record* first = first_death(ends.stragglers);
    const bool cut_short = end && (end->interrupted || end->signal != 0);
    if (ends.finished == ends.ranks && (!first || first->outcome == Outcome::left || cut_short)) {
        const bool partly_skipped = ends.worst == Outcome::skipped && ends.skipped < ends.ranks;
        return {partly_skipped ? Outcome::completed : ends.worst, ends.reason};
    }
    if (end && end->interrupted)
        return {Outcome::error, "interrupted"};
    const bool hung = first ? first->outcome == Outcome::timeout : end && end->stalled;
    // The others were left waiting by a rank that gave up the case, which is no hang of the library's.
    if (ends.worst != Outcome::completed && (hung || (first && first->outcome == Outcome::left)))
        return {ends.worst, ends.reason};
    if (first && !hung && first->outcome != Outcome::left)
        return ending_by(*first, ends, catalogue);
    if (!hung && end && end->signal != 0)
        return {Outcome::error, fmt::format("the launcher was killed by signal {}", end->signal)};
    if (ends.stragglers.empty() || (!hung && !end))
        return {Outcome::error, "the job ended in the middle of the case, and no rank recorded why"};

    const Straggler& straggler = witness(ends.stragglers);
    Ending ending = ending_by(straggler.death.value_or(presumed_death(straggler, hung)), ends, catalogue);
    ending.finding->last_calls = last_calls(ends.stragglers);
    if (!hung) {
        ending.finding->detail = last_output;
        // Any of them may have been the first to go.
        if (std::ranges::count(ends.stragglers, false, &Straggler::finished) > 1) {
            ending.finding->ranks.clear();
            ending.finding->call.clear();
        }
    }
    return ending;
}

} // namespace mpitcheck
