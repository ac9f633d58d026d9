// Gives every finding of a store its case and its disposition, in a row of passes. Each pass is a pure function that
// may add a finding or change a disposition, and never removes one. None of them looks at a baseline.
#pragma once

#include "harness/judge/attempt_store.hpp"

namespace mpitcheck {

/// A finding of one job, with what the passes need to know of how it was seen.
struct Sighting {
    Finding finding;
    std::vector<Tried> seen_in; ///< without an attempt where it came ahead of the first case
    bool while_closing = false; ///< it came after the case had ended
    std::vector<Job> controls;  ///< those that bear on it, whether or not they have run
    std::vector<Job> suspects;  ///< the cases to run alone, to see which of them causes it
    std::string unjudged;       ///< why it makes its case an error, unless an owner reports it

    bool believed = false;
    bool retry_alone = false;              ///< it is to be tried again by itself
    std::optional<Tried> retry_in_company; ///< or as it was in this attempt, or both
};

struct JobFindings {
    Job job;
    const CaseInfo* info = nullptr;
    const History* history = nullptr; ///< none if the job was never launched
    bool planned = false;
    std::vector<Sighting> sightings;
    std::string launch; ///< that showed a lifecycle failing, where the job itself was not in it

    /// Merges it with an earlier sighting of the same finding.
    void add(Sighting sighting);

    std::map<FindingKey, std::size_t> positions; ///< in `sightings`
};

/// The planned jobs in their order, and then every other that was launched or is blamed for something.
class Attribution {
public:
    /// Makes its entry if there is none. That stays valid when others are made.
    JobFindings& of(const Job& job, const AttemptStore& store);
    const JobFindings* find(const Job& job) const;

    auto begin() { return jobs_.begin(); }
    auto end() { return jobs_.end(); }
    auto begin() const { return jobs_.begin(); }
    auto end() const { return jobs_.end(); }

private:
    std::deque<JobFindings> jobs_;
    std::multimap<std::string, std::size_t> by_case_;
};

/// The job that opens and closes MPI and MPI_T as `launch` does, and runs no case.
Job lifecycle_job(const Launch& launch);

/// Each job's findings over all its attempts. Failures to open a lifecycle go to that lifecycle's own case.
Attribution collect_findings(const AttemptStore& store);
/// Adds the failures of closing, each to the case that causes it, or else to the lifecycle's.
Attribution blame_teardown(Attribution attribution, const AttemptStore& store);
/// The one place that decides whether a failure is believed, and which tries that still takes; see docs/judging.md.
Attribution decide_belief(Attribution attribution, const AttemptStore& store);
/// Excuses what also fails without MPI_T. If the control failed otherwise or has not run, the finding is in doubt.
Attribution apply_controls(Attribution attribution, const AttemptStore& store);
/// Leaves a finding to the case that owns its rule, if that reports the same symptom at least as severely.
Attribution leave_to_owners(Attribution attribution, const AttemptStore& store);
/// Notes on a failure under netCDF or HDF5 that the same case in plain MPI has it too.
Attribution compare_with_plain_cases(Attribution attribution, const AttemptStore& store);

/// All of the above, in that order.
Attribution attribute(const AttemptStore& store);

/// Whether the job's control has failed and no retry has passed in its place, although MPI can start here. Nothing that
/// the job finds could then count.
bool control_has_failed(const Job& job, const AttemptStore& store);
/// Whether `owner` checks its rules in the phase of MPI in which `borrower` may have met them.
bool shares_phase(const CaseInfo& borrower, const CaseInfo& owner);

} // namespace mpitcheck
