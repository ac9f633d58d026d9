#include "harness/caselib/activity/event_activity.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace mpitcheck::sdk {
namespace {

struct Known {
    Activity all;
    Activity quiet; ///< those that raise few events
};
std::optional<Known> known;

Known listen_to_catalogue(const std::vector<EventType>& types)
{
    constexpr std::size_t few = 32;
    working_workloads();
    const std::list<Listener> listeners = listen_to_all(types);
    Known found;
    for (const Listener& listener : listeners) {
        listener.only_count();
        found.all[listener.type().index] = {};
    }
    std::map<const Listener*, std::size_t> before;
    play_catalogue(
        [&] {
            for (const Listener& listener : listeners)
                before[&listener] = listener.callbacks();
        },
        [&](const Catalogued& workload) {
            for (const Listener& listener : listeners) {
                const std::size_t raised = listener.callbacks() - before[&listener];
                if (raised > 0)
                    found.all[listener.type().index].push_back(&workload);
                if (raised > 0 && raised <= few)
                    found.quiet[listener.type().index].push_back(&workload);
            }
        });
    return found;
}

} // namespace

const Activity& find_event_activity(const std::vector<EventType>& types)
{
    if (owns("workload.watched") || !true_on_all_ranks(known.has_value()))
        known = listen_to_catalogue(types);
    return known->all;
}

Workloads raisers_of(const EventType& type)
{
    if (!known || !known->all.contains(type.index))
        return {};
    if (known->quiet.contains(type.index))
        return one_per_family(known->quiet.at(type.index));
    const Workloads& loud = known->all.at(type.index);
    return loud.empty() ? loud : Workloads{loud.front()};
}

void raise_events(const EventType& type, int rounds)
{
    for (int round = 0; round < rounds; ++round)
        play_together(few_of(raisers_of(type)));
}

void provoke(const Listener& listener)
{
    raise_events(listener.type(), 3);
    if (listener.count(Heard::event) == 0)
        pass_over("no workload raises their events");
}

void hear_catalogue(const std::function<void(const Hearing&)>& look)
{
    const std::vector<EventType> types = event_types();
    working_workloads();
    std::list<Listener> listeners = listen_to_all(types);
    std::map<const Listener*, std::ptrdiff_t> looked_at;
    std::set<int> raised;
    const auto make_room = [&] {
        if (std::ranges::none_of(listeners, [](const Listener& it) { return it.callbacks() > Listener::room / 2; }))
            return;
        listeners.clear();
        looked_at.clear();
        listeners = listen_to_all(types);
    };
    play_catalogue(make_room, [&](const Catalogued& workload) {
        for (const Listener& listener : listeners) {
            std::vector<const Heard*> events = listener.heard();
            events.erase(events.begin(), events.begin() + std::exchange(looked_at[&listener], std::ssize(events)));
            if (events.empty())
                continue;
            raised.insert(listener.type().index);
            with_subject(listener.type().subject, [&] {
                look({listener, events, fmt::format("under the workload '{}'", workload.name)});
            });
        }
    });
    sweep(types, [&](const EventType& type) {
        if (!raised.contains(type.index))
            pass_over("no workload raises their events");
    });
}

int highest_heard(const EventType& type)
{
    for (int level = static_cast<int>(safety_levels().size()) - 1; level >= 0; --level) {
        const Listener listener(type);
        listener.only_count();
        NEED("event.register.each-level", listener.listen(level, level));
        raise_events(type, 3);
        if (listener.callbacks() > 0)
            return level;
    }
    pass_over("no workload raises their events");
}

void for_raised_events(const std::function<void(const EventType&)>& check)
{
    const std::vector<EventType> types = event_types();
    find_event_activity(types);
    take_turns([&] { sweep(types, check); });
}

std::list<Listener> listen_to_all(const std::vector<EventType>& types)
{
    std::list<Listener> listeners;
    sweep(types, [&](const EventType& type) {
        std::list<Listener> one;
        one.emplace_back(type).listen_at_every_level();
        listeners.splice(listeners.end(), one);
    });
    return listeners;
}

void listen_around_mpi(const std::function<void(const char* call, const std::list<Listener>&)>& look)
{
    leave_open();
    open_tool();
    // Never freed: what becomes of a registration whose type went with MPI is not under test.
    static auto* const listeners = new std::list<Listener>;
    const auto listen_to_new_types = [&] {
        std::vector<EventType> types = listed_event_types();
        std::erase_if(types, [&](const EventType& type) {
            const auto is_for_type = [&](const Listener& it) { return it.type().index == type.index; };
            return type.bind != MPI_T_BIND_NO_OBJECT || std::ranges::any_of(*listeners, is_for_type);
        });
        listeners->splice(listeners->end(), listen_to_all(types));
    };
    listen_to_new_types();
    start_mpi();
    look("MPI_Init", *listeners);
    listen_to_new_types();
    finalize_mpi();
    look("MPI_Finalize", *listeners);
}

} // namespace mpitcheck::sdk
