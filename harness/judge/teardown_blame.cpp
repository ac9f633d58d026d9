// Who is to blame when a process fails as it closes: a case that it ran, or the lifecycle as such.
#include "harness/judge/attribution.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

/// A crash may come with another signal each time, so only its call site and kind are compared.
bool fails_to_close_alike(const std::vector<Tried>& attempts, const Finding& finding)
{
    for (const Tried& tried : attempts)
        for (const BadClosing& closing : tried.log->bad_closings)
            for (const Finding& other : closing.findings)
                if (site_of(other) == site_of(finding) && other.kind == finding.kind)
                    return true;
    return false;
}

/// Whether a process that ran no case closed without `finding`. If so, some case must cause it.
bool needs_a_case(const Finding& finding, const History* control)
{
    if (!control || control->first.empty())
        return false;
    const LaunchLog& log = *control->first.back().log;
    return (log.closed || !log.bad_closings.empty()) && !fails_to_close_alike(control->first, finding);
}

/// The finding goes under the case's own rule, since what the case did has caused it.
void blame_case(JobFindings& job, Finding finding, const Tried& tried, const AttemptStore& store)
{
    const Rule rule = store.catalogue().first_applicable(job.info->rules, store.plan().description.mpi.standard);
    finding.rule = rule.id;
    if (fails(finding.level))
        finding.level = rule.level;
    finding.detail += finding.detail.empty() ? "after the case had ended" : ", after the case had ended";
    job.add({.finding = std::move(finding), .seen_in = {tried}, .while_closing = true});
}

void blame(Attribution& attribution, const LaunchLog& log, const BadClosing& closing, Finding finding,
           const AttemptStore& store)
{
    const auto was_unjudged = [&](std::size_t position) { return log.attempts[position].outcome == Outcome::error; };
    if (std::ranges::any_of(closing.suspects, was_unjudged))
        finding.put_in_doubt("it came after a case that could not go on, and may have left requests pending");
    const Job lifecycle = lifecycle_job(log.launch);
    const Tried last{&log, closing.suspects.empty() ? nullptr : &log.attempts[closing.suspects.back()]};
    Sighting unexplained{.finding = finding, .seen_in = {last}, .while_closing = true, .controls = {lifecycle}};
    if (needs_a_case(finding, store.history_of(lifecycle))) {
        for (const std::size_t position : closing.suspects) {
            const Job& suspect = log.attempts[position].entry.job;
            if (closing.suspects.size() == 1 || fails_to_close_alike(store.history_of(suspect)->confirming, finding))
                return blame_case(attribution.of(suspect, store), finding, last, store);
            unexplained.suspects.push_back(suspect);
        }
    }
    JobFindings& job = attribution.of(lifecycle, store);
    job.add(std::move(unexplained));
    job.launch = log.directory;
}

} // namespace

Attribution blame_teardown(Attribution attribution, const AttemptStore& store)
{
    for (const LaunchLog& log : store.logs())
        for (const BadClosing& closing : log.bad_closings)
            for (const Finding& finding : closing.findings)
                blame(attribution, log, closing, finding, store);
    return attribution;
}

} // namespace mpitcheck
