#include "harness/judge/case_results.hpp"

#include "harness/judge/attribution.hpp"
#include "harness/judge/transport_probe.hpp"
#include "harness/model/format.hpp"
#include "harness/model/text.hpp"
#include "harness/model/transport.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

/// The attempt whose counts and values the job reports: the last one, since each starts the case over. A confirmation
/// that broke, skipped or left its sweep unfinished does not count.
const Tried& decisive_attempt(const History& history)
{
    if (history.confirming.empty())
        return history.first.back();
    const Tried& alone = history.confirming.back();
    const Attempt& attempt = *alone.attempt;
    const bool usable =
        alone.log->trouble.empty() && attempt.outcome != Outcome::error &&
        (attempt.outcome != Outcome::skipped || history.first.back().attempt->outcome == Outcome::timeout) &&
        !attempt.fatal;
    return usable ? alone : history.first.back();
}

/// What the job's own attempts say, findings apart: `pass` if it ran through and checked something.
CaseResult result_of_attempts(const History& history)
{
    const auto& [log, attempt] = decisive_attempt(history);
    CaseResult result = attempt->seen;
    result.findings.clear();
    // If MPI_T never opened, the checks that came before say nothing about it.
    const bool shut_out = attempt->tool == ToolUse::tried;
    if (shut_out)
        result.exercised.clear();
    const bool ran_through = attempt->outcome == Outcome::completed && result.checks > 0 && !shut_out;
    result.status = attempt->outcome == Outcome::error ? Status::error : ran_through ? Status::pass : Status::skip;
    if (attempt->fatal)
        result.notes.push_back(
            fmt::format("the sweep was given up at {}, so later subjects are unchecked", attempt->fatal->subject));
    // The sweep was to be resumed, but that launch ended before it reached this case.
    if (attempt->fatal && (history.launch->interrupted || history.launch != log)) {
        result.status = Status::error;
        result.reason = history.launch->trouble.empty() ? "interrupted" : history.launch->trouble;
    }
    return result;
}

std::string fails_without_tool(const std::string& control)
{
    return "the same steps fail without MPI_T; see " + control;
}

CaseResult result_without_attempts(const JobFindings& job, const AttemptStore& store)
{
    const LaunchLog* log = job.history ? job.history->launch : nullptr;
    if (!job.job.skip.empty())
        return {.status = Status::skip, .reason = job.job.skip};
    if (!job.job.error.empty())
        return {.reason = job.job.error};
    if (!job.launch.empty())
        return {.status = Status::skip, .launch = job.launch};
    if (!log && control_has_failed(job.job, store))
        return {.status = Status::skip, .reason = fails_without_tool(job.info->control)};
    if (log && !log->opening.empty() && log->trouble.empty() && !log->interrupted)
        return {.status = Status::skip,
                .reason = "its process failed before the first case; see " + lifecycle_case(log->launch.lifecycle)};
    if (log && log->mpi_did_not_start)
        log = &store.first_failed_start(*log);
    return {.reason = log && !log->trouble.empty() ? log->trouble : never_launched,
            .launch = log ? log->directory : ""};
}

void make_error(CaseResult& result, const std::string& reason)
{
    result.status = Status::error;
    result.reason = reason;
}

/// For each other case, how many findings of `result` it has taken over or excused.
std::map<std::string, std::size_t> other_cases(const CaseResult& result, Disposition disposition)
{
    std::map<std::string, std::size_t> counts;
    for (const Finding& finding : result.set_aside)
        if (finding.disposition == disposition)
            ++counts[finding.other_case];
    return counts;
}

/// Lets the findings decide the status of a case that is no error.
void settle(CaseResult& result, bool gave_up)
{
    std::vector<std::string> owners;
    for (const auto& [owner, count] : other_cases(result, Disposition::left_to_owner)) {
        owners.push_back(owner);
        result.notes.push_back(fmt::format("passed over {} that {} reports", counted(count, "fault"), owner));
    }
    for (const Finding& finding : result.set_aside)
        if (finding.disposition == Disposition::dismissed)
            result.notes.push_back("dismissed a failure: " + finding.doubt);
    const auto controls = other_cases(result, Disposition::excused);
    if (!controls.empty())
        result.exercised.clear();
    if (result.status == Status::error)
        return;
    if (!result.findings.empty()) {
        result.status = result.status_of_findings();
    } else if (!controls.empty()) {
        result.status = Status::skip;
        result.reason = fails_without_tool(controls.begin()->first);
    } else if (result.status == Status::skip && !owners.empty()) {
        result.reason = "a step that it builds on is broken; see " + join(owners, ", ");
    } else if (result.status == Status::skip && result.reason.empty()) {
        result.reason = "it checked nothing" + (result.notes.empty() ? "" : ": " + result.notes.front());
    }
    if (result.status != Status::skip && !result.reason.empty()) {
        if (!gave_up)
            result.notes.push_back("skipped in part: " + result.reason);
        result.reason.clear();
    }
}

CaseResult result_of(const JobFindings& job, const AttemptStore& store)
{
    const Tried* tried = job.history && !job.history->first.empty() ? &decisive_attempt(*job.history) : nullptr;
    CaseResult result = tried ? result_of_attempts(*job.history) : result_without_attempts(job, store);
    for (const Sighting& sighting : job.sightings) {
        (sighting.finding.set_aside() ? result.set_aside : result.findings).push_back(sighting.finding);
        if (!sighting.unjudged.empty() && sighting.finding.disposition != Disposition::left_to_owner)
            make_error(result, sighting.unjudged);
    }
    const std::string transport = transport_of(job.job, store);
    for (Finding& finding : result.findings)
        finding.transport = transport;
    if (!store.wrong_launcher().empty() && job.job.skip.empty() && job.job.error.empty())
        make_error(result, store.wrong_launcher());
    // A launch that broke cannot vouch for a pass. A failure that was recorded stays one.
    if (tried && !tried->log->trouble.empty() && result.status != Status::error) {
        if (std::ranges::any_of(result.findings, &Finding::failing))
            result.notes.push_back("its launch broke: " + tried->log->trouble);
        else
            make_error(result, tried->log->trouble);
    }
    settle(result, tried && tried->attempt->outcome == Outcome::aborted);
    if (const std::string obstacle = transport_obstacle(job.job, store);
        !obstacle.empty() && job.job.skip.empty() && store.wrong_launcher().empty() &&
        (!job.history || job.job.id == transport_case)) {
        result.status = Status::skip;
        result.reason = obstacle;
        // An entry of `exercised` holds only for a case that has a launch.
        result.launch = store.history_of(transport_probe(job.job))->launch->directory;
    }
    result.id = job.job.id;
    result.np = job.job.np;
    result.rules = job.info->rules;
    result.env = job.job.env;
    result.params = job.job.params;
    result.repeat = job.job.repeat;
    result.required = job.job.required;
    result.unplanned = !job.planned;
    result.invalid_call = job.info->invalid_call;
    return result;
}

} // namespace

std::vector<CaseResult> case_results(const AttemptStore& store)
{
    if (!store.plan().trouble.empty())
        return {{.id = "harness/worker", .reason = store.plan().trouble}};
    std::vector<CaseResult> results;
    for (const JobFindings& job : attribute(store))
        if (job.planned || !job.sightings.empty())
            results.push_back(result_of(job, store));
    return results;
}

Coverage coverage_of(const AttemptStore& store, const std::vector<CaseResult>& results)
{
    if (!store.plan().subjects.empty())
        return {0, store.plan().standard_cases.size()};
    std::set<std::string> judged;
    for (const History& history : store.histories())
        if (!history.first.empty() && decisive_attempt(history).attempt->tool != ToolUse::tried &&
            store.plan().standard_cases.contains(history.job.id))
            judged.insert(history.job.id);
    for (const Job& job : store.plan().jobs)
        if (store.plan().standard_cases.contains(job.id) && control_has_failed(job, store))
            judged.insert(job.id);
    std::set<std::string> planned;
    // A case in which the opening itself crashes has not opened MPI_T either, but it has its verdict.
    const auto has_crash = [](const std::vector<Finding>& findings) {
        return std::ranges::count(findings, Kind::crash, &Finding::kind) > 0;
    };
    for (const CaseResult& result : results)
        if ((has_crash(result.findings) || has_crash(result.set_aside)) &&
            store.plan().standard_cases.contains(result.id))
            judged.insert(result.id);
    for (const CaseResult& result : results) {
        if (result.status == Status::error)
            judged.erase(result.id);
        if (!result.unplanned)
            planned.insert(result.id);
    }
    std::erase_if(judged, [&](const std::string& id) { return !planned.contains(id); });
    Coverage coverage{judged.size(), store.plan().standard_cases.size()};
    for (const std::string& id : planned)
        if (store.plan().standard_cases.contains(id) && !judged.contains(id))
            coverage.missing.push_back(id);
    return coverage;
}

} // namespace mpitcheck
