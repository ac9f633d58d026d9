// A failure under netCDF or HDF5 may be theirs or MPI's. The case that does the same in plain MPI tells which.
#include "harness/judge/attribution.hpp"

#include "harness/model/format.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

/// The calls differ, and so do the names of error codes.
bool are_alike(const Finding& layered, const Finding& plain)
{
    const bool both_are_codes = !layered.call.empty() && plain.actual.starts_with("MPI_ERR_");
    return plain.failing() && plain.rule == layered.rule && plain.kind == layered.kind &&
           plain.subject == layered.subject && (plain.actual == layered.actual || both_are_codes);
}

} // namespace

Attribution compare_with_plain_cases(Attribution attribution, const AttemptStore& store)
{
    for (JobFindings& job : attribution) {
        if (!store.has_case(job.info->plain_case))
            continue;
        const Job wanted{job.info->plain_case, job.job.np, job.job.env, job.job.params, job.job.repeat};
        const JobFindings* plain = attribution.find(wanted);
        for (Sighting& sighting : job.sightings) {
            Finding& finding = sighting.finding;
            if (!finding.failing())
                continue;
            sighting.controls.push_back(wanted);
            const auto is_alike = [&](const Sighting& it) { return are_alike(finding, it.finding); };
            if (plain && std::ranges::any_of(plain->sightings, is_alike))
                finding.detail += fmt::format("{}{} fails alike, so {} are not at fault",
                                              finding.detail.empty() ? "" : "; ", wanted.id, job.info->layers);
        }
    }
    return attribution;
}

} // namespace mpitcheck
