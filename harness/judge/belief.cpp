// A failure may be the doing of another case, of a fork, of a busy machine or of chance. This weighs where it was seen
// against the tries in which it stayed away.
#include "harness/judge/attribution.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

/// A fault that strikes every other process escapes this many tries once in 32 runs.
constexpr int max_retries = 5;
/// For a case that is slow, a launch of many cases, and a hang that only forks have.
constexpr int max_costly_retries = 2;
constexpr double slow_case_seconds = 0.3;

bool is_retry(const Tried& tried)
{
    return tried.log->launch.entries.front().confirming;
}

/// A library need not survive a fork, nor what a case leaves behind that gives up half way.
bool is_in_bad_company(const Tried& tried)
{
    if (!tried.attempt || !tried.attempt->shared)
        return false;
    const auto gave_up = [](const Attempt& it) {
        return !it.entry.fork && (it.outcome == Outcome::aborted || it.outcome == Outcome::error);
    };
    return tried.attempt->entry.fork || std::any_of(tried.log->attempts.data(), tried.attempt, gave_up);
}

struct Evidence {
    std::set<const LaunchLog*> launches;
    bool alone = false;       ///< in a process that ran nothing else
    bool credible = false;    ///< in one that was in no bad company
    bool retried = false;     ///< in such a one that was a retry
    bool whole_limit = false; ///< for a timeout

    void add(const Sighting& sighting)
    {
        for (const Tried& tried : sighting.seen_in) {
            launches.insert(tried.log);
            alone = alone || !tried.attempt || !tried.attempt->shared;
            credible = credible || !is_in_bad_company(tried);
            retried = retried || (is_retry(tried) && !is_in_bad_company(tried));
            whole_limit = whole_limit || !sighting.finding.short_limit;
        }
    }
};

/// What the whole run shows of each failure. It is confirmed once, not for each subject, phase, rank count and
/// transport.
class Dossier {
public:
    Dossier(const Attribution& attribution, const AttemptStore& store)
    {
        for (const CaseInfo& info : store.plan().description.cases)
            controls_.insert(info.control);
        for (const JobFindings& job : attribution) {
            for (const Sighting& sighting : job.sightings) {
                by_cause_[cause_of(sighting.finding)].add(sighting);
                by_place_[place_of(job, sighting.finding)].add(sighting);
            }
        }
        for (const JobFindings& job : attribution)
            for (const Sighting& sighting : job.sightings)
                if (sighting.finding.kind == Kind::timeout && proves(job, sighting.finding))
                    hanging_calls_.insert(sighting.finding.call);
    }

    bool believes(const JobFindings& job, const Finding& finding) const
    {
        return proves(job, finding) || (finding.short_limit && hanging_calls_.contains(finding.call));
    }

private:
    using Place = std::tuple<const JobFindings*, CallSite, Kind>;

    /// The wording of a wrong result may vary from try to try, and so may the rank whose call stands for a deadlock.
    static Place place_of(const JobFindings& job, const Finding& finding)
    {
        return {&job, finding.kind == Kind::timeout ? CallSite{} : site_of(finding), finding.kind};
    }

    bool proves(const JobFindings& job, const Finding& finding) const
    {
        // Libraries and launchers also die now and then without MPI_T, and a failed control excuses other cases.
        const bool takes_two =
            controls_.contains(job.job.id) || (finding.kind == Kind::crash && !finding.call.starts_with("MPI_T_"));
        const auto suffices = [&](const Evidence& it) {
            const bool came_back = it.credible && it.launches.size() > 1;
            if (finding.kind == Kind::timeout)
                return came_back && it.retried && it.whole_limit;
            // A race need not show twice.
            return came_back || job.info->race || (it.alone && !takes_two);
        };
        return suffices(by_cause_.at(cause_of(finding))) || suffices(by_place_.at(place_of(job, finding)));
    }

    std::set<std::string> controls_, hanging_calls_;
    std::map<CauseKey, Evidence> by_cause_;
    std::map<Place, Evidence> by_place_;
};

/// Whether the try came to the call of the finding, and past it.
bool stayed_away(const Sighting& sighting, const Tried& tried, const CaseInfo& info)
{
    const Attempt& attempt = *tried.attempt;
    const Finding& finding = sighting.finding;
    if (std::ranges::count(sighting.seen_in, tried.log, &Tried::log) > 0 || attempt.outcome == Outcome::error)
        return false;
    if (sighting.while_closing)
        return attempt.outcome == Outcome::completed && tried.log->closed;
    if (is_lifecycle_case(info.id))
        return true;
    if (finding.kind == Kind::timeout)
        return attempt.outcome != Outcome::timeout;
    const auto avoids_it = [&](const CallSite& site) {
        return (site.subject == finding.subject || site.subject == every_subject) && !info.cites(site.rule);
    };
    return attempt.outcome == Outcome::completed && attempt.seen.checks > 0 &&
           !attempt.left_out.contains(on_every_subject(site_of(finding))) &&
           !attempt.entry.fatal_subjects.contains(finding.subject) &&
           std::ranges::none_of(tried.log->launch.fatal_sites, avoids_it);
}

/// For a failure that is not believed. Until some retry has passed its call, it stands.
void weigh_retries(Sighting& sighting, const JobFindings& job, const AttemptStore& store)
{
    Finding& finding = sighting.finding;
    const Tried& first = sighting.seen_in.front();
    const History never_launched;
    const History& own = job.history ? *job.history : never_launched;
    const bool had_company = first.attempt && first.attempt->shared;
    const History& companions = had_company ? *store.history_of(first.attempt->entry.job) : never_launched;
    const auto passes_among = [&](const std::vector<Tried>& tries) {
        return std::ranges::count_if(tries, [&](const Tried& it) { return stayed_away(sighting, it, *job.info); });
    };
    const auto alone = passes_among(own.confirming) + (is_lifecycle_case(job.job.id) ? passes_among(own.first) : 0);
    const auto in_company = passes_among(companions.in_company);

    if (alone > 0 && finding.kind == Kind::timeout && !fails(finding.level))
        return finding.dismiss("it returned in time with the machine to itself");
    const ToolUse tool = first.attempt ? first.attempt->tool : first.log->tool;
    if (alone > 0 && finding.kind == Kind::timeout && starts_mpi(finding.call) && tool == ToolUse::none)
        return finding.dismiss("MPI was slow to start once, before any call of MPI_T");

    const bool is_slow = finding.kind == Kind::wrong && had_company && first.attempt->seen.seconds > slow_case_seconds;
    const bool is_quick_fork = had_company && first.attempt->entry.fork && finding.kind != Kind::timeout && !is_slow;
    sighting.retry_alone = own.retries_alone < (is_slow ? max_costly_retries : max_retries);
    if (had_company && (alone > 0 || !sighting.retry_alone) &&
        companions.retries_in_company < (is_quick_fork ? max_retries
                                         : is_slow     ? 1
                                                       : max_costly_retries))
        sighting.retry_in_company = first;
    if (alone + in_company == 0)
        return;
    if (in_company == 0 && std::ranges::any_of(sighting.seen_in, is_retry))
        finding.dismiss("it comes in every fork, or after a case that gave up, and never alone");
    else
        finding.leave_undecided(fmt::format("it came in {}, and stayed away in {} alone and {} in the same company",
                                            first.log->directory, counted(alone, "further run"), in_company));
}

/// Its rerun line would not show it.
void note_need_of_company(Sighting& sighting, const JobFindings& job)
{
    const auto is_shared = [](const Tried& it) { return it.attempt && it.attempt->shared; };
    const auto passed = [&](const Tried& it) { return stayed_away(sighting, it, *job.info); };
    if (!job.history || !std::ranges::all_of(sighting.seen_in, is_shared) ||
        std::ranges::none_of(job.history->confirming, passed))
        return;
    std::string& detail = sighting.finding.detail;
    detail += fmt::format("{}not seen alone, but after the cases ahead of it in {}", detail.empty() ? "" : "; ",
                          sighting.seen_in.front().log->directory);
}

void decide(Sighting& sighting, const JobFindings& job, const Dossier& dossier, const AttemptStore& store)
{
    Finding& finding = sighting.finding;
    if (!store.wrong_launcher().empty())
        return finding.put_in_doubt(store.wrong_launcher());
    if (sighting.seen_in.empty() || (!fails(finding.level) && finding.kind != Kind::timeout))
        return;
    sighting.believed = dossier.believes(job, finding);
    if (sighting.believed)
        return note_need_of_company(sighting, job);
    if (!finding.short_limit)
        weigh_retries(sighting, job, store);
    else if (fails(finding.level))
        finding.leave_undecided("it was not waited for, since another call hangs");
    else
        finding.dismiss("it was not waited for, since another call hangs");
}

} // namespace

Attribution decide_belief(Attribution attribution, const AttemptStore& store)
{
    const Dossier dossier(attribution, store);
    for (JobFindings& job : attribution)
        for (Sighting& sighting : job.sightings)
            decide(sighting, job, dossier, store);
    return attribution;
}

} // namespace mpitcheck
