// What a callback can learn and do, and what the library says of the events that it drops.
#include "plugins/mpit-events/listener.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <utility>

using namespace mpitcheck::sdk;

namespace {

struct Source {
    bool ordered;
    MPI_Count limit;
};

std::optional<Source> source_at(int index)
{
    MPI_T_source_order ordering{};
    MPI_Count rate = 0;
    MPI_Count limit = 0;
    if (const Aside aside; index < 0 || index >= count_of(source_area()) ||
                           MPI_T_source_get_info(index, nullptr, nullptr, nullptr, nullptr, &ordering, &rate, &limit,
                                                 nullptr) != MPI_SUCCESS)
        return std::nullopt;
    return Source{ordering == MPI_T_SOURCE_ORDERED, limit};
}

/// Checks the code of a call that a callback made.
bool expect_in_callback(const char* id, const char* call, int code)
{
    under("event.safety.always-accessible", call);
    if (!EXPECT(code != MPI_T_ERR_NOT_ACCESSIBLE, "any other code", class_name(code)) || code == MPI_T_ERR_MEMORY ||
        !id)
        return false;
    under(id);
    return EXPECT_CLASS(code, MPI_SUCCESS);
}

/// What the first callback reads of its event. A probe may outlive its case, so it shares this.
struct Contents {
    explicit Contents(const EventType& type) : copy(extent(type))
    {
        for (const MPI_Datatype datatype : type.datatypes)
            elements.emplace_back(datatype_size(datatype));
        codes.resize(elements.size());
    }

    static std::size_t extent(const EventType& type)
    {
        std::size_t end = 0;
        std::size_t alignment = 1;
        for (std::size_t i = 0; i < type.datatypes.size(); ++i) {
            const std::size_t size = datatype_size(type.datatypes[i]);
            if (size == 0 || type.displacements[i] < 0 || type.displacements[i] > 1 << 24)
                pass_over("their layout is unusable");
            end = std::max(end, type.displacements[i] + size);
            alignment = std::max(alignment, size);
        }
        return (end + alignment - 1) / alignment * alignment;
    }

    GuardedBuffer copy;
    std::vector<GuardedBuffer> elements;
    std::vector<int> codes;
    std::atomic<int> copy_code = unwritten;
};

void check_contents(const EventType& type)
{
    const auto contents = std::make_shared<Contents>(type);
    const Listener listener(type);
    listener.set_probe([contents, read = FUNCTION(MPI_T_event_read),
                        copy = FUNCTION(MPI_T_event_copy)](MPI_T_event_instance instance, const Heard&) {
        for (std::size_t i = 0; i < contents->elements.size(); ++i)
            contents->codes[i] = read(instance, static_cast<int>(i), contents->elements[i].data());
        contents->copy_code = copy(instance, contents->copy.data());
    });
    listener.listen_at_every_level();
    provoke(listener);
    if (contents->copy_code == unwritten)
        return;
    const bool copied = expect_in_callback("event.copy.layout", "MPI_T_event_copy", contents->copy_code) &&
                        contents->copy.expect_intact();
    for (std::size_t i = 0; i < contents->elements.size(); ++i) {
        const GuardedBuffer& element = contents->elements[i];
        if (!expect_in_callback("event.read.element", "MPI_T_event_read", contents->codes[i]) ||
            !element.expect_intact() ||
            !EXPECT(element.size() < sizeof(int) || !element.untouched(), "the element in the buffer",
                    "an untouched buffer") ||
            !copied)
            continue;
        under("event.copy.layout", "MPI_T_event_copy");
        // A long double has padding of its own.
        if (type.datatypes[i] != MPI_LONG_DOUBLE)
            EXPECT(contents->copy.bytes().substr(type.displacements[i], element.size()) == element.bytes(),
                   "each element at its displacement", "other bytes there");
    }
}

void check_timestamps(const EventType& type)
{
    std::map<int, MPI_Count> earliest;
    for (int index = 0, count = count_of(source_area()); index < count; ++index)
        if (MPI_Count ticks = 0; MPI_T_source_get_timestamp(index, &ticks) == MPI_SUCCESS)
            earliest[index] = ticks;
    const Listener listener(type);
    listener.listen_at_every_level();
    provoke(listener);
    std::map<int, MPI_Count> latest;
    for (const Heard* heard : listener.heard()) {
        if (!expect_in_callback("event.get-source", "MPI_T_event_get_source", heard->source_code))
            continue;
        const int sources = count_of(source_area());
        under("event.get-source", "MPI_T_event_get_source");
        EXPECT(heard->source >= 0 && heard->source < sources, "the index of a source", "an index outside the count");
        const std::optional<Source> source = source_at(heard->source);
        if (!expect_in_callback("event.get-timestamp", "MPI_T_event_get_timestamp", heard->timestamp_code) ||
            !EXPECT(heard->timestamp != unwritten, "a timestamp", "none") || !source)
            continue;
        under("source.get-info.max-ticks");
        EXPECT(heard->timestamp <= source->limit, "a timestamp of at most max_ticks", "a larger one");
        // A step back over half the range is a step forward across the wrap.
        const auto precedes = [&](MPI_Count one, MPI_Count other) {
            return one < other && other - one < source->limit / 2;
        };
        under("source.ordered.monotonic");
        if (const auto [before, first] = latest.try_emplace(heard->source, heard->timestamp); !first && source->ordered)
            EXPECT(!precedes(heard->timestamp, std::exchange(before->second, heard->timestamp)),
                   "timestamps that do not go back", "an earlier one");
        if (MPI_Count now = 0;
            earliest.contains(heard->source) && MPI_T_source_get_timestamp(heard->source, &now) == MPI_SUCCESS) {
            under("event.get-timestamp.early", "MPI_T_event_get_timestamp");
            EXPECT(!precedes(heard->timestamp, earliest[heard->source]) && !precedes(now, heard->timestamp),
                   "a time during the workload", "a time outside it");
        }
    }
}

/// The calls that a callback makes, and their codes.
struct CallbackCalls {
    std::vector<std::pair<const char*, std::function<int()>>> calls;
    std::vector<int> codes;
    std::atomic<bool> done = false;
};

/// Runs them in the first callback of `type`, if that is at `level` or below.
bool run_in_callback(const EventType& type, int level, const std::shared_ptr<CallbackCalls>& inside)
{
    inside->codes.resize(inside->calls.size());
    const Listener listener(type);
    listener.set_probe([inside](MPI_T_event_instance, const Heard&) {
        for (std::size_t i = 0; i < inside->calls.size(); ++i)
            inside->codes[i] = inside->calls[i].second();
        inside->done = true;
    });
    NEED("event.register.each-level", listener.listen(level, level));
    provoke(listener);
    return inside->done;
}

/// A registration that can serve only the lowest level, beside one that hears everything.
struct Losing {
    explicit Losing(const EventType& type) : witness(type), weak(type)
    {
        witness.listen_at_every_level();
        NEED("event.register.each-level", weak.listen(0, 0));
    }

    void lose() const
    {
        provoke(witness);
        if (witness.count(Heard::event) <= weak.count(Heard::event))
            pass_over("none of their events is dropped");
    }

    Listener witness, weak;
};

/// The first `earlier` events that the witness heard came before the handler was set.
void check_reported_in_time(const Losing& pair, std::size_t earlier)
{
    std::map<int, std::set<MPI_Count>> lost;
    for (const std::vector<const Heard*> all = pair.witness.heard();
         const Heard* heard : std::span(all).subspan(earlier))
        if (const auto source = source_at(heard->source);
            source && source->ordered && heard->timestamp_code == MPI_SUCCESS)
            lost[heard->source].insert(heard->timestamp);
    const std::vector<const Heard*> notes = pair.weak.heard();
    for (const Heard* heard : notes)
        if (heard->kind == Heard::event)
            lost[heard->source].erase(heard->timestamp);
    std::map<int, MPI_Count> delivered;
    std::set<int> reported;
    under("event.dropped.before-next-event", "");
    for (const Heard* heard : notes) {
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

} // namespace

CASE(callback, contents, rule("event.read.element event.copy.layout event.safety.always-accessible"))
{
    sweep(event_types(), check_contents);
}

CASE(callback, timestamps,
     rule("event.get-source event.get-timestamp event.get-timestamp.early source.ordered.monotonic "
          "source.get-info.max-ticks "
          "event.safety.always-accessible"))
{
    sweep(event_types(), check_timestamps);
}

CASE(callback, tool_calls, rule("event.safety.always-accessible"), time_limit(10))
{
    const std::vector<EventType> types = event_types();
    const PvarSession session;
    std::list<PvarHandle> handles;
    sweep(pvars(), [&](const Pvar& pvar) {
        if (handles.empty() && pvar.bind == MPI_T_BIND_NO_OBJECT && pvar.is_sum() && !pvar.readonly &&
            !pvar.continuous && pvar.atomic)
            handles.emplace_back(session, pvar);
    });
    const int sources = count_of(source_area());
    sweep(types, [&](const EventType& type) {
        const auto inside = std::make_shared<CallbackCalls>();
        const auto value = std::make_shared<GuardedBuffer>(handles.empty() ? GuardedBuffer(sizeof(MPI_Count))
                                                                           : handles.front().buffer());
        if (!handles.empty()) {
            const MPI_T_pvar_session in = session;
            const MPI_T_pvar_handle it = handles.front();
            inside->calls = {
                {"MPI_T_pvar_start", [=, call = FUNCTION(MPI_T_pvar_start)] { return call(in, it); }},
                {"MPI_T_pvar_read", [=, call = FUNCTION(MPI_T_pvar_read)] { return call(in, it, value->data()); }},
                {"MPI_T_pvar_stop", [=, call = FUNCTION(MPI_T_pvar_stop)] { return call(in, it); }},
                {"MPI_T_pvar_write", [=, call = FUNCTION(MPI_T_pvar_write)] { return call(in, it, value->data()); }},
                {"MPI_T_pvar_readreset",
                 [=, call = FUNCTION(MPI_T_pvar_readreset)] { return call(in, it, value->data()); }},
                {"MPI_T_pvar_reset", [=, call = FUNCTION(MPI_T_pvar_reset)] { return call(in, it); }}};
        }
        for (int index = 0; index < sources; ++index)
            inside->calls.emplace_back("MPI_T_source_get_timestamp",
                                       [index, call = FUNCTION(MPI_T_source_get_timestamp)] {
                                           MPI_Count ticks = 0;
                                           return call(index, &ticks);
                                       });
        if (run_in_callback(type, 3, inside))
            for (std::size_t i = 0; i < inside->calls.size(); ++i)
                expect_in_callback(nullptr, inside->calls[i].first, inside->codes[i]);
    });
}

CASE(callback, timers, rule("event.safety.timers-callable"), time_limit(10))
{
    sweep(event_types(), [](const EventType& type) {
        // At the highest level, a callback may call only what is also safe in a signal handler.
        const auto inside = std::make_shared<CallbackCalls>();
        inside->calls = {{"MPI_Wtime", [] { return MPI_Wtime(), MPI_SUCCESS; }},
                         {"MPI_Wtick", [] { return MPI_Wtick(), MPI_SUCCESS; }}};
        if (run_in_callback(type, 2, inside))
            held();
    });
}

CASE(callback, unrestricted, rule("event.safety.none-unrestricted"), time_limit(10))
{
    sweep(event_types(), [](const EventType& type) {
        const auto inside = std::make_shared<CallbackCalls>();
        inside->calls = {{"MPI_Comm_rank", [call = FUNCTION(MPI_Comm_rank)] {
                              int self = 0;
                              return call(MPI_COMM_WORLD, &self);
                          }}};
        if (!run_in_callback(type, 0, inside))
            return;
        under("event.safety.none-unrestricted", "MPI_Comm_rank");
        EXPECT_CLASS(inside->codes.front(), MPI_SUCCESS);
    });
}

CASE(dropped, reports, rule("event.dropped.arguments event.dropped.needs-callback event.dropped.before-next-event"))
{
    sweep(event_types(), [](const EventType& type) {
        const Losing pair(type);
        NEED("event.dropped.set-handler", pair.weak.handle_losses(0));
        const std::size_t earlier = pair.witness.heard().size();
        pair.lose();
        const int sources = count_of(source_area());
        bool arguments_right = true;
        for (const Heard* heard : pair.weak.heard()) {
            if (heard->kind != Heard::dropped)
                continue;
            under("event.dropped.arguments", "");
            EXPECT(heard->registration == pair.weak.handle(), "the registration that lost events",
                   "another registration");
            EXPECT(heard->user_data == pair.weak.user_data(0), "the user_data of a registered callback",
                   "other user_data");
            arguments_right = EXPECT(heard->source >= 0 && heard->source < sources, "the index of a source",
                                     "an index outside the count") &&
                              arguments_right;
            EXPECT(rank_of(heard->safety) >= 0, "a defined safety level", "another value");
            under("event.dropped.needs-callback");
            EXPECT(rank_of(heard->safety) <= 0, "a level that has a suitable callback", "a higher level");
        }
        if (arguments_right && !pair.witness.overflowed())
            check_reported_in_time(pair, earlier);
    });
}

CASE(dropped, handlers, rule("event.dropped.set-handler event.dropped.null-handler"))
{
    sweep(event_types(), [](const EventType& type) {
        const Losing pair(type);
        // Reports that are under way may still reach the handler that they were meant for.
        const auto hears_of_new_losses = [&](int function) {
            pair.lose();
            const std::size_t before = pair.weak.count(Heard::dropped, function);
            pair.lose();
            under(function == 0 ? "event.dropped.set-handler" : "event.dropped.null-handler",
                  "MPI_T_event_set_dropped_handler");
            return pair.weak.count(Heard::dropped, function) > before;
        };
        NEED("event.dropped.set-handler", pair.weak.handle_losses(0));
        NEED("event.dropped.set-handler", pair.weak.handle_losses(1));
        EXPECT(!hears_of_new_losses(0), "reports to the newest handler only", "reports to the one before");
        NEED("event.dropped.null-handler", pair.weak.handle_losses(-1));
        EXPECT(!hears_of_new_losses(1), "no report without a handler", "reports to the one before");

        // With a callback for every level nothing more is lost, so any report now is of the time without a handler.
        pair.weak.listen_at_every_level();
        stir(2), stir(2);
        const std::size_t reports = pair.weak.count(Heard::dropped, 0);
        const std::size_t lag = pair.witness.count(Heard::event) - pair.weak.count(Heard::event);
        NEED("event.dropped.set-handler", pair.weak.handle_losses(0));
        stir(2), stir(2);
        under("event.dropped.null-handler", "MPI_T_event_set_dropped_handler");
        if (pair.witness.count(Heard::event) - pair.weak.count(Heard::event) == lag && !pair.witness.overflowed())
            EXPECT(pair.weak.count(Heard::dropped, 0) == reports, "no report of losses from the time without a handler",
                   "such a report");
    });
}
