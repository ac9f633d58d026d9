#include "harness/schedule/room.hpp"

#include <algorithm>

namespace mpitcheck {

Demand demand_of(const Launch& launch, const Description& target)
{
    if (launch.starts_job)
        return {launch.entries.front().job.np, true};
    const auto is_race = [&](const Entry& entry) { return find_case(target.cases, entry.job.id)->race; };
    const bool spins_long = launch.np > 1 && launch.entries.size() > 1;
    return {launch.np, spins_long || std::ranges::any_of(launch.entries, is_race)};
}

bool Room::fits(const Demand& demand) const
{
    return ranks_ == 0 || ranks_ + demand.ranks <= (demand.undisturbed || undisturbed_launches_ > 0 ? cores_ : slots_);
}

void Room::enter(const Demand& demand)
{
    ranks_ += demand.ranks;
    undisturbed_launches_ += demand.undisturbed ? 1 : 0;
}

void Room::leave(const Demand& demand)
{
    ranks_ -= demand.ranks;
    undisturbed_launches_ -= demand.undisturbed ? 1 : 0;
}

} // namespace mpitcheck
