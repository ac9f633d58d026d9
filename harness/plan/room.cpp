#include "harness/plan/room.hpp"

#include "harness/model/vendors.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

/// Sleepers may all wake at once. This bounds how much they then slow each other, and their memory.
constexpr int most_ranks_per_slot = 4;

} // namespace

Demand demand_of(const Launch& launch, const Description& target)
{
    if (launch.starts_job)
        return {launch.entries.front().job.np, true};
    const auto is_race = [&](const Entry& entry) { return find_case(target.cases, entry.job.id)->race; };
    const bool spins_long = launch.np > 1 && launch.entries.size() > 1;
    const bool sleeps = vendor_of(target.mpi.family).mostly_sleeps && target.mpi.wrapper.empty();
    return {launch.np, !sleeps || spins_long || std::ranges::any_of(launch.entries, is_race)};
}

bool Room::fits(const Demand& demand) const
{
    return taken_ + slots_of(demand) <= slots_;
}

bool Room::fits_beside_sleepers(const Demand& demand) const
{
    return !demand.undisturbed && undisturbed_launches_ == 0 && taken_ + demand.ranks <= most_ranks_per_slot * slots_;
}

void Room::enter(const Demand& demand)
{
    taken_ += slots_of(demand);
    undisturbed_launches_ += demand.undisturbed ? 1 : 0;
}

void Room::leave(const Demand& demand)
{
    taken_ -= slots_of(demand);
    undisturbed_launches_ -= demand.undisturbed ? 1 : 0;
}

int Room::slots_of(const Demand& demand) const
{
    return std::min(demand.ranks, slots_);
}

} // namespace mpitcheck
