// A control makes a case's calls without MPI_T, to show whether MPI_T is to blame. A case may name one. For a failure
// to start, the control is the lifecycle that starts MPI and nothing else.
#include "harness/judge/attribution.hpp"

#include "harness/judge/signs.hpp"
#include "harness/model/format.hpp"
#include "harness/model/transport.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

bool ran_through(const History* control)
{
    return control && !control->first.empty() && control->first.back().attempt->outcome != Outcome::error;
}

void await(Sighting& sighting, const Job& control, const std::string& claim)
{
    sighting.unjudged = fmt::format("it failed, but {} has not shown that {}", control.id, claim);
    sighting.finding.put_in_doubt(sighting.unjudged);
}

/// A rank that the launcher kills cannot always say which call it was in.
bool may_be_mpi_start(const Finding& finding)
{
    return starts_mpi(finding.call) || (finding.call.empty() && finding.kind == Kind::crash);
}

bool is_tool_start(const Finding& finding)
{
    return finding.call == "MPI_T_init_thread" && (finding.kind != Kind::wrong || finding.expected == "MPI_SUCCESS");
}

/// Whether some launch has had MPI up under the settings of `plain`, on at least as many ranks.
bool mpi_has_started(const Job& plain, const AttemptStore& store)
{
    return std::ranges::any_of(store.logs(), [&](const LaunchLog& log) {
        const Launch& launch = log.launch;
        return launch.lifecycle != Lifecycle::bare && launch.lifecycle != Lifecycle::tool && launch.env == plain.env &&
               launch.np >= plain.np && !log.attempts.empty();
    });
}

/// On a machine where MPI cannot start at all, a failure to start says nothing about the tool interface.
void hold_against_plain_start(const JobFindings& job, Sighting& sighting, const AttemptStore& store)
{
    const bool of_mpi = job.info->lifecycle == Lifecycle::bare && may_be_mpi_start(sighting.finding);
    if (sighting.while_closing || (!of_mpi && !is_tool_start(sighting.finding)))
        return;
    const Job plain{lifecycle_case(Lifecycle::workload), job.job.np,
                    job.history ? job.history->launch->launch.env : job.job.env};
    const History* control = store.history_of(plain);
    if (control && control->first.empty() && !control->launch->trouble.empty() && !control->launch->interrupted) {
        const LaunchLog& log = *control->launch;
        sighting.unjudged = (log.mpi_did_not_start ? store.first_failed_start(log) : log).trouble;
        if (of_mpi)
            sighting.finding.excuse_by(plain.id);
        else
            sighting.finding.put_in_doubt(sighting.unjudged);
    } else if (store.has_case(plain.id) && !mpi_has_started(plain, store)) {
        sighting.controls.push_back(plain);
        await(sighting, plain, "MPI can start here");
    }
}

void hold_against_own_control(const JobFindings& job, Sighting& sighting, const Attribution& before,
                              const AttemptStore& store)
{
    const Job wanted{job.info->control, job.job.np, job.job.env};
    sighting.controls.push_back(wanted);
    const History* control = store.find_history(wanted.id, wanted.env, wanted.np);
    if (!ran_through(control))
        return await(sighting, wanted, "the same steps work without MPI_T");
    Finding& finding = sighting.finding;
    for (const Sighting& shown : before.find(control->job)->sightings) {
        if (symptom_of(shown.finding) == symptom_of(finding))
            return finding.excuse_by(wanted.id);
        if (shown.finding.failing())
            finding.put_in_doubt(
                fmt::format("without MPI_T the same steps fail too, in another way; see {}", wanted.id));
    }
}

/// Whether a workload meets a fault of MPI itself can depend on the heap. So one may survive without a tool and die
/// with one, in just the way that others died without.
void hold_against_plain_workloads(Finding& finding, const Attribution& before)
{
    const auto place_of = [](const Finding& it) {
        return std::tuple(it.kind, it.call, it.actual, last_words(it),
                          it.addresses.empty() ? "" : it.addresses.front());
    };
    if (finding.rule != "workload.watched" || finding.kind != Kind::crash)
        return;
    for (const JobFindings& job : before)
        for (const Sighting& shown : job.sightings)
            if (shown.finding.rule == "workload.plain" && place_of(shown.finding) == place_of(finding))
                return finding.excuse_by(job.job.id);
}

} // namespace

bool control_has_failed(const Job& job, const AttemptStore& store)
{
    const History* control = store.find_history(store.info_of(job.id).control, job.env, job.np);
    const auto failed = [](const Tried& tried) {
        return tried.log->trouble.empty() && std::ranges::any_of(tried.attempt->seen.findings, &Finding::failing);
    };
    return control && std::ranges::any_of(control->first, failed) &&
           (control->confirming.empty() || std::ranges::any_of(control->confirming, failed)) &&
           mpi_has_started({lifecycle_case(Lifecycle::workload), job.np, job.env}, store);
}

Attribution apply_controls(Attribution attribution, const AttemptStore& store)
{
    const Attribution before = attribution;
    std::set<std::string> control_cases;
    for (const CaseInfo& info : store.plan().description.cases)
        control_cases.insert(info.control);
    for (JobFindings& job : attribution) {
        for (Sighting& sighting : job.sightings) {
            if (sighting.finding.set_aside())
                continue;
            // What a control finds is no matter of the tool interface, unless the user asked for that very case.
            // Nor is a transport that does not work on these hosts.
            if ((!job.planned && control_cases.contains(job.job.id)) ||
                (job.job.id == transport_case && !chosen_transport(job.job.env).empty())) {
                sighting.finding.excuse_by(job.job.id);
                continue;
            }
            hold_against_plain_start(job, sighting, store);
            if (store.has_case(job.info->control) && sighting.unjudged.empty())
                hold_against_own_control(job, sighting, before, store);
            hold_against_plain_workloads(sighting.finding, before);
        }
    }
    return attribution;
}

} // namespace mpitcheck
