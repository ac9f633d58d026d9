#include "harness/judge/ending.hpp"

#include "harness/judge/rank_log.hpp"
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
    if (straggler.death && !straggler.death->last_call.empty())
        return straggler.death->last_call;
    const std::string call = printable(text_of(straggler.state.call));
    return call.empty() ? "before any MPI call" : (straggler.state.inside != 0 ? "in " : "after ") + call;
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

message::Death presumed_death(const Straggler& straggler, bool hung)
{
    message::Death death = hung ? silent_death(straggler.state, Outcome::timeout, "timeout")
                                : silent_death(straggler.state, Outcome::signal, "killed");
    death.finding.rank = straggler.rank;
    death.finding.ranks = {straggler.rank};
    death.finding.hosts = {straggler.host};
    return death;
}

/// Of the ranks that hang, the report prefers one that is inside MPI, has a subject, and recorded its timeout.
const Straggler& witness(const std::vector<Straggler>& stragglers)
{
    return *std::ranges::min_element(stragglers, {}, [](const Straggler& it) {
        return std::tuple(it.finished, it.state.inside == 0, it.state.subject[0] == 0, !it.death, it.rank);
    });
}

const message::Death* first_death(const std::vector<Straggler>& stragglers)
{
    const message::Death* first = nullptr;
    for (const Straggler& straggler : stragglers)
        if (straggler.death && (!first || straggler.death->time_of_day < first->time_of_day))
            first = &*straggler.death;
    return first;
}

Ending ending_by(const message::Death& death, const StageEnds& ends)
{
    Finding finding = finding_of_death(death);
    for (const Straggler& other : ends.stragglers)
        if (other.death && !other.finished && key_of(finding_of_death(*other.death)) == key_of(finding))
            merge_into(finding, other.death->finding);
    const bool resumable = death.resumable && !finding.subject.empty();
    return {death.outcome, "", std::move(finding), resumable, death.never_returned};
}

/// After a hang, or an end that no rank explains, the last calls of all ranks are the evidence.
Ending ending_by_witness(const StageEnds& ends, bool hung, const std::string& last_output)
{
    const Straggler& straggler = witness(ends.stragglers);
    Ending ending = ending_by(straggler.death.value_or(presumed_death(straggler, hung)), ends);
    ending.presumed = !first_death(ends.stragglers);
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

/// Only the first death decides: once one rank is gone, the others may die of that.
Ending first_ending(const StageEnds& ends, const std::optional<LaunchEnd>& end, const std::string& trouble,
                    const std::string& last_output)
{
    const message::Death* first = first_death(ends.stragglers);
    const bool cut_short = !trouble.empty() || (end && end->signal != 0);
    if (ends.finished == ends.ranks && (!first || first->outcome == Outcome::left || cut_short)) {
        const bool partly_skipped = ends.worst == Outcome::skipped && ends.skipped < ends.ranks;
        return {partly_skipped ? Outcome::completed : ends.worst, ends.reason};
    }
    if (!trouble.empty())
        return {Outcome::error, trouble};
    const bool hung = first ? first->outcome == Outcome::timeout : end && end->stalled;
    // The others were left waiting by a rank that gave up the case, which is no hang of the library's.
    if (ends.worst != Outcome::completed && (hung || (first && first->outcome == Outcome::left)))
        return {ends.worst, ends.reason};
    if (first && !hung && first->outcome != Outcome::left) {
        Ending ending = ending_by(*first, ends);
        // A library that ends the process on purpose says why, such as by a failed assertion.
        const bool is_on_purpose = first->outcome == Outcome::exit || first->finding.actual == "SIGABRT";
        if (is_on_purpose && ending.finding->detail.empty() && !last_output.empty())
            ending.finding->detail = printed_by_launch + last_output;
        return ending;
    }
    if (!hung && end && end->signal != 0)
        return {Outcome::error, fmt::format("the launcher was killed by signal {}", end->signal)};
    if (ends.stragglers.empty() || (!hung && !end))
        return {Outcome::error, "the job ended in the middle of the case, and no rank recorded why"};
    return ending_by_witness(ends, hung, last_output);
}

/// Whether the finding of `ending` already tells of `other`. That of a hang lists every rank that hung.
bool accounts_for(const Ending& ending, const Finding& other)
{
    return ending.finding && (key_of(*ending.finding) == key_of(other) ||
                              (ending.finding->kind == Kind::timeout && other.kind == Kind::timeout));
}

} // namespace

void StageEnds::add_end(const message::End& end, int rank)
{
    ++finished;
    skipped += end.outcome == Outcome::skipped ? 1 : 0;
    if (gravity(end.outcome) > gravity(worst)) {
        worst = end.outcome;
        reason = rank == 0 ? end.reason : fmt::format("{} (rank {})", end.reason, rank);
    }
}

Finding finding_of_death(const message::Death& death)
{
    Finding finding = death.finding;
    finding.kind = death.outcome == Outcome::timeout ? Kind::timeout : Kind::crash;
    finding.expected = finding.call.empty() ? "an end of the case" : "a return";
    if (finding.call.empty() && !death.last_call.empty())
        finding.detail += (finding.detail.empty() ? "" : ", ") + death.last_call;
    return finding;
}

Ending decide_ending(const StageEnds& ends, const std::optional<LaunchEnd>& end, const std::string& trouble,
                     const std::string& last_output)
{
    Ending ending = first_ending(ends, end, trouble, last_output);
    const std::string doubt = ending.finding                         ? "it came after another rank had died or hung"
                              : ending.outcome == Outcome::error     ? "it came as the launch broke: " + ending.reason
                              : ending.outcome == Outcome::completed ? "it came as the launch was being ended"
                                                                     : "it came after another rank had left the case";
    for (const Straggler& straggler : ends.stragglers) {
        if (!straggler.death || straggler.death->outcome == Outcome::left)
            continue;
        Finding finding = finding_of_death(*straggler.death);
        finding.put_in_doubt(doubt);
        if (!accounts_for(ending, finding))
            ending.aftermath.push_back(std::move(finding));
    }
    return ending;
}

} // namespace mpitcheck
