// What the library says of the events that it drops.
#include "harness/caselib/activity/event_activity.hpp"

#include <algorithm>
#include <map>
#include <set>

using namespace mpitcheck::sdk;

namespace {

constexpr int lowest = 0;

/// A registration that can serve only the lowest level, beside one that hears everything.
struct Losing {
    explicit Losing(const EventType& type) : highest(highest_heard(type)), witness(type), weak(type)
    {
        if (highest == lowest)
            pass_over("none of their events is dropped");
        witness.listen_at_every_level();
        NEED("event.register.each-level", weak.listen(lowest, lowest));
    }

    long lag() const { return static_cast<long>(witness.count(Heard::event) - weak.count(Heard::event)); }

    void lose() const
    {
        const long before = lag();
        provoke(witness);
        if (lag() <= before)
            pass_over("none of their events is dropped");
    }

    /// Lets events through, since a library may report a loss only with the next event that it can deliver.
    void catch_up() const
    {
        NEED("event.register.each-level", weak.listen(highest, highest));
        raise_events(weak.type(), 2);
        NEED("event.register.null-removes", weak.stop_listening(highest));
    }

    int highest; ///< a level at which the events are heard
    Listener witness, weak;
};

using Notes = std::vector<const Heard*>;
using TimesBySource = std::map<int, std::set<MPI_Count>>;

/// Of the events of ordered sources whose turn lies in that range.
TimesBySource times_of(const Listener& listener, std::size_t from, std::size_t to)
{
    TimesBySource times;
    for (const Heard* heard : listener.heard()) {
        if (heard->kind != Heard::event || heard->turn < from || heard->turn >= to)
            continue;
        if (const auto source = source_at(heard->source);
            source && source->ordered && heard->timestamp_code == MPI_SUCCESS)
            times[heard->source].insert(heard->timestamp);
    }
    return times;
}

/// The turn of the next callback of either.
std::size_t next_turn(const Losing& pair)
{
    std::size_t next = 0;
    for (const Listener* listener : {&pair.witness, &pair.weak})
        if (const Notes notes = listener->heard(); !notes.empty())
            next = std::max(next, notes.back()->turn + 1);
    return next;
}

/// The times of the events that were certainly lost, from the turn at which the handler was set.
TimesBySource losses_of(const Losing& pair, std::size_t handled_from, std::size_t weak_until)
{
    const std::size_t end = next_turn(pair);
    TimesBySource seen = times_of(pair.witness, 0, end), lost = times_of(pair.witness, handled_from, end);
    TimesBySource seen_while_weak = times_of(pair.witness, handled_from, weak_until);
    const TimesBySource delivered_while_weak = times_of(pair.weak, handled_from, weak_until);
    for (const auto& [source, delivered] : times_of(pair.weak, 0, end)) {
        // A library that reads the clock for each registration gives one event two times.
        if (!std::ranges::includes(seen[source], delivered))
            lost[source] = delivered_while_weak.contains(source) ? std::set<MPI_Count>{} : seen_while_weak[source];
        for (const MPI_Count time : delivered)
            lost[source].erase(time);
    }
    return lost;
}

void check_reported_in_time(const Listener& weak, TimesBySource lost)
{
    std::map<int, MPI_Count> delivered;
    std::set<int> reported;
    under("event.dropped.before-next-event", "");
    for (const Heard* heard : weak.heard()) {
        if (heard->kind == Heard::dropped) {
            reported.insert(heard->source);
            continue;
        }
        const auto last = delivered.try_emplace(heard->source, std::numeric_limits<MPI_Count>::min()).first;
        const auto loss = lost[heard->source].upper_bound(last->second);
        if (loss != lost[heard->source].end() && *loss < heard->timestamp)
            EXPECT(reported.contains(heard->source), "a report of the loss ahead of the next event",
                   "the next event first");
        last->second = heard->timestamp;
        reported.erase(heard->source);
    }
}

/// Returns whether it names a source. `served` is the highest level that the registration had a callback for.
bool check_report(const Listener& weak, const Heard& report, int served)
{
    const int sources = count_of(source_area());
    under("event.dropped.arguments", "");
    EXPECT(report.registration == weak.handle(), "the registration that lost events", "another registration");
    EXPECT(report.user_data == weak.user_data(lowest) || report.user_data == weak.user_data(served),
           "the user_data of a registered callback", "other user_data");
    EXPECT(rank_of(report.safety) >= 0, "a defined safety level", "another value");
    const bool names_source =
        EXPECT(report.source >= 0 && report.source < sources, "the index of a source", "an index outside the count");
    under("event.dropped.needs-callback");
    EXPECT(rank_of(report.safety) <= served, "a level that has a suitable callback", "a higher level");
    return names_source;
}

/// The counts are estimates, so only those that cannot be right warn: none at all, or far more than there were events.
void check_counts(const Losing& pair)
{
    constexpr MPI_Count margin = 2;
    const auto events = static_cast<MPI_Count>(pair.witness.count(Heard::event));
    MPI_Count left = margin * events;
    under("event.dropped.arguments", "");
    for (const Heard* heard : pair.weak.heard()) {
        if (heard->kind != Heard::dropped)
            continue;
        if (!ADVISE(heard->losses > 0 && heard->losses <= left, "a count near that of the lost events",
                    heard->losses > 0 ? "more losses than events" : "a count of 0 or less",
                    fmt::format("{} in one report, with {} events in all", heard->losses, events)))
            return;
        left -= heard->losses;
    }
}

void check_reports(const EventType& type)
{
    const Losing pair(type);
    NEED("event.dropped.set-handler", pair.weak.handle_losses(0));
    const std::size_t handled_from = next_turn(pair);
    pair.lose();
    const std::size_t weak_until = next_turn(pair);
    pair.catch_up();
    bool sources_named = true;
    for (const Heard* heard : pair.weak.heard())
        if (heard->kind == Heard::dropped)
            sources_named =
                check_report(pair.weak, *heard, heard->turn < weak_until ? lowest : pair.highest) && sources_named;
    if (pair.witness.overflowed())
        return;
    check_counts(pair);
    if (sources_named)
        check_reported_in_time(pair.weak, losses_of(pair, handled_from, weak_until));
}

/// Whether that handler is told of losses from now on. Reports that are under way may still reach it first.
bool hears_of_new_losses(const Losing& pair, int handler)
{
    pair.lose();
    pair.catch_up();
    const std::size_t before = pair.weak.count(Heard::dropped, handler);
    pair.lose();
    pair.catch_up();
    return pair.weak.count(Heard::dropped, handler) > before;
}

void check_replacement(const EventType& type)
{
    const Losing pair(type);
    NEED("event.dropped.set-handler", pair.weak.handle_losses(0));
    NEED("event.dropped.set-handler", pair.weak.handle_losses(1));
    const bool old_one_hears = hears_of_new_losses(pair, 0);
    if (!old_one_hears && pair.weak.count(Heard::dropped, 1) == 0)
        pass_over("none of their losses is reported");
    under("event.dropped.set-handler", "MPI_T_event_set_dropped_handler");
    EXPECT(!old_one_hears, "reports to the newest handler only", "reports to the one before");
}

void check_null_handler(const EventType& type)
{
    const Losing pair(type);
    NEED("event.dropped.set-handler", pair.weak.handle_losses(1));
    // The handler goes while losses may still wait to be reported.
    pair.lose();
    NEED("event.dropped.null-handler", pair.weak.handle_losses(-1));
    under("event.dropped.null-handler");
    const bool old_one_hears = hears_of_new_losses(pair, 1);
    under("event.dropped.null-handler", "MPI_T_event_set_dropped_handler");
    EXPECT(!old_one_hears, "no report without a handler", "reports to the one before");

    // Every level has a callback now, so nothing more is lost: any report is of losses from before the handler was set.
    pair.lose();
    pair.weak.listen_at_every_level();
    raise_events(type, 2);
    const long lag = pair.lag();
    NEED("event.dropped.set-handler", pair.weak.handle_losses(0));
    raise_events(type, 2);
    under("event.dropped.null-handler", "MPI_T_event_set_dropped_handler");
    if (pair.lag() == lag && !pair.witness.overflowed())
        EXPECT(pair.weak.count(Heard::dropped, 0) == 0, "no report of losses from the time without a handler",
               "such a report");
}

} // namespace

CASE("dropped/reports", with_traffic(),
     rule("event.dropped.arguments event.dropped.needs-callback event.dropped.before-next-event"))
{
    for_raised_events(check_reports);
}

CASE("dropped/handlers", with_traffic(), rule("event.dropped.set-handler"))
{
    for_raised_events(check_replacement);
}

CASE("dropped/no_handler", with_traffic(), rule("event.dropped.null-handler"))
{
    for_raised_events(check_null_handler);
}
