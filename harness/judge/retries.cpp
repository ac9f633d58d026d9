#include "harness/judge/retries.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

bool is_control(const std::string& id, const AttemptStore& store)
{
    return std::ranges::count(store.plan().description.cases, id, &CaseInfo::control) > 0;
}

/// Whether anything would come of believing it.
bool matters(const JobFindings& job, const Sighting& sighting, const AttemptStore& store)
{
    const Disposition disposition = sighting.finding.disposition;
    return (disposition != Disposition::left_to_owner && disposition != Disposition::excused) ||
           is_control(job.job.id, store);
}

/// The job by itself, without the deaths that are believed already.
Entry retry_alone(const JobFindings& job)
{
    Entry entry{.job = job.job, .confirming = true};
    for (const Sighting& sighting : job.sightings) {
        const Finding& finding = sighting.finding;
        if (finding.kind == Kind::wrong || finding.subject.empty())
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

} // namespace

void add_once(std::vector<Entry>& entries, const Entry& wanted)
{
    if (std::ranges::none_of(entries, [&](const Entry& entry) { return entry.job.key() == wanted.job.key(); }))
        entries.push_back(wanted);
}

void Round::add_retries(const JobFindings& job, const AttemptStore& store)
{
    for (const Sighting& sighting : job.sightings) {
        const Finding& finding = sighting.finding;
        if (!matters(job, sighting, store))
            continue;
        // Which case causes a failure while closing is worth asking once it is believed.
        if (!finding.unconfirmed() && (sighting.believed || !fails(finding.level)))
            for (const Job& suspect : sighting.suspects)
                if (store.history_of(suspect)->retries_alone == 0)
                    add_once(alone, {.job = suspect, .confirming = true});
        const bool is_wanted = sighting.retry_alone || sighting.retry_in_company;
        if (!is_wanted || !causes_.insert(cause_of(finding)).second)
            continue;
        if (sighting.retry_alone)
            add_once(alone, retry_alone(job));
        if (sighting.retry_in_company)
            companies_[sighting.retry_in_company->log].insert(sighting.retry_in_company->attempt);
    }
}

std::vector<Batch> Round::batches() const
{
    std::vector<Batch> all;
    if (!alone.empty())
        all.push_back(alone);
    for (const auto& [log, wanted] : companies_)
        all.push_back(retry_in_company(*log, wanted));
    return all;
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
        const bool of_control = !job.sightings.empty() && is_control(job.job.id, store);
        for (const Sighting& sighting : job.sightings) {
            if ((sighting.finding.kind != Kind::timeout && !of_control) || !matters(job, sighting, store))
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

} // namespace mpitcheck
