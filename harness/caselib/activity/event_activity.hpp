// Finding which workloads raise each event type, and raising its events with them.
#pragma once

#include "harness/caselib/activity/listener.hpp"
#include "harness/caselib/activity/player.hpp"

#include <list>

namespace mpitcheck::sdk {

/// All ranks: which workloads raise which of these types, on this rank. A process finds that out once, unless the
/// case owns the rules of the workloads.
const Activity& find_event_activity(const std::vector<EventType>& types);

/// After that: workloads that raise the type's events, at most one of each family, and none that floods a listener.
Workloads raisers_of(const EventType& type);

/// For the rank whose turn it is: plays a few of those.
void raise_events(const EventType& type, int rounds = 1);

/// The same, and passes over the subject if `listener` has heard no event by then.
void provoke(const Listener& listener);

/// The events that a listener at every level has heard since the last workload.
struct Hearing {
    const Listener& listener;
    std::vector<const Heard*> events;
    std::string when; ///< names the workload, for the detail of a finding
};

/// All ranks: plays the catalogue, and after each workload calls `look` for each event type that it raised.
void hear_catalogue(const std::function<void(const Hearing&)>& look);

/// The highest safety level whose callback, registered alone, hears the type's events. Passes over a type without one.
int highest_heard(const EventType& type);

/// All ranks: calls `check` on each event type, on each rank in its turn.
void for_raised_events(const std::function<void(const EventType&)>& check);

/// A listener at every level, for each type for which one can be made.
std::list<Listener> listen_to_all(const std::vector<EventType>& types);

/// For a bare case on one rank: opens MPI_T for good, and listens to the unbound types while MPI starts and ends.
/// `look` is called after each of the two, with its name and the listeners.
void listen_around_mpi(const std::function<void(const char* call, const std::list<Listener>&)>& look);

} // namespace mpitcheck::sdk
