// Keeps count of the ranks that run at once, and says whether a further launch may join them. Pure.
#pragma once

#include "harness/model/plan.hpp"

namespace mpitcheck {

/// What a launch asks of the machine.
struct Demand {
    int ranks = 1;
    /// A race shows only if its threads really run side by side. And ranks that spin while they wait for each other
    /// take many times as long without a core each, which matters in a launch of many cases. And a launch that
    /// only begins with a sleep, as Intel MPI's do, could pass its time limit among others that wake with it.
    bool undisturbed = false;
};

Demand demand_of(const Launch& launch, const Description& target);

class Room {
public:
    explicit Room(int slots) : slots_(slots) {}

    /// Whether each rank would have a slot. A launch of more ranks than there are slots takes them all.
    bool fits(const Demand& demand) const;
    /// Whether it may start even so, if the running ranks leave a core idle.
    bool fits_beside_sleepers(const Demand& demand) const;
    bool is_crowded() const { return taken_ > slots_; }

    void enter(const Demand& demand);
    void leave(const Demand& demand);

private:
    int slots_of(const Demand& demand) const;

    int slots_;
    int taken_ = 0;
    int undisturbed_launches_ = 0;
};

} // namespace mpitcheck
