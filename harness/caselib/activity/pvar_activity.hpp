// Watching all pvars at once while the catalogue is played.
#pragma once

#include "harness/caselib/activity/player.hpp"

#include <list>

namespace mpitcheck::sdk {

/// What one workload, or a part of it, did to one pvar.
struct Movement {
    const Pvar& pvar;
    const Catalogued& workload;
    const Reading& before;
    const Reading& after;
};

/// A handle for each numeric pvar of a list, without those that cannot be bound, started or read. Strings are left out:
/// Open MPI's only one is a switch that zeroes its counters when it is bound.
class PvarWatch {
public:
    struct Item {
        Item(const PvarSession& session, const Pvar& of) : pvar(of), handle(session, of), readings{handle.read()} {}
        Pvar pvar;
        PvarHandle handle;
        GuardedBuffer buffer = handle.buffer();
        std::vector<Reading> readings; ///< the one ahead of a workload, and each change within it
    };

    explicit PvarWatch(const std::vector<Pvar>& list);

    /// Runs `body` with each pvar as the subject.
    void for_each(const std::function<void(Item&)>& body);
    void start();
    void stop();
    /// All ranks: plays the catalogue, and calls `look` for each pvar after each workload: once, and
    /// once more for each change that it went through on the way. Returns what moved which.
    Activity play(const std::function<void(const Movement&)>& look);

private:
    void read_within_workload();

    PvarSession session_;
    std::list<Item> items_;
};

/// All ranks: which workloads move which pvar, on this rank. A process finds that out once, unless the case owns the
/// rules of the workloads.
const Activity& find_pvar_activity();

/// For the rank whose turn it is, after that: plays a few workloads that move the pvar, or for want of any, sends
/// messages to itself.
void move(const Pvar& pvar);

} // namespace mpitcheck::sdk
