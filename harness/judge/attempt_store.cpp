#include "harness/judge/attempt_store.hpp"

#include <algorithm>

namespace mpitcheck {

std::vector<Tried> History::all() const
{
    std::vector<Tried> tries = first;
    tries.insert(tries.end(), confirming.begin(), confirming.end());
    tries.insert(tries.end(), in_company.begin(), in_company.end());
    return tries;
}

const LaunchLog& AttemptStore::add(LaunchLog added)
{
    const LaunchLog& log = logs_.emplace_back(std::move(added));
    if (wrong_launcher_.empty())
        wrong_launcher_ = log.mismatch;
    for (std::size_t i = 0; i < log.launch.entries.size(); ++i) {
        const Entry& entry = log.launch.entries[i];
        History& history = history_for(entry.job);
        if (entry.confirming)
            ++(entry.in_company ? history.retries_in_company : history.retries_alone);
        // A lifecycle may be launched as a case for the first time to confirm what it did around other cases.
        const bool is_retry = entry.confirming && !history.first.empty();
        if (!is_retry)
            history.launch = &log;
        std::vector<Tried>& retries = entry.in_company ? history.in_company : history.confirming;
        if (i < log.attempts.size())
            (is_retry ? retries : history.first).push_back({&log, &log.attempts[i]});
    }
    return log;
}

void AttemptStore::forget_last_job()
{
    const History* last = &histories_.back();
    while (!logs_.empty() && logs_.back().launch.entries.front().job.key() == last->job.key())
        logs_.pop_back();
    std::erase_if(by_case_, [&](const auto& entry) { return entry.second == last; });
    histories_.pop_back();
}

History& AttemptStore::history_for(const Job& job)
{
    for (auto [it, end] = by_case_.equal_range(job.id); it != end; ++it)
        if (it->second->job.key() == job.key())
            return *it->second;
    return *by_case_.emplace(job.id, &histories_.emplace_back(History{job}))->second;
}

const CaseInfo& AttemptStore::info_of(const std::string& id) const
{
    static const CaseInfo unknown;
    const CaseInfo* info = find_case(plan_.description.cases, id);
    return info ? *info : unknown;
}

Offers AttemptStore::offers() const
{
    const auto found = by_case_.find(offers_case);
    if (found == by_case_.end() || found->second->first.empty())
        return std::nullopt;
    const Attempt& attempt = *found->second->first.back().attempt;
    if (attempt.outcome != Outcome::completed)
        return std::nullopt;
    std::vector<std::string> names;
    for (const Value& value : attempt.seen.values)
        if (const auto* name = std::get_if<std::string>(&value.value))
            names.push_back(*name);
    return names;
}

const History* AttemptStore::history_of(const Job& job) const
{
    for (auto [it, end] = by_case_.equal_range(job.id); it != end; ++it)
        if (it->second->job.key() == job.key())
            return it->second;
    return nullptr;
}

const History* AttemptStore::find_history(const std::string& id, const Settings& env, int np) const
{
    for (auto [it, end] = by_case_.equal_range(id); it != end; ++it)
        if (it->second->job.env == env && (np == 0 || it->second->job.np == np))
            return it->second;
    return nullptr;
}

const LaunchLog& AttemptStore::first_failed_start(const LaunchLog& log) const
{
    return *std::ranges::find_if(logs_, [&](const LaunchLog& other) {
        return other.mpi_did_not_start && other.launch.env == log.launch.env && other.launch.np == log.launch.np;
    });
}

} // namespace mpitcheck
