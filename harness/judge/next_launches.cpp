#include "harness/judge/next_launches.hpp"

#include "harness/judge/attribution.hpp"
#include "harness/judge/known.hpp"
#include "harness/judge/transport_probe.hpp"
#include "harness/model/exploring.hpp"
#include "harness/model/transport.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

/// The cases that own `rule` and have not run. If one owner has reported the finding already, only the owners for other
/// phases of MPI are wanted, since a fault in one phase says nothing about another.
std::vector<Job> missing_owners(const JobFindings& job, const std::string& rule, bool has_owner,
                                const AttemptStore& store)
{
    std::vector<Job> owners;
    for (const CaseInfo& other : store.plan().description.cases) {
        const bool wanted =
            !has_owner || (other.lifecycle != job.info->lifecycle && other.lifecycle != Lifecycle::bare);
        if (wanted && other.cites(rule) && !other.auxiliary && shares_phase(*job.info, other) &&
            !store.find_history(other.id, job.job.env, 0))
            owners.push_back({other.id, other.ranks.front(), job.job.env});
    }
    return owners;
}

/// The controls and owners that could still set a finding of the job aside.
std::vector<Job> missing_explanations(const JobFindings& job, const AttemptStore& store)
{
    std::vector<Job> missing;
    std::set<std::pair<std::string, bool>> borrowed;
    for (const Sighting& sighting : job.sightings) {
        const Finding& finding = sighting.finding;
        // The explorer's findings depend on its earlier calls, which no owner would repeat.
        if (finding.disposition != Disposition::excused && finding.disposition != Disposition::dismissed &&
            !job.info->cites(finding.rule) && !is_lifecycle_case(job.job.id) && job.job.id != explorer_case)
            borrowed.emplace(finding.rule, finding.disposition == Disposition::left_to_owner);
        for (const Job& control : sighting.controls)
            if (!finding.set_aside() && store.has_case(control.id) &&
                !store.find_history(control.id, control.env, control.np))
                missing.push_back(control);
    }
    for (const auto& [rule, has_owner] : borrowed)
        std::ranges::move(missing_owners(job, rule, has_owner, store), std::back_inserter(missing));
    return missing;
}

/// Whether the baseline has an entry with `needs` for a rule that the job checks or breaks. A run that checks the names
/// of the variables lists them too, so that a later one can be held against it.
bool wants_offers(const JobFindings& job, const Baseline& baseline)
{
    if (job.planned && job.job.id == names_case)
        return true;
    return std::ranges::any_of(baseline.known, [&](const KnownFinding& entry) {
        const auto has_its_rule = [&](const Sighting& it) { return it.finding.rule == entry.rule; };
        return !entry.needs.empty() && job.history &&
               (job.info->cites(entry.rule) || std::ranges::any_of(job.sightings, has_its_rule));
    });
}

/// Whether the baseline knows a rule that the job breaks only under some transports.
bool wants_transport(const JobFindings& job, const Baseline& baseline)
{
    return std::ranges::any_of(baseline.known, [&](const KnownFinding& entry) {
        const auto has_its_rule = [&](const Sighting& it) { return it.finding.rule == entry.rule; };
        return !entry.transport.empty() && std::ranges::any_of(job.sightings, has_its_rule);
    });
}

/// For a call that crashed on every variable in one case: whether another case has made it without a crash. If so, the
/// cause was the first case's setting.
bool works_in_another_case(const CallSite& site, Lifecycle lifecycle, const AttemptStore& store)
{
    const auto made_the_call = [&](const Attempt& attempt) {
        return !attempt.left_out.contains(site) && attempt.killed_by.empty() &&
               attempt.seen.exercised.contains(site.rule) &&
               std::ranges::any_of(attempt.seen.calls, [&](const CallTally& it) { return it.call == site.call; });
    };
    return std::ranges::any_of(store.logs(), [&](const LaunchLog& log) {
        return log.launch.lifecycle == lifecycle && std::ranges::any_of(log.attempts, made_the_call);
    });
}

} // namespace

std::vector<Job> leading_controls(const AttemptStore& store)
{
    // A control runs first only if it serves more cases than this, so it adds under a tenth to their launches.
    constexpr std::size_t few = 10;
    std::map<std::tuple<std::string, int, Settings>, std::set<std::string>> cases_by_control;
    for (const Job& job : store.plan().jobs) {
        const std::string& control = store.info_of(job.id).control;
        if (job.skip.empty() && job.error.empty() && store.has_case(control))
            cases_by_control[{control, job.np, job.env}].insert(job.id);
    }
    std::vector<Job> controls;
    for (const auto& [control, cases] : cases_by_control) {
        const auto& [id, np, env] = control;
        if (cases.size() > few)
            controls.push_back({id, np, env});
    }
    for (const Job& job : store.plan().jobs)
        if (job.skip.empty() && job.error.empty() && !chosen_transport(job.env).empty() &&
            std::ranges::count(controls, transport_probe(job).key(), &Job::key) == 0)
            controls.push_back(transport_probe(job));
    return controls;
}

std::vector<Entry> continuation(const AttemptStore& store, const LaunchLog& log)
{
    // A start that hung may only have been slow. Where that happens again and again, it was not.
    constexpr int max_slow_starts = 4;
    if (log.interrupted || log.launch.entries.front().confirming)
        return {};
    if (log.attempts.empty() && log.start_hung &&
        std::ranges::count(store.logs(), true, &LaunchLog::start_hung) <= max_slow_starts)
        return log.launch.entries;
    if (log.attempts.empty() || !log.trouble.empty())
        return {};
    std::vector<Entry> entries(log.launch.entries.begin() + std::ssize(log.attempts), log.launch.entries.end());
    const Attempt& last = log.attempts.back();
    Entry again = last.entry;
    // A crash that earlier calls have prepared can strike any variable, so skipping variables may never end it.
    constexpr std::size_t max_restarts = 2;
    if (again.job.id == explorer_case && (again.traced || again.fatal_subjects.size() >= max_restarts))
        return entries;
    // The worker resumes a forked sweep by itself, unless that has waited out its limit.
    const bool worker_left = last.outcome == Outcome::timeout && !log.closed;
    if (!last.fatal || (again.fork && !worker_left) ||
        !again.resume_after(*last.fatal, last.outcome == Outcome::timeout, last.never_returned, log.launch.fatal_sites))
        return entries;
    entries.insert(entries.begin(), again);
    // The case crashed in a call that it only builds on. A scout finds all variables that crash it in one launch.
    if (!store.info_of(again.job.id).cites(last.fatal->rule))
        for (const CaseInfo& info : store.plan().description.cases)
            if (info.scout && info.lifecycle == log.launch.lifecycle && info.cites(last.fatal->rule) &&
                !store.find_history(info.id, again.job.env, again.job.np))
                entries.push_back({{info.id, again.job.np, again.job.env, {}, again.job.repeat}});
    return entries;
}

std::vector<Batch> follow_ups(const AttemptStore& store)
{
    const Baseline baseline = for_build(store.plan().baseline, store.offers());
    Round wanted;
    const Attribution attribution = attribute(store);
    for (const JobFindings& job : attribution) {
        const Job offers{offers_case, 1, store.plan().jobs.front().env};
        if (wants_offers(job, baseline) && store.has_case(offers.id) && !store.history_of(offers))
            add_once(wanted.alone, {offers});
        if (const Job probe = transport_probe(job.job); chosen_transport(probe.env).empty() &&
                                                        wants_transport(job, baseline) && store.has_case(probe.id) &&
                                                        !store.history_of(probe))
            add_once(wanted.alone, {probe});
        const std::vector<Job> others = missing_explanations(job, store);
        for (const Job& other : others)
            add_once(wanted.alone, {other});
        // A control or an owner may yet explain the finding, and so spare the launches for its retries.
        if (others.empty())
            wanted.add_retries(job, store);
    }
    return wanted.batches();
}

std::set<CallSite> fatal_sites(const AttemptStore& store, const Launch& launch)
{
    // A bare case passes through every phase, so all crashes apply to it. Its own crashes apply to no other case.
    const auto relevant = [&](Lifecycle other) {
        return other != Lifecycle::bare && (other == launch.lifecycle || launch.lifecycle == Lifecycle::bare);
    };
    std::set<CallSite> sites;
    for (const LaunchLog& log : store.logs()) {
        for (const Attempt& attempt : log.attempts) {
            if (relevant(log.launch.lifecycle) && chosen_transport(log.launch.env) == chosen_transport(launch.env)) {
                sites.insert(attempt.killed_by.begin(), attempt.killed_by.end());
                for (const CallSite& site : attempt.left_out)
                    if (!works_in_another_case(site, log.launch.lifecycle, store))
                        sites.insert(site);
            }
        }
    }
    if (!launch.entries.front().confirming)
        return sites;
    // A confirmation avoids only the crashes that their rule's own case has reported.
    std::set<CallSite> owned;
    for (const JobFindings& job : attribute(store)) {
        for (const Sighting& sighting : job.sightings) {
            const Finding& finding = sighting.finding;
            const CallSite site = finding.general ? on_every_subject(site_of(finding)) : site_of(finding);
            if (finding.disposition == Disposition::stands && job.info->cites(finding.rule) &&
                relevant(job.info->lifecycle) && sites.contains(site))
                owned.insert(site);
        }
    }
    return owned;
}

} // namespace mpitcheck
