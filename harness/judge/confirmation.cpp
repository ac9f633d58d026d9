// A failure in a forked process, or in one that ran other cases, may be their doing. A second run, alone, tells.
#include "harness/judge/attribution.hpp"

#include "harness/model/format.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

/// Whether the second run reached the call of the finding. Only then can it refute the finding.
bool reached(const Tried& confirmation, const Sighting& sighting, const CaseInfo& info)
{
    const Attempt& attempt = *confirmation.attempt;
    if (sighting.while_closing)
        return attempt.outcome == Outcome::completed && confirmation.log->closed;
    const std::string& subject = sighting.finding.subject;
    const auto avoids_it = [&](const CallSite& site) {
        return (site.subject == subject || site.subject == every_subject) && !info.cites(site.rule);
    };
    return attempt.outcome == Outcome::completed && attempt.seen.checks > 0 &&
           !attempt.left_out.contains(on_every_subject(site_of(sighting.finding))) &&
           !attempt.entry.fatal_subjects.contains(subject) &&
           std::ranges::none_of(confirmation.log->launch.fatal_sites, avoids_it);
}

} // namespace

bool needs_confirmation(const JobFindings& job, const Sighting& sighting)
{
    const bool may_be_slowness = job.info->quick_steps && sighting.finding.kind == Kind::timeout;
    return sighting.finding.failing() && !sighting.conclusive && (!job.info->race || may_be_slowness);
}

Attribution apply_confirmations(Attribution attribution, const AttemptStore& /*store*/)
{
    for (JobFindings& job : attribution) {
        // The wording of a wrong result may vary from run to run; that it is wrong alone too is confirmation enough.
        std::set<std::pair<CallSite, Kind>> seen_alone;
        for (const Sighting& sighting : job.sightings)
            if (sighting.conclusive)
                seen_alone.emplace(site_of(sighting.finding), sighting.finding.kind);
        for (Sighting& sighting : job.sightings) {
            Finding& finding = sighting.finding;
            sighting.conclusive = seen_alone.contains({site_of(finding), finding.kind});
            if (!needs_confirmation(job, sighting) || job.history->first.empty() || job.history->confirming.empty())
                continue;
            const Tried& alone = job.history->confirming.back();
            if (reached(alone, sighting, *job.info))
                finding.put_in_doubt(fmt::format("it failed in a shared or forked process ({}), but not alone ({})",
                                                 job.history->first.front().log->directory, alone.log->directory));
        }
    }
    return attribution;
}

} // namespace mpitcheck
