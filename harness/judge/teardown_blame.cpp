// Who is to blame when a process fails as it closes: a case that it ran, or the lifecycle as such.
#include "harness/judge/attribution.hpp"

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
void blame_case(JobFindings& job, Finding finding, bool conclusive, const AttemptStore& store)
{
    const Rule rule = store.catalogue().first_applicable(job.info->rules, store.plan().description.mpi.standard);
    finding.rule = rule.id;
    if (fails(finding.level))
        finding.level = rule.level;
    finding.detail += finding.detail.empty() ? "after the case had ended" : ", after the case had ended";
    job.add({.finding = std::move(finding), .conclusive = conclusive, .while_closing = true});
}

void blame(Attribution& attribution, const LaunchLog& log, const BadClosing& closing, const Finding& finding,
           const AttemptStore& store)
{
    const Job lifecycle = lifecycle_job(log.launch);
    Sighting unexplained{.finding = finding, .conclusive = true, .while_closing = true, .controls = {lifecycle}};
    if (needs_a_case(finding, store.history_of(lifecycle))) {
        bool all_cleared = !closing.suspects.empty();
        for (const std::size_t position : closing.suspects) {
            const Attempt& attempt = log.attempts[position];
            const std::vector<Tried>& alone = store.history_of(attempt.entry.job)->confirming;
            const bool sole = closing.suspects.size() == 1;
            if (sole || fails_to_close_alike(alone, finding))
                return blame_case(attribution.of(attempt.entry.job, store), finding,
                                  sole && attempt.conclusive && !finding.unconfirmed(), store);
            all_cleared = all_cleared && !alone.empty() && alone.back().log->closed;
            unexplained.suspects.push_back(attempt.entry.job);
        }
        if (all_cleared)
            unexplained.finding.put_in_doubt("it came after several cases, and after none of them alone");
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
