#include "harness/plan/driverless.hpp"

#include "harness/model/transport.hpp"
#include "harness/plan/grouping.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

const std::string needs_driver = "needs the driver (mpitcheck run): ";

bool launched(const Job& job)
{
    return job.skip.empty() && job.error.empty();
}

std::string obstacle(const CaseInfo& info, int np)
{
    if (info.starts_job)
        return "it starts the launcher itself";
    if (info.lifecycle != Lifecycle::world && info.lifecycle != Lifecycle::workload)
        return "it initializes MPI in its own way";
    if (info.alone || (info.local && !info.scout))
        return "it needs a process of its own";
    if (!info.preload.empty())
        return "it needs a preloaded library";
    return np != 0 && (np < info.min_ranks || np > info.max_ranks) ? "it needs another number of ranks" : "";
}

Settings commonest_env(const TargetPlan& plan)
{
    std::map<Settings, int> votes;
    for (const Job& job : plan.jobs)
        if (launched(job))
            ++votes[launch_env(job, *find_case(plan.description.cases, job.id))];
    const auto winner = std::ranges::max_element(votes, {}, [](const auto& it) { return it.second; });
    return winner == votes.end() ? Settings{} : winner->first;
}

} // namespace

Launch plan_driverless(TargetPlan& plan, int np, std::optional<double> timeout)
{
    const std::vector<CaseInfo>& cases = plan.description.cases;
    for (Job& job : plan.jobs) {
        if (launched(job) && !chosen_transport(job.env).empty())
            job.skip = needs_driver + "it is for a transport that may not start";
        if (const std::string reason = launched(job) ? obstacle(*find_case(cases, job.id), np) : ""; !reason.empty())
            job.skip = needs_driver + reason;
    }
    Launch launch{.np = std::max(np, 1), .lifecycle = Lifecycle::workload, .env = commonest_env(plan)};
    launch.timeout = std::max(timeout.value_or(launch.timeout), least_teardown_seconds);
    const auto add = [&](const Job& job, const CaseInfo& info) {
        if (std::ranges::none_of(launch.entries,
                                 [&](const Entry& it) { return it.job.id == job.id && it.job.params == job.params; }))
            launch.entries.push_back({.job = job, .fork = info.scout, .timeout = timeout.value_or(info.timeout)});
    };
    for (Job& job : plan.jobs) {
        const CaseInfo* info = launched(job) ? find_case(cases, job.id) : nullptr;
        if (info && launch_env(job, *info) != launch.env) {
            job.skip = needs_driver + "it needs other settings than the rest";
        } else if (info) {
            launch.lifecycle = info->lifecycle == Lifecycle::world ? Lifecycle::world : launch.lifecycle;
            add(job, *info);
        }
    }
    // With no driver to start over, a variable that kills the process would end the run.
    for (const CaseInfo& info : cases)
        if (info.scout && info.lifecycle == launch.lifecycle)
            add({info.id}, info);
    std::stable_partition(launch.entries.begin(), launch.entries.end(), [](const Entry& it) { return it.fork; });
    return launch;
}

void settle_rank_count(TargetPlan& plan, Launch& launch, int np)
{
    launch.np = np;
    const auto unfit = [&](const Job& job) { return obstacle(*find_case(plan.description.cases, job.id), np); };
    std::erase_if(launch.entries, [&](const Entry& entry) { return !unfit(entry.job).empty(); });
    for (Entry& entry : launch.entries)
        entry.job.np = np;
    std::vector<Job> jobs;
    for (Job job : plan.jobs) {
        if (launched(job) && !unfit(job).empty())
            job.skip = needs_driver + unfit(job);
        if (launched(job))
            job.np = np;
        if (std::ranges::none_of(jobs, [&](const Job& other) { return other.key() == job.key(); }))
            jobs.push_back(job);
    }
    plan.jobs = jobs;
}

} // namespace mpitcheck
