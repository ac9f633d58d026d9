#include "harness/cli/tool/library_faults.hpp"

#include "harness/judge/known.hpp"
#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

using watch::Record;
using watch::Topic;

std::string way_around_rule(const std::string& rule)
{
    static const std::map<std::string, const char*> ways{
        {"init.survives-mpi-lifecycle", "call MPI_T_finalize before MPI_Finalize"},
        {"init.after-mpi-finalize", "use MPI_T only before MPI_Finalize"},
        {"init.reinit", "open MPI_T once, and keep it open until just before MPI_Finalize"},
        {"init.independent-of-mpi", "keep MPI_T open until just before MPI_Finalize"},
        {watch::thread_level_rule, "open MPI_T before MPI starts, or ask for the level that MPI_Query_thread gives"},
        {"threads.provided.valid", "keep the level that the first MPI_T_init_thread has provided"},
        {"pvar.handle-alloc.count", "set the count to 0 before the call, and leave out a variable that keeps that"}};
    return ways.contains(rule) ? ways.at(rule) : "";
}

std::string way_around_call(const Hazard& hazard)
{
    if (!hazard.subject.empty())
        return fmt::format("do not call {} for {}", hazard.call, hazard.subject);
    if (!hazard.datatype.empty())
        return fmt::format("do not call {} for a variable of {}", hazard.call, hazard.datatype);
    return "do without " + hazard.call;
}

std::string on_subject(const Record& record)
{
    return record.subject.empty() ? "" : " on " + record.subject;
}

/// The watcher passes such a call on, so whatever follows may be its doing.
bool has_made_unsafe_call(const ProcessLog& log)
{
    return std::ranges::any_of(log.about(Topic::mistake), [](const Record* mistake) {
        return mistake->rule == "tool.thread-level" || mistake->rule == "tool.callback-safety";
    });
}

} // namespace

const KnownFinding* LibraryFaults::known(const Record& record, const std::string& rule) const
{
    // Like a generated program, a tool can make the calls of any case.
    return known_entry(baseline_, {.id = explorer_case},
                       {.rule = rule,
                        .subject = record.subject,
                        .datatype = record.datatype,
                        .call = record.call,
                        .actual = record.actual});
}

/// An order that damages the library may strike in any later call.
const KnownFinding* LibraryFaults::known_for_order(const Record& death) const
{
    if (const KnownFinding* const entry = known(death, death.order))
        return entry;
    const auto found = std::ranges::find_if(
        baseline_.known, [&](const KnownFinding& it) { return it.rule == death.order && is_a_death(it.actual); });
    return found == baseline_.known.end() ? nullptr : &*found;
}

bool LibraryFaults::avoid(const Hazard& hazard)
{
    const bool is_new = std::ranges::count(avoided_, hazard) == 0;
    if (is_new)
        avoided_.push_back(hazard);
    return is_new;
}

void LibraryFaults::note(ToolFinding fault, const KnownFinding* entry)
{
    fault.trigger = fault.earlier = "";
    if (entry) {
        fault.reason = entry->reason.empty() ? "the baseline lists it" : entry->reason;
        fault.upstream = entry->upstream;
    }
    const auto is_same = [&](const ToolFinding& it) {
        return it.function == fault.function && it.rule == fault.rule && it.reason == fault.reason;
    };
    if (std::ranges::none_of(faults_, is_same))
        faults_.push_back(std::move(fault));
}

bool LibraryFaults::learn_from_answer(const Record& answer, const ProcessLog& log)
{
    const KnownFinding* const entry = known(answer, answer.rule);
    ToolFinding fault{.function = answer.call, .rule = answer.rule, .way_around = way_around_rule(answer.rule)};
    if (answer.rule == watch::thread_level_rule) {
        fault.function = "MPI_T_init_thread";
        fault.what = "a legal call has changed the thread level of MPI";
        note(fault, entry);
        return !std::exchange(holds_open_, true);
    }
    // The watcher knows less of a call's state than a case does, so it alone accuses no library.
    if (!entry)
        return false;
    const bool is_code = answer.actual.starts_with("MPI_");
    fault.what = fmt::format("a legal call{} gave {}", on_subject(answer), answer.actual);
    if (is_code)
        fault.way_around = "take any error of this call as a refusal, and go on without that variable";
    note(fault, entry);
    // The tool may have given up over a code that no library may return.
    return is_code && log.death() && avoid({answer.rule, answer.call, answer.subject.empty() ? "" : entry->subject});
}

bool LibraryFaults::learn_from_death(const Record& death, const ProcessLog& log)
{
    ToolFinding fault = tool_.finding_of(death, log);
    fault.what = fmt::format("the library died{} with {}",
                             death.rule.empty() ? "" : " in a legal call" + on_subject(death), death.actual);
    const auto get_past_call = [&](const Hazard& hazard, const KnownFinding* entry) {
        fault.rule = hazard.rule;
        fault.way_around = way_around_call(hazard);
        note(fault, entry);
        return avoid(hazard);
    };
    const bool is_own_call = !death.rule.empty() && !death.rule.starts_with("init.");
    if (const KnownFinding* const entry = is_own_call ? known(death, death.rule) : nullptr)
        return get_past_call({death.rule, death.call, entry->subject, entry->datatype}, entry);
    if (!death.order.empty() && !std::exchange(holds_open_, true)) {
        fault.rule = death.order;
        fault.way_around = way_around_rule(death.order);
        note(fault, known_for_order(death));
        return true;
    }
    for (const Record* registered : log.about(Topic::registered))
        for (const KnownFinding& entry : baseline_.known)
            if (const Hazard hazard{entry.rule, "MPI_T_event_handle_alloc", entry.subject};
                entry.rule.starts_with("event.") && entry.call.empty() && fits(entry.actual, death.actual) &&
                fits(entry.subject, registered->subject) && std::ranges::count(avoided_, hazard) == 0)
                return get_past_call(hazard, &entry);
    // No way around it has helped, so it was none of those faults.
    std::erase_if(faults_,
                  [&](const ToolFinding& it) { return it.function == fault.function && it.what == fault.what; });
    return is_own_call && get_past_call({death.rule, death.call}, nullptr);
}

bool LibraryFaults::learn_from(const std::vector<ProcessLog>& logs)
{
    bool has_learnt = false;
    // One at a time, since the other ranks are likely to have died of the same.
    for (const ProcessLog& log : logs)
        if (const Record* death = log.death();
            !has_learnt && death && tool_.died_in_library(*death) && !has_made_unsafe_call(log))
            has_learnt = learn_from_death(*death, log);
    for (const ProcessLog& log : logs)
        for (const Record* answer : log.about(Topic::answer))
            has_learnt = learn_from_answer(*answer, log) || has_learnt;
    return has_learnt;
}

Settings LibraryFaults::ways_around() const
{
    Settings settings;
    if (!avoided_.empty())
        settings[watch::avoid_setting] = hazards_text(avoided_);
    if (holds_open_)
        settings[watch::hold_open_setting] = "1";
    return settings;
}

void LibraryFaults::add_to(ToolVerdict& verdict) const
{
    verdict.library_faults = faults_;
    for (const ToolFinding& fault : faults_)
        if (fault.kind == Kind::crash && fault.reason.empty())
            verdict.unjudged.push_back(
                fmt::format("no baseline knows the library's crash in {}, so the tool may yet be its cause",
                            fault.function.empty() ? "no call" : fault.function));
}

} // namespace mpitcheck
