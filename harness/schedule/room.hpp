// Keeps count of the ranks that run at once, and says whether a further launch may join them. Pure.
#pragma once

#include "harness/model/plan.hpp"

namespace mpitcheck {

/// What a launch asks of the machine.
struct Demand {
    int ranks = 1;
    /// No ranks may share a core while it runs. A race shows only if its threads really run side by side, and ranks
    /// that spin while they wait for each other make a launch of many cases slow.
    bool undisturbed = false;
};

Demand demand_of(const Launch& launch, const Description& target);

class Room {
public:
    Room(int cores, int slots) : cores_(cores), slots_(slots) {}

    /// A launch of more ranks than there are slots fits only alone.
    bool fits(const Demand& demand) const;
    bool is_crowded() const { return ranks_ > cores_; }

    void enter(const Demand& demand);
    void leave(const Demand& demand);

private:
    int cores_, slots_;
    int ranks_ = 0, undisturbed_launches_ = 0;
};

} // namespace mpitcheck
