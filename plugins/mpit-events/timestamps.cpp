// The sources and timestamps of events.
#include "harness/caselib/activity/event_activity.hpp"
#include "harness/model/stopwatch.hpp"

#include <map>
#include <utility>

using namespace mpitcheck;
using namespace mpitcheck::sdk;

namespace {

/// Of the sources that tell it, by index.
std::map<int, MPI_Count> times_now()
{
    std::map<int, MPI_Count> times;
    for (int index = 0, count = count_of(source_area()); index < count; ++index)
        if (MPI_Count ticks = 0; MPI_T_source_get_timestamp(index, &ticks) == MPI_SUCCESS)
            times[index] = ticks;
    return times;
}

/// Follows the events of every type from the moment at which it is made.
class Timeline {
public:
    void check(const Hearing& hearing)
    {
        const std::map<int, MPI_Count> now = times_now();
        for (const Heard* heard : hearing.events) {
            const std::optional<EventSource> source = checked_source(*heard, hearing.when);
            under("event.get-timestamp");
            if (!expect_in_callback("MPI_T_event_get_timestamp", heard->timestamp_code) ||
                !EXPECT(heard->timestamp != unwritten, "a timestamp", "none", hearing.when) || !source)
                continue;
            under("source.get-info.max-ticks");
            EXPECT(heard->timestamp <= source->limit, "a timestamp of at most max_ticks", "a larger one", hearing.when);
            if (!source->can_order_within(seconds_since(start_)))
                continue;
            check_order(hearing, *heard, *source);
            under("event.get-timestamp.early");
            if (earliest_.contains(heard->source) && now.contains(heard->source))
                EXPECT(!source->precedes(heard->timestamp, earliest_.at(heard->source)) &&
                           !source->precedes(now.at(heard->source), heard->timestamp),
                       "a time during the workload", "a time outside it", hearing.when);
        }
    }

private:
    static std::optional<EventSource> checked_source(const Heard& heard, const std::string& when)
    {
        const int sources = count_of(source_area());
        under("event.get-source");
        if (!expect_in_callback("MPI_T_event_get_source", heard.source_code) ||
            !EXPECT(heard.source >= 0 && heard.source < sources, "the index of a source", "an index outside the count",
                    when))
            return std::nullopt;
        return source_at(heard.source);
    }

    void check_order(const Hearing& hearing, const Heard& heard, const EventSource& source)
    {
        const auto [before, first] =
            latest_.try_emplace({hearing.listener.type().index, heard.source}, heard.timestamp);
        under("source.ordered.monotonic");
        if (!first && source.ordered)
            EXPECT(!source.precedes(heard.timestamp, std::exchange(before->second, heard.timestamp)),
                   "timestamps that do not go back", "an earlier one", hearing.when);
    }

    Clock::time_point start_ = Clock::now();
    std::map<int, MPI_Count> earliest_ = times_now();
    std::map<std::pair<int, int>, MPI_Count> latest_; ///< by event type and source
};

/// An ordered source keeps its order across all the types that it raises.
void check_order_across(const std::list<Listener>& listeners, double seconds)
{
    std::map<std::size_t, std::pair<const Heard*, const Listener*>> by_turn;
    for (const Listener& listener : listeners)
        for (const Heard* heard : listener.heard())
            if (heard->source_code == MPI_SUCCESS && heard->timestamp_code == MPI_SUCCESS)
                by_turn[heard->turn] = {heard, &listener};
    std::map<int, std::pair<const Heard*, const Listener*>> latest;
    for (const auto& [turn, event] : by_turn) {
        const auto [heard, listener] = event;
        const auto [earlier, its_listener] = std::exchange(latest[heard->source], event);
        const std::optional<EventSource> source = source_at(heard->source);
        under("source.ordered.monotonic", "MPI_T_event_get_timestamp");
        if (earlier && its_listener != listener && source && source->ordered && source->can_order_within(seconds))
            EXPECT(!source->precedes(heard->timestamp, earlier->timestamp), "timestamps that do not go back",
                   "an earlier one for another event type");
    }
}

} // namespace

CASE("callback/timestamps", with_traffic(),
     rule("event.get-source event.get-timestamp event.get-timestamp.early source.ordered.monotonic "
          "source.get-info.max-ticks event.safety.always-accessible"))
{
    Timeline timeline;
    hear_catalogue([&](const Hearing& hearing) { timeline.check(hearing); });
}

CASE("callback/order_across_types", with_traffic(), rule("source.ordered.monotonic"))
{
    const std::vector<EventType> types = event_types();
    find_event_activity(types);
    take_turns([&] {
        const Clock::time_point start = Clock::now();
        const std::list<Listener> listeners = listen_to_all(types);
        for (const Listener& listener : listeners)
            raise_events(listener.type());
        check_order_across(listeners, seconds_since(start));
    });
}
