#include "harness/judge/next_launches.hpp"

#include "harness/judge/attribution.hpp"
#include "harness/judge/known.hpp"
#include "harness/model/exploring.hpp"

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

bool is_control(const std::string& id, const AttemptStore& store)
{
    return std::ranges::count(store.plan().description.cases, id, &CaseInfo::control) > 0;
}

/// Whether anything would come of believing it.
bool matters(const JobFindings& job, const Sighting& sighting, const AttemptStore& store)
{
    const Disposition disposition = sighting.finding.disposition;
    return is_control(job.job.id, store) ||
           (disposition != Disposition::left_to_owner && disposition != Disposition::excused);
}

/// The job by itself, without the deaths that are believed already.
Entry retry_alone(const JobFindings& job)
{
    Entry entry{.job = job.job, .confirming = true};
    for (const Sighting& sighting : job.sightings) {
        const Finding& finding = sighting.finding;
        if (finding.kind == Kind::wrong || finding.subject.empty() || (!sighting.believed && !finding.set_aside()))
            continue;
        if (finding.general && sighting.believed)
            entry.left_out.insert(on_every_subject(site_of(finding)));
        else if (sighting.believed || finding.disposition == Disposition::left_to_owner)
            entry.fatal_subjects.insert(finding.subject);
    }
    return entry;
}

/// The launch of these attempts once more, as far as they need it. A fork needs no other case.
Batch retry_in_company(const LaunchLog& log, const std::set<const Attempt*>& wanted)
{
    Batch batch;
    const Attempt* last_unforked = nullptr;
    for (const Attempt* attempt : wanted)
        last_unforked = attempt->entry.fork ? last_unforked : attempt;
    for (const Attempt& attempt : log.attempts) {
        if (!wanted.contains(&attempt) && (attempt.entry.fork || !last_unforked || &attempt > last_unforked))
            continue;
        Entry& entry = batch.emplace_back(attempt.entry);
        entry.confirming = entry.in_company = true;
    }
    return batch;
}

/// The retries of one round. A cause is tried in one job at a time.
class Retries {
public:
    void add(const JobFindings& job, const Sighting& sighting)
    {
        if ((!sighting.retry_alone && !sighting.retry_in_company) ||
            !causes_.emplace(job.job.env, cause_of(sighting.finding)).second)
            return;
        if (sighting.retry_alone)
            add_once(alone, retry_alone(job));
        if (sighting.retry_in_company)
            companies_[sighting.retry_in_company->log].insert(sighting.retry_in_company->attempt);
    }

    std::vector<Batch> batches() const
    {
        std::vector<Batch> all;
        if (!alone.empty())
            all.push_back(alone);
        for (const auto& [log, wanted] : companies_)
            all.push_back(retry_in_company(*log, wanted));
        return all;
    }

    Batch alone;

private:
    std::set<std::pair<Settings, CauseKey>> causes_;
    std::map<const LaunchLog*, std::set<const Attempt*>> companies_;
};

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

void add_once(std::vector<Entry>& entries, const Entry& wanted)
{
    if (std::ranges::none_of(entries, [&](const Entry& entry) { return entry.job.key() == wanted.job.key(); }))
        entries.push_back(wanted);
}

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
    Retries wanted;
    const Attribution attribution = attribute(store);
    for (const JobFindings& job : attribution) {
        const Job offers{offers_case, 1, store.plan().jobs.front().env};
        if (wants_offers(job, baseline) && store.has_case(offers.id) && !store.history_of(offers))
            add_once(wanted.alone, {offers});
        const std::vector<Job> others = missing_explanations(job, store);
        for (const Job& other : others)
            add_once(wanted.alone, {other});
        // A control or an owner may yet explain the finding, and so spare the launches for its retries.
        if (!others.empty())
            continue;
        for (const Sighting& sighting : job.sightings) {
            if (!matters(job, sighting, store))
                continue;
            wanted.add(job, sighting);
            // Which case causes a failure while closing is worth asking once it is believed.
            for (const Job& suspect : sighting.suspects)
                if (!sighting.finding.unconfirmed() && (sighting.believed || !fails(sighting.finding.level)) &&
                    store.history_of(suspect)->retries_alone == 0)
                    add_once(wanted.alone, {.job = suspect, .confirming = true});
        }
    }
    return wanted.batches();
}

bool may_be_urgent(const AttemptStore& store, const LaunchLog& log)
{
    const auto has_timeout = [](const std::vector<Finding>& findings) {
        return std::ranges::any_of(findings,
                                   [](const Finding& it) { return it.kind == Kind::timeout && !it.short_limit; });
    };
    const auto is_urgent = [&](const Attempt& it) {
        return has_timeout(it.seen.findings) || (!it.seen.findings.empty() && is_control(it.entry.job.id, store));
    };
    return has_timeout(log.opening) || std::ranges::any_of(log.bad_closings, has_timeout, &BadClosing::findings) ||
           std::ranges::any_of(log.attempts, is_urgent);
}

Batch urgent_retry(const AttemptStore& store)
{
    for (const JobFindings& job : attribute(store)) {
        for (const Sighting& sighting : job.sightings) {
            if ((sighting.finding.kind != Kind::timeout && !is_control(job.job.id, store)) ||
                !matters(job, sighting, store))
                continue;
            if (sighting.retry_in_company)
                return retry_in_company(*sighting.retry_in_company->log, {sighting.retry_in_company->attempt});
            if (sighting.retry_alone)
                return {retry_alone(job)};
        }
    }
    return {};
}

std::set<CallSite> confirmed_hangs(const AttemptStore& store)
{
    std::set<CallSite> hangs;
    for (const JobFindings& job : attribute(store))
        for (const Sighting& sighting : job.sightings)
            if (const Finding& it = sighting.finding; it.kind == Kind::timeout && sighting.believed &&
                                                      fails(it.level) && !it.call.empty() && it.rule != default_rule)
                hangs.insert({it.rule, it.call});
    return hangs;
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
            if (relevant(log.launch.lifecycle)) {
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
