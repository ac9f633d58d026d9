#include "harness/schedule/leaders.hpp"

#include "harness/judge/attribution.hpp"
#include "harness/judge/known.hpp"
#include "harness/judge/next_launches.hpp"
#include "harness/judge/transport_probe.hpp"
#include "harness/model/exploring.hpp"
#include "harness/model/transport.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

bool waits_for(const Job& job, const Job& leader, const AttemptStore& store)
{
    if (leader.id == offers_case)
        return job.id == explorer_case;
    if (leader.id == transport_case)
        return job.id != transport_case && transport_probe(job).key() == leader.key();
    return job.np == leader.np && job.env == leader.env && store.info_of(job.id).control == leader.id;
}

} // namespace

Leaders::Leaders(const AttemptStore& store) : store_(store), awaited_(leading_controls(store)) {}

void Leaders::add_offers()
{
    const TargetPlan& plan = store_.plan();
    const auto explores = std::ranges::find(plan.jobs, explorer_case, &Job::id);
    if (explores != plan.jobs.end() && explores->skip.empty() && explores->error.empty() &&
        depends_on_build(plan.baseline) && store_.has_case(offers_case))
        awaited_.push_back({offers_case, 1, plan.jobs.front().env});
}

void Leaders::note_endings(bool others_run, const std::function<bool(const Job&)>& starts_again)
{
    std::erase_if(awaited_, [&](const Job& leader) {
        const History* history = store_.history_of(leader);
        return history && (history->launch->closed || !others_run) && !starts_again(leader);
    });
}

bool Leaders::hold_back(const Entry& entry) const
{
    return std::ranges::any_of(awaited_, [&](const Job& leader) { return waits_for(entry.job, leader, store_); });
}

bool Leaders::spare(const Entry& entry) const
{
    return !store_.history_of(entry.job) &&
           (control_has_failed(entry.job, store_) || !transport_obstacle(entry.job, store_).empty()) &&
           !hold_back(entry);
}

} // namespace mpitcheck
