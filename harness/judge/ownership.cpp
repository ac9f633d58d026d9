// One fault is reported once. `cvar/write` must read a variable first; if that read crashes, `cvar/read` reports it.
#include "harness/judge/attribution.hpp"

#include <functional>

namespace mpitcheck {
namespace {

struct Reported {
    const JobFindings* job;
    const Finding* finding;
};
using Reports = std::multimap<Symptom, Reported>;
using Test = std::function<bool(const JobFindings&, const Finding&)>;

Symptom on_every_subject(Symptom symptom)
{
    symptom.subject = every_subject;
    return symptom;
}

/// The findings that are in the results and pass `test`.
Reports reports_of(const Attribution& attribution, const Test& test)
{
    Reports reports;
    for (const JobFindings& job : attribution) {
        for (const Sighting& sighting : job.sightings) {
            const Finding& finding = sighting.finding;
            if (!finding.set_aside() && test(job, finding))
                reports.emplace(finding.general ? on_every_subject(symptom_of(finding)) : symptom_of(finding),
                                Reported{&job, &finding});
        }
    }
    return reports;
}

/// A fault in another phase of MPI, or under other settings, is another fault. A warning cannot stand for a failure.
bool stands_for(const Reported& report, const JobFindings& job, const Finding& finding)
{
    return shares_phase(*job.info, *report.job->info) && report.job->job.env == job.job.env &&
           (report.finding->failing() || !finding.failing()) && (fails(report.finding->level) || !fails(finding.level));
}

void leave_to_first(const Reports& reports, const JobFindings& job, Finding& finding, bool same_rule)
{
    const std::string* owner = nullptr;
    for (const Symptom& symptom : {symptom_of(finding), on_every_subject(symptom_of(finding))}) {
        for (auto [it, end] = reports.equal_range(symptom); it != end; ++it) {
            const Reported& report = it->second;
            if ((!same_rule || report.finding->rule == finding.rule) && stands_for(report, job, finding) &&
                (!owner || report.job->job.id < *owner))
                owner = &report.job->job.id;
        }
    }
    if (owner)
        finding.leave_to(*owner);
}

/// Leaves each finding that `is_borrowed` to a finding that `is_original`. No finding may be both.
void leave(Attribution& attribution, const Test& is_borrowed, const Test& is_original, bool same_rule)
{
    const Reports originals = reports_of(attribution, is_original);
    for (JobFindings& job : attribution)
        for (Sighting& sighting : job.sightings)
            if (!sighting.finding.set_aside() && !is_lifecycle_case(job.job.id) && is_borrowed(job, sighting.finding))
                leave_to_first(originals, job, sighting.finding, same_rule);
}

} // namespace

bool shares_phase(const CaseInfo& borrower, const CaseInfo& owner)
{
    // These two open and close MPI_T themselves, in any phase.
    return owner.lifecycle == borrower.lifecycle || borrower.lifecycle == Lifecycle::bare ||
           borrower.lifecycle == Lifecycle::workload;
}

Attribution leave_to_owners(Attribution attribution, const AttemptStore& store)
{
    const Test owned = [](const JobFindings& job, const Finding& finding) { return job.info->cites(finding.rule); };
    leave(attribution, std::not_fn(owned), owned, true);

    // A variable whose memory is freed may crash in any read, under whichever rule. If plain binding or reading (the
    // rules of the scouts) crashes on it too, the crash is reported only there.
    std::set<std::string> plain_rules;
    for (const CaseInfo& info : store.plan().description.cases)
        if (info.scout)
            plain_rules.insert(info.rules.begin(), info.rules.end());
    plain_rules.erase(default_rule);
    const auto crashes_on_a_variable = [&](bool in_plain_step) -> Test {
        return [&plain_rules, in_plain_step](const JobFindings& /*job*/, const Finding& finding) {
            return finding.kind == Kind::crash && !finding.subject.empty() &&
                   plain_rules.contains(finding.rule) == in_plain_step;
        };
    };
    leave(attribution, crashes_on_a_variable(false), crashes_on_a_variable(true), false);
    return attribution;
}

} // namespace mpitcheck
