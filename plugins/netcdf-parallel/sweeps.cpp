#include "plugins/netcdf-parallel/sweeps.hpp"

#include "plugins/netcdf-parallel/round_trip.hpp"

#include <mpitcheck/check.hpp>
#include <mpitcheck/ranks.hpp>

#include <algorithm>
#include <chrono>

#include <fnmatch.h>
#include <sched.h>

namespace mpitcheck::io {
namespace {

using namespace sdk;

/// Plain MPI-IO has every pair of the other choices, so another format needs only to meet each of their values. It does
/// so in combinations that plain MPI-IO has too, which can then tell whose fault a failure is.
std::vector<Combination> pairs_for(Format format, bool with_site_hints)
{
    std::vector<Combination> pairs = covering_pairs(with_site_hints);
    if (format != Format::mpiio)
        pairs = covering_values(pairs, static_cast<std::size_t>(format));
    // A sweep starts over after a hang, so the rarest paths go first.
    std::ranges::stable_sort(pairs, std::greater{},
                             [](const Combination& it) { return std::pair(it.sequence, it.tuning); });
    return pairs;
}

std::vector<Combination> chosen_combinations(Format format)
{
    const bool with_site_hints = !site_hints().empty();
    const std::string pattern = text_param("combinations");
    if (pattern == "pairs")
        return pairs_for(format, with_site_hints);
    std::vector<Combination> chosen = all_combinations(with_site_hints);
    const std::string example = name_of(chosen.front());
    std::erase_if(chosen, [&](const Combination& it) { return fnmatch(pattern.c_str(), name_of(it).c_str(), 0) != 0; });
    if (chosen.empty())
        cannot_judge(fmt::format("the parameter combinations is '{}', which is neither 'pairs' nor a pattern that "
                                 "matches a legal combination, such as {}",
                                 pattern, example));
    return chosen;
}

Workspace workspace_for(Format format)
{
    require_library_for(format);
    return Workspace(elements(chosen_shape()) * sizeof(int));
}

/// Ranks that share a core seldom race. Where there are more of them than cores, the kernel may keep all the busy ones
/// on one, so they are dealt out while this lives.
class SpreadOverCores : boost::noncopyable {
public:
    SpreadOverCores()
    {
        if (sched_getaffinity(0, sizeof allowed_, &allowed_) != 0 || CPU_COUNT(&allowed_) >= rank_count())
            return;
        cpu_set_t own{};
        for (int core = 0, position = 0; core < CPU_SETSIZE; ++core)
            if (CPU_ISSET(core, &allowed_) && position++ == rank() % CPU_COUNT(&allowed_))
                CPU_SET(core, &own);
        moved_ = sched_setaffinity(0, sizeof own, &own) == 0;
    }
    ~SpreadOverCores()
    {
        if (moved_)
            sched_setaffinity(0, sizeof allowed_, &allowed_);
    }

private:
    cpu_set_t allowed_{};
    bool moved_ = false;
};

/// False if the combination is left out, since it has killed an earlier process.
bool take(Format format, const Combination& combination, std::size_t variation, Workspace& workspace)
{
    const Scenario scenario{.format = format, .choices = combination, .variation = variation};
    return with_subject(name_of(combination), [&] { round_trip(scenario, workspace); });
}

} // namespace

void sweep_combinations(Format format, std::optional<Tuning> tuning)
{
    Workspace workspace = workspace_for(format);
    std::vector<Combination> combinations = chosen_combinations(format);
    std::erase_if(combinations, [&](const Combination& it) { return tuning && it.tuning != *tuning; });
    std::size_t taken = 0;
    for (std::size_t turn = 0; turn < combinations.size(); ++turn)
        taken += take(format, combinations[turn], turn, workspace) ? 1 : 0;
    record("round_trips", taken);
    workspace.remove();
}

void repeat_combinations(Format format)
{
    Workspace workspace = workspace_for(format);
    const SpreadOverCores spread;
    // Ranks race where several of them write close together at once.
    const Tuning usual = site_hints().empty() ? Tuning::none : Tuning::site;
    const std::vector<Combination> racy{
        {.layout = Layout::appends, .tuning = Tuning::few_aggregators},
        {.layout = Layout::blocks, .tuning = usual},
        {.layout = Layout::appends, .tuning = usual},
        {.layout = Layout::blocks, .tuning = Tuning::few_aggregators},
        {.access = Access::independent, .layout = Layout::strides, .tuning = Tuning::sieving},
    };
    const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(integer_param("milliseconds"));
    const auto time_is_up = [&] {
        return gather_all(std::chrono::steady_clock::now() < end ? "" : "up").front() == "up";
    };
    std::size_t taken = 0;
    std::size_t turn = 0;
    do {
        taken += take(format, racy[turn % racy.size()], turn, workspace) ? 1 : 0;
        ++turn;
    } while (!time_is_up());
    record("round_trips", taken);
    workspace.remove();
}

} // namespace mpitcheck::io
