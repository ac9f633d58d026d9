// Which workloads raise each event type, and the events of MPI's own start and end.
#include "harness/caselib/activity/event_activity.hpp"

using namespace mpitcheck::sdk;

CASE("event/activity", with_traffic(), workload_rules())
{
    const std::vector<EventType> types = event_types();
    const Activity& activity = find_event_activity(types);
    for (const EventType& type : types)
        if (activity.contains(type.index))
            record_activity(type, "raised_by", activity.at(type.index));
}

CASE("event/around_mpi", rule("event.callback.arguments"), bare(), one_rank())
{
    std::size_t heard = 0;
    listen_around_mpi([&](const char* call, const std::list<Listener>& listeners) {
        for (const Listener& listener : listeners) {
            heard += listener.callbacks();
            record(fmt::format("{}.events_until_{}", listener.type().subject, call), listener.callbacks());
            with_subject(listener.type().subject, [&] {
                expect_own_arguments(listener, listener.heard(), fmt::format("by the end of {}", call));
            });
        }
    });
    if (heard == 0)
        skip("the library raises no event as MPI starts or ends");
}
