// What a callback can read of its event, and which calls it can make.
#include "harness/caselib/activity/event_activity.hpp"

#include <algorithm>
#include <memory>
#include <utility>

using namespace mpitcheck::sdk;

namespace {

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
    under("event.copy.layout");
    const bool copied = expect_in_callback("MPI_T_event_copy", contents->copy_code) && contents->copy.expect_intact();
    for (std::size_t i = 0; i < contents->elements.size(); ++i) {
        const GuardedBuffer& element = contents->elements[i];
        under("event.read.element");
        if (!expect_in_callback("MPI_T_event_read", contents->codes[i]) || !element.expect_intact() ||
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

/// The calls that a callback makes, and their codes.
struct CallbackCalls {
    std::vector<std::pair<const char*, std::function<int()>>> calls;
    std::vector<int> codes;
    std::atomic<bool> done = false;
};

/// An event callback is registered for a level, but a free callback has to look at the one that it is told.
Listener::Probe probe_with(const std::shared_ptr<CallbackCalls>& inside, int level)
{
    inside->codes.resize(inside->calls.size());
    return [inside, level](MPI_T_event_instance, const Heard& heard) {
        if (heard.kind == Heard::freed && rank_of(heard.safety) != level)
            return;
        for (std::size_t i = 0; i < inside->calls.size(); ++i)
            inside->codes[i] = inside->calls[i].second();
        inside->done = true;
    };
}

/// Runs them in the first event callback of `type` that is at `level` or below.
bool run_in_callback(const EventType& type, int level, const std::shared_ptr<CallbackCalls>& inside)
{
    const Listener listener(type);
    listener.set_probe(probe_with(inside, level));
    NEED("event.register.each-level", listener.listen(level, level));
    raise_events(type, 3);
    return inside->done;
}

/// The same for the free callback, if that is at `level`.
bool run_in_free_callback(const EventType& type, int level, const std::shared_ptr<CallbackCalls>& inside)
{
    Listener listener(type);
    listener.set_probe(probe_with(inside, level), Heard::freed);
    // With calls in its callback, the free is no plain step any more.
    const Unjudged unjudged;
    listener.free(true);
    return inside->done;
}

/// A sum to use in callbacks: of those that can be bound, the one that allows the most calls.
struct SumForCallbacks {
    SumForCallbacks()
    {
        std::vector<Pvar> all = pvars();
        std::ranges::stable_sort(all, std::greater{}, [](const Pvar& it) {
            return std::tuple{!it.continuous, !it.readonly, it.atomic};
        });
        for (const Pvar& candidate : all) {
            if (candidate.bind == MPI_T_BIND_NO_OBJECT && candidate.is_sum() &&
                with_subject(candidate.subject, [&] { handle.emplace(session, candidate).read(); })) {
                pvar = candidate;
                return;
            }
        }
    }

    void add_calls(CallbackCalls& inside) const
    {
        if (!pvar || !handle)
            return;
        const MPI_T_pvar_session in = session;
        const MPI_T_pvar_handle it = *handle;
        const auto value = std::make_shared<GuardedBuffer>(handle->buffer());
        const auto add = [&](bool legal, const char* name, std::function<int()> call) {
            if (legal)
                inside.calls.emplace_back(name, std::move(call));
        };
        add(!pvar->continuous, "MPI_T_pvar_start", [=, call = FUNCTION(MPI_T_pvar_start)] { return call(in, it); });
        add(true, "MPI_T_pvar_read", [=, call = FUNCTION(MPI_T_pvar_read)] { return call(in, it, value->data()); });
        add(!pvar->continuous, "MPI_T_pvar_stop", [=, call = FUNCTION(MPI_T_pvar_stop)] { return call(in, it); });
        add(!pvar->readonly, "MPI_T_pvar_write",
            [=, call = FUNCTION(MPI_T_pvar_write)] { return call(in, it, value->data()); });
        add(!pvar->readonly && pvar->atomic, "MPI_T_pvar_readreset",
            [=, call = FUNCTION(MPI_T_pvar_readreset)] { return call(in, it, value->data()); });
        add(!pvar->readonly, "MPI_T_pvar_reset", [=, call = FUNCTION(MPI_T_pvar_reset)] { return call(in, it); });
    }

    PvarSession session;
    std::optional<Pvar> pvar;
    std::optional<PvarHandle> handle;
};

} // namespace

CASE("callback/contents", with_traffic(), rule("event.read.element event.copy.layout event.safety.always-accessible"))
{
    for_raised_events(check_contents);
}

CASE("callback/tool_calls", with_traffic(), rule("event.safety.always-accessible"), time_limit(20))
{
    for_raised_events([](const EventType& type) {
        const SumForCallbacks sum;
        const auto inside = std::make_shared<CallbackCalls>();
        sum.add_calls(*inside);
        for (int index = 0, sources = count_of(source_area()); index < sources; ++index)
            inside->calls.emplace_back("MPI_T_source_get_timestamp",
                                       [index, call = FUNCTION(MPI_T_source_get_timestamp)] {
                                           MPI_Count ticks = 0;
                                           return call(index, &ticks);
                                       });
        if (!run_in_callback(type, highest_heard(type), inside))
            pass_over("no workload raises their events");
        for (std::size_t i = 0; i < inside->calls.size(); ++i)
            expect_accessible(inside->calls[i].first, inside->codes[i]);
    });
}

CASE("callback/timers", with_traffic(), rule("event.safety.timers-callable"), time_limit(20))
{
    for_raised_events([](const EventType& type) {
        // At the highest level, a callback may call only what is also safe in a signal handler.
        const auto inside = std::make_shared<CallbackCalls>();
        inside->calls = {{"MPI_Wtime", [] { return MPI_Wtime(), MPI_SUCCESS; }},
                         {"MPI_Wtick", [] { return MPI_Wtick(), MPI_SUCCESS; }}};
        if (!run_in_callback(type, 2, inside))
            pass_over("no workload raises their events below the highest level");
        held();
    });
}

CASE("callback/unrestricted", with_traffic(), rule("event.safety.none-unrestricted"), time_limit(20))
{
    for_raised_events([](const EventType& type) {
        const auto inside = std::make_shared<CallbackCalls>();
        inside->calls = {{"MPI_Comm_rank", [call = FUNCTION(MPI_Comm_rank)] {
                              int self = 0;
                              return call(MPI_COMM_WORLD, &self);
                          }}};
        if (!run_in_callback(type, 0, inside) && !run_in_free_callback(type, 0, inside))
            pass_over("none of their callbacks is told MPI_T_CB_REQUIRE_NONE");
        under("event.safety.none-unrestricted", "MPI_Comm_rank");
        EXPECT_CLASS(inside->codes.front(), MPI_SUCCESS);
    });
}
