#include "harness/plan/grouping.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

bool shares_launch(const Entry& entry, const CaseInfo& info, const Grouping& grouping)
{
    if (grouping.isolate || (entry.confirming && !entry.in_company))
        return false;
    // An auxiliary case is there to show what happens without the others.
    if (info.auxiliary && !info.scout)
        return false;
    return info.forks() || (!info.alone && info.lifecycle != Lifecycle::bare);
}

/// Forked cases cannot disturb each other, so a long list of them may as well use more cores.
std::vector<Launch> spread(const Launch& launch, int cores)
{
    constexpr std::size_t least_per_launch = 8;
    const bool all_forked = std::ranges::all_of(launch.entries, &Entry::fork);
    const std::size_t parts = std::min<std::size_t>(cores, launch.entries.size() / least_per_launch);
    if (launch.lifecycle != Lifecycle::bare || !all_forked || parts < 2 || launch.entries.front().in_company)
        return {launch};
    Launch empty = launch;
    empty.entries.clear();
    std::vector<Launch> launches(parts, empty);
    for (std::size_t i = 0; i < launch.entries.size(); ++i)
        launches[i % parts].entries.push_back(launch.entries[i]);
    return launches;
}

} // namespace

Settings launch_env(const Job& job, const CaseInfo& info)
{
    Settings env = job.env;
    env.insert(info.env.begin(), info.env.end());
    return env;
}

std::vector<Launch> group_entries(const std::vector<Entry>& entries, const std::vector<CaseInfo>& cases,
                                  const Grouping& grouping)
{
    std::vector<Launch> launches;
    std::map<std::tuple<int, Lifecycle, Settings, std::vector<std::string>, int, bool>, std::size_t> batches;
    for (Entry entry : entries) {
        const CaseInfo& info = *find_case(cases, entry.job.id);
        const bool shares = shares_launch(entry, info, grouping);
        entry.fork = shares && info.forks();
        entry.timeout = grouping.timeout.value_or(info.timeout);
        Launch own{entry.job.np, info.lifecycle, launch_env(entry.job, info), info.preload};
        own.starts_job = info.starts_job;
        if (info.starts_job)
            own.np = 1;
        own.timeout = std::max(grouping.timeout.value_or(own.timeout), least_teardown_seconds);
        std::size_t position = launches.size();
        // No launch may share cores with a race. So a race runs alone, unless that would cost another MPI_Init.
        const bool apart = info.race && info.lifecycle == Lifecycle::bare;
        const auto batch = std::tuple(own.np, own.lifecycle, own.env, own.preload, entry.job.repeat, apart);
        if (shares)
            position = batches.try_emplace(batch, position).first->second;
        if (position == launches.size())
            launches.push_back(own);
        launches[position].traced = launches[position].traced || entry.traced;
        launches[position].entries.push_back(std::move(entry));
    }
    std::vector<Launch> spread_out;
    for (Launch& launch : launches) {
        std::stable_partition(launch.entries.begin(), launch.entries.end(),
                              [&](const Entry& entry) { return find_case(cases, entry.job.id)->scout; });
        std::ranges::move(spread(launch, grouping.cores), std::back_inserter(spread_out));
    }
    return spread_out;
}

double weight_of(const Launch& launch)
{
    constexpr double cases_per_start = 10;
    return launch.np * (1 + static_cast<double>(launch.entries.size()) / cases_per_start);
}

} // namespace mpitcheck
