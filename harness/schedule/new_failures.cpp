#include "harness/schedule/new_failures.hpp"

#include "harness/judge/next_launches.hpp"

#include <algorithm>

namespace mpitcheck {

NewFailures::NewFailures(const Run& so_far, const AttemptStore& store) : store_(store)
{
    for (const CaseResult& result : so_far.cases) {
        for (const Finding& finding : result.findings) {
            if (!so_far.is_new_failure(finding))
                continue;
            rules_.insert(finding.rule);
            is_owned_ = is_owned_ || (result.status != Status::error && store.info_of(result.id).cites(finding.rule));
        }
    }
}

bool NewFailures::are_certain() const
{
    return is_owned_ && follow_ups(store_).empty();
}

bool NewFailures::may_explain(const Entry& entry) const
{
    const CaseInfo& info = store_.info_of(entry.job.id);
    return std::ranges::any_of(rules_, [&](const std::string& rule) { return info.cites(rule); });
}

bool NewFailures::can_wait(const Entry& entry) const
{
    const History* history = store_.history_of(entry.job);
    const bool is_planned = std::ranges::count(store_.plan().jobs, entry.job.key(), &Job::key) > 0;
    return is_planned && !entry.confirming && (!history || history->first.empty()) && !may_explain(entry);
}

} // namespace mpitcheck
