// Registrations: making and freeing them, their hints, and which callback gets an event.
#include "harness/caselib/activity/event_activity.hpp"
#include "harness/sdk/reply.hpp"

#include <algorithm>
#include <map>
#include <memory>

using namespace mpitcheck::sdk;

namespace {

using Hints = std::map<std::string, std::string>;

/// Nothing if the query fails, after which hints can still be set.
std::optional<Hints> hints_from(const std::function<int(MPI_Info*)>& get)
{
    MPI_Info info = MPI_INFO_NULL;
    under("event.hints.get-info");
    if (!EXPECT_CLASS(get(&info), MPI_SUCCESS) ||
        !EXPECT(info != MPI_INFO_NULL, "an info object, if only an empty one", "MPI_INFO_NULL"))
        return std::nullopt;
    Hints hints;
    int count = 0;
    MPI_Info_get_nkeys(info, &count);
    for (int i = 0; i < count; ++i) {
        std::array<char, MPI_MAX_INFO_KEY + 1> key{};
        std::array<char, MPI_MAX_INFO_VAL + 1> value{};
        int length = value.size();
        int found = 0;
        MPI_Info_get_nthkey(info, i, key.data());
        MPI_Info_get_string(info, key.data(), &length, value.data(), &found);
        hints[key.data()] = value.data();
    }
    EXPECT_CLASS(MPI_Info_free(&info), MPI_SUCCESS);
    return hints;
}

void check_hints(const std::function<int(MPI_Info*)>& get, const std::function<int(MPI_Info)>& set,
                 const char* set_call)
{
    const std::optional<Hints> before = hints_from(get);
    MPI_Info unknown = MPI_INFO_NULL;
    MPI_Info_create(&unknown);
    MPI_Info_set(unknown, "mpitcheck_no_such_hint", "true");
    under("event.hints.set-keeps-others");
    const bool accepted = EXPECT_CLASS(set(unknown), MPI_SUCCESS);
    MPI_Info_free(&unknown);
    const std::optional<Hints> after = hints_from(get);
    under("event.hints.set-keeps-others", set_call);
    if (accepted && before && after && !before->empty())
        EXPECT(std::ranges::includes(*after, *before), "every earlier hint as it was", "a hint lost or changed");
}

/// Whether `function` hears of events that are raised from now on. Those under way may still come first.
bool still_hears(const Listener& listener, int function)
{
    raise_events(listener.type(), 3);
    const std::size_t before = listener.count(Heard::event, function);
    raise_events(listener.type(), 3);
    return listener.count(Heard::event, function) > before;
}

void check_choice(const EventType& type, const std::vector<int>& levels)
{
    const Listener listener(type);
    for (const int level : levels)
        NEED("event.register.each-level", listener.listen(level, level));
    // Until all were registered, another choice was right.
    raise_events(type, 2);
    const std::size_t settled = listener.heard().size();
    raise_events(type, 2);
    const std::vector<const Heard*> heard = listener.heard();
    for (std::size_t i = 0; i < heard.size(); ++i) {
        const int demanded = rank_of(heard[i]->safety);
        under("event.callback.too-weak-dropped", "");
        if (!EXPECT(demanded >= 0 && demanded <= heard[i]->function, "a context that the callback was registered for",
                    demanded < 0 ? "an undefined safety level" : "a context that demands more"))
            continue;
        under("event.callback.lowest-sufficient");
        if (i >= settled && levels.size() > 1)
            EXPECT(heard[i]->function == *std::ranges::lower_bound(levels, demanded), "the lowest sufficient callback",
                   "a callback of a higher level");
    }
}

struct Duplicate : boost::noncopyable {
    Duplicate() { MPI_Comm_dup(MPI_COMM_SELF, &comm); }
    ~Duplicate() { MPI_Comm_free(&comm); }
    MPI_Comm comm = MPI_COMM_NULL;
};

void check_bound_object(const EventType& type)
{
    constexpr int rounds = 3;
    const Duplicate idle;
    const Listener on_busy(type, MPI_COMM_SELF);
    const Listener on_idle(type, idle.comm);
    on_busy.listen_at_every_level();
    on_idle.listen_at_every_level();
    for (int round = 0; round < rounds; ++round)
        play_alone(raisers_of(type));
    if (on_busy.count(Heard::event) == 0)
        pass_over("no workload of one rank raises their events");
    // One event may be a late one of its own. One after every burst of the other's traffic is not.
    int echoes = 0;
    for (int round = 0; round < rounds; ++round) {
        const std::size_t before = on_idle.count(Heard::event);
        play_alone(raisers_of(type));
        echoes += on_idle.count(Heard::event) > before ? 1 : 0;
    }
    under("event.callback.bound-object", "");
    EXPECT(echoes < rounds, "events of its own communicator only", "events of another");
}

} // namespace

CASE("registration/make_and_free", every_phase(),
     rule("event.handle-alloc.succeeds event.register.each-level event.handle-free.succeeds"))
{
    sweep(event_types(), [](const EventType& type) {
        for (const bool with_callback : {false, true}) {
            Listener listener(type);
            listener.listen_at_every_level();
            NEED("event.handle-free.succeeds", listener.free(with_callback));
        }
        if (type.bind != MPI_T_BIND_NO_OBJECT)
            return;
        const GuardedBuffer unrelated(sizeof(void*));
        MPI_T_event_registration handle{};
        NEED("event.handle-alloc.succeeds",
             MPI_T_event_handle_alloc(type.index, unrelated.data(), MPI_INFO_NULL, &handle));
        NEED("event.handle-free.succeeds", MPI_T_event_handle_free(handle, nullptr, nullptr));
    });
}

CASE("registration/hints", every_phase(), rule("event.hints.get-info event.hints.set-keeps-others"))
{
    sweep(event_types(), [](const EventType& type) {
        const Listener listener(type);
        listener.listen_at_every_level();
        const MPI_T_event_registration handle = listener.handle();
        check_hints([&](MPI_Info* info) { return MPI_T_event_handle_get_info(handle, info); },
                    [&](MPI_Info info) { return MPI_T_event_handle_set_info(handle, info); },
                    "MPI_T_event_handle_set_info");
        for (const MPI_T_cb_safety level : safety_levels())
            check_hints([&](MPI_Info* info) { return MPI_T_event_callback_get_info(handle, level, info); },
                        [&](MPI_Info info) { return MPI_T_event_callback_set_info(handle, level, info); },
                        "MPI_T_event_callback_set_info");
    });
}

CASE("registration/free_callback", with_traffic(), rule("event.handle-free.callback event.handle-free.quiet-after"))
{
    for_raised_events([](const EventType& type) {
        Listener listener(type);
        listener.listen_at_every_level();
        raise_events(type);
        const bool was_raised = listener.count(Heard::event) > 0;
        NEED("event.handle-free.succeeds", listener.free(true));
        raise_events(type, 4);
        int frees = 0;
        for (const Heard* heard : listener.heard()) {
            under(heard->kind == Heard::freed ? "event.handle-free.callback" : "event.handle-free.quiet-after", "");
            if (heard->kind != Heard::freed) {
                if (frees > 0)
                    fail("no event after the free callback", "another event");
                continue;
            }
            EXPECT(++frees == 1, "one call of the free callback", "a second call");
            EXPECT(heard->registration == listener.handle() && heard->user_data == listener.user_data(4),
                   "the arguments of the free call", "other arguments");
            EXPECT(rank_of(heard->safety) >= 0, "a defined safety level", "another value");
        }
        under("event.handle-free.quiet-after", "");
        if (was_raised && frees > 0 && listener.heard().back()->kind == Heard::freed)
            held();
    });
}

// The callback may come at any time, but once MPI_T and MPI have ended there is none left.
CASE("registration/free_callback_at_last", rule("event.handle-free.callback"), bare(), one_rank())
{
    open_tool();
    start_mpi();
    // The listeners outlive MPI, which an object of theirs must not.
    const auto is_unbound = [](const EventType& it) { return it.bind == MPI_T_BIND_NO_OBJECT; };
    const std::vector<EventType> unbound = some(event_types(), "unbound event type", is_unbound);
    std::list<Listener> listeners = listen_to_all(unbound);
    stir();
    listeners.remove_if([](Listener& it) {
        return !with_subject(it.type().subject, [&] { NEED("event.handle-free.succeeds", it.free(true)); });
    });
    stir();
    finalize_mpi();
    NEED("init.survives-mpi-lifecycle", MPI_T_finalize());
    for (const Listener& listener : listeners) {
        with_subject(listener.type().subject, [&] {
            under("event.handle-free.callback", "MPI_T_event_handle_free");
            ADVISE(listener.count(Heard::freed) > 0, "a call of the free callback by the last MPI_T_finalize", "none");
        });
    }
}

CASE("registration/freed_twice", rule("event.handle-free.bad-handle"), alone())
{
    sweep(event_types(), [](const EventType& type) {
        Listener listener(type);
        NEED("event.handle-free.succeeds", listener.free(true));
        stir(1), stir(1);
        if (listener.count(Heard::freed) == 0)
            pass_over("their free callback has not run");
        misusing("event.handle-free.bad-handle");
        EXPECT_CLASS(listener.free(false), MPI_T_ERR_INVALID_HANDLE);
    });
}

CASE("registration/freed_in_callback", with_traffic(), rule("event.handle-free.in-callback"), alone(), time_limit(20))
{
    for_raised_events([](const EventType& type) {
        Listener listener(type);
        const auto code = std::make_shared<std::atomic<int>>(unwritten);
        listener.listen_at_every_level();
        listener.set_probe([code, handle = listener.handle(), free = FUNCTION(MPI_T_event_handle_free)](
                               MPI_T_event_instance, const Heard&) { *code = free(handle, nullptr, nullptr); });
        under("event.handle-free.in-callback");
        raise_events(type, 3);
        if (*code == unwritten)
            pass_over("no workload raises their events");
        if (*code == MPI_SUCCESS)
            listener.forget();
        under("event.handle-free.in-callback", "MPI_T_event_handle_free");
        expect_class(*code, {is_refusal("MPI_T_event_handle_free", *code) ? code->load() : MPI_SUCCESS});
    });
}

CASE("callback/replaced", with_traffic(), rule("event.register.replaces"))
{
    for_raised_events([](const EventType& type) {
        const int highest = highest_heard(type);
        const Listener listener(type);
        NEED("event.register.each-level", listener.listen(highest, 0));
        provoke(listener);
        if (EXPECT_CLASS(listener.listen(highest, 1), MPI_SUCCESS)) {
            const bool old_one_hears = still_hears(listener, 0);
            under("event.register.replaces", "MPI_T_event_register_callback");
            EXPECT(!old_one_hears, "events for the new function only", "events for the old one");
        }
    });
}

CASE("callback/removed", with_traffic(), rule("event.register.null-removes"))
{
    for_raised_events([](const EventType& type) {
        const int highest = highest_heard(type);
        if (highest == 0)
            pass_over("their events reach only the lowest level");
        const Listener listener(type);
        NEED("event.register.each-level", listener.listen(highest, highest));
        provoke(listener);
        bool steady = true;
        for (int round = 0; round < 2 && steady; ++round)
            steady = still_hears(listener, highest);
        NEED("event.register.each-level", listener.listen(0, 0));
        if (!EXPECT_CLASS(listener.stop_listening(0), MPI_SUCCESS))
            return;
        const auto expect_hearing = [&](int function, bool expected) {
            const bool hears = still_hears(listener, function);
            // Silence counts only if registering anew ends it.
            if (listener.overflowed() ||
                (expected && !hears &&
                 (listener.listen(highest, highest) != MPI_SUCCESS || !still_hears(listener, function))))
                return;
            under("event.register.null-removes", "MPI_T_event_register_callback");
            EXPECT(hears == expected, "that one callback removed",
                   expected ? "another level's removed too" : "events for the removed one");
        };
        expect_hearing(0, false);
        if (steady)
            expect_hearing(highest, true);
        if (EXPECT_CLASS(listener.stop_listening(highest), MPI_SUCCESS))
            expect_hearing(highest, false);
    });
}

CASE("callback/choice", with_traffic(), rule("event.callback.lowest-sufficient event.callback.too-weak-dropped"))
{
    for_raised_events([](const EventType& type) {
        for (const std::vector<int>& levels : {std::vector{0, 1, 2, 3}, {1, 3}, {2, 3}, {0, 2}, {0}, {1}, {2}})
            check_choice(type, levels);
    });
}

CASE("callback/arguments", with_traffic(), rule("event.callback.arguments event.safety.lowest-possible"))
{
    std::array<std::size_t, 4> seen{};
    hear_catalogue([&](const Hearing& hearing) {
        expect_own_arguments(hearing.listener, hearing.events, hearing.when);
        for (const Heard* heard : hearing.events)
            ++seen.at(std::max(rank_of(heard->safety), 0));
    });
    for (std::size_t level = 0; level < seen.size(); ++level)
        record(fmt::format("events_at_level_{}", level), seen[level]);
    // Only the library knows what a context permits, but ordinary MPI calls are no signal handlers.
    under("event.safety.lowest-possible", "");
    if (seen != decltype(seen){})
        EXPECT(seen[0] + seen[1] + seen[2] > 0, "some event below the highest level", "the highest level for all");
}

CASE("callback/bound_object", with_traffic(), rule("event.callback.bound-object"))
{
    const std::vector<EventType> all = event_types();
    const std::vector<EventType> bound = some(all, "event type that binds to a communicator",
                                              [](const EventType& it) { return it.bind == MPI_T_BIND_MPI_COMM; });
    find_event_activity(all);
    sweep(bound, check_bound_object);
}
