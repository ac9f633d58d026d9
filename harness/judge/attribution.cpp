#include "harness/judge/attribution.hpp"

namespace mpitcheck {
namespace {

/// A check under a rule of a later MPI is ignored, but a crash is not: it moves to a rule that this version has.
Finding under_a_rule_of_its_version(Finding finding, const CaseInfo& info, const AttemptStore& store)
{
    const std::string& standard = store.plan().description.mpi.standard;
    if (store.catalogue().get(finding.rule).applies_to(standard))
        return finding;
    const Rule rule = store.catalogue().first_applicable(info.rules, standard);
    finding.rule = rule.id;
    if (fails(finding.level))
        finding.level = rule.level;
    return finding;
}

void mark_general(JobFindings& job)
{
    std::set<CallSite> left_out;
    for (const Tried& tried : job.history->all())
        left_out.insert(tried.attempt->left_out.begin(), tried.attempt->left_out.end());
    for (Sighting& sighting : job.sightings)
        sighting.finding.general =
            sighting.finding.kind != Kind::wrong && left_out.contains(on_every_subject(site_of(sighting.finding)));
}

} // namespace

void JobFindings::add(Sighting sighting)
{
    // What only followed from another death is no evidence.
    if (sighting.finding.unconfirmed())
        sighting.seen_in.clear();
    const auto [position, fresh] = positions.try_emplace(key_of(sighting.finding), sightings.size());
    if (fresh) {
        sightings.push_back(std::move(sighting));
        return;
    }
    Sighting& earlier = sightings[position->second];
    merge_into(earlier.finding, sighting.finding);
    earlier.seen_in.insert(earlier.seen_in.end(), sighting.seen_in.begin(), sighting.seen_in.end());
    earlier.controls.insert(earlier.controls.end(), sighting.controls.begin(), sighting.controls.end());
    earlier.suspects.insert(earlier.suspects.end(), sighting.suspects.begin(), sighting.suspects.end());
}

JobFindings& Attribution::of(const Job& job, const AttemptStore& store)
{
    for (auto [it, end] = by_case_.equal_range(job.id); it != end; ++it)
        if (jobs_[it->second].job.key() == job.key())
            return jobs_[it->second];
    by_case_.emplace(job.id, jobs_.size());
    return jobs_.emplace_back(JobFindings{job, &store.info_of(job.id), store.history_of(job)});
}

const JobFindings* Attribution::find(const Job& job) const
{
    for (auto [it, end] = by_case_.equal_range(job.id); it != end; ++it)
        if (jobs_[it->second].job.key() == job.key())
            return &jobs_[it->second];
    return nullptr;
}

Job lifecycle_job(const Launch& launch)
{
    return {lifecycle_case(launch.lifecycle), launch.np, launch.env};
}

Attribution collect_findings(const AttemptStore& store)
{
    Attribution attribution;
    for (const Job& job : store.plan().jobs)
        attribution.of(job, store).planned = true;
    for (const History& history : store.histories()) {
        JobFindings& job = attribution.of(history.job, store);
        for (const Tried& tried : history.all())
            for (const Finding& finding : tried.attempt->seen.findings)
                job.add({under_a_rule_of_its_version(finding, *job.info, store), {tried}});
        mark_general(job);
    }
    for (const LaunchLog& log : store.logs()) {
        for (const Finding& finding : log.opening) {
            JobFindings& lifecycle = attribution.of(lifecycle_job(log.launch), store);
            lifecycle.add({finding, {{&log, nullptr}}});
            lifecycle.launch = log.directory;
        }
    }
    return attribution;
}

Attribution attribute(const AttemptStore& store)
{
    Attribution attribution = collect_findings(store);
    for (const auto pass : {blame_teardown, decide_belief, apply_controls, leave_to_owners, compare_with_plain_cases})
        attribution = pass(std::move(attribution), store);
    return attribution;
}

} // namespace mpitcheck
