#include "plugins/mpit-explore/callbacks.hpp"

#include <algorithm>
#include <atomic>
#include <thread>

namespace mpitcheck::explore {
namespace {

struct Note {
    enum Kind { event, freed, loss } kind = event;
    MPI_T_event_registration registration{};
    MPI_T_cb_safety safety{};
    const void* user_data = nullptr;
    std::atomic<bool> complete = false;
};

/// Notes are taken in a ring. While it is full, callbacks go unnoted.
struct Notes {
    std::array<Note, 4096> ring;
    std::atomic<std::size_t> taken = 0, judged = 0;
    std::vector<Tag> tags = std::vector<Tag>(1 << 15);
    std::size_t tags_used = 0;
    std::thread::id own_thread = std::this_thread::get_id();
    int inspections = 0; ///< in this step
};

Notes& notes()
{
    static auto* const only = new Notes;
    return *only;
}

/// The arguments of a callback are under test, so none is trusted as a pointer.
Tag* tag_at(const void* user_data)
{
    std::vector<Tag>& tags = notes().tags;
    const auto offset = reinterpret_cast<std::uintptr_t>(user_data) - reinterpret_cast<std::uintptr_t>(tags.data());
    return offset < tags.size() * sizeof(Tag) && offset % sizeof(Tag) == 0 ? &tags[offset / sizeof(Tag)] : nullptr;
}

void take_note(Note::Kind kind, MPI_T_event_registration registration, MPI_T_cb_safety safety, const void* user_data)
{
    Notes& all = notes();
    std::size_t place = all.taken;
    do {
        if (place - all.judged >= all.ring.size())
            return;
    } while (!all.taken.compare_exchange_weak(place, place + 1));
    Note& note = all.ring[place % all.ring.size()];
    note.kind = kind, note.registration = registration, note.safety = safety, note.user_data = user_data;
    note.complete = true;
}

void inspect(MPI_T_event_instance instance, const Subscription& subscription)
{
    int source = 0;
    MPI_Count ticks = 0;
    ASK(MPI_T_event_get_source(instance, &source)).succeeded();
    ASK(MPI_T_event_get_timestamp(instance, &ticks)).succeeded();
    // A copy reads the same data.
    if (is_avoided("event.read.element", "MPI_T_event_read"))
        return;
    for (int element = 0; element < std::ssize(subscription.sizes); ++element)
        if (const GuardedBuffer value(subscription.sizes[element]); value.size() > 0)
            ASK(MPI_T_event_read(instance, element, value.data())).succeeded();
    if (const GuardedBuffer copy(subscription.extent); copy.size() > 0)
        ASK(MPI_T_event_copy(instance, copy.data())).succeeded();
}

void judge_event(const Note& note, const Tag& tag, bool after_traffic)
{
    const Subscription& subscription = *tag.subscription;
    const int demand = static_cast<int>(std::ranges::find(safety_levels, note.safety) - safety_levels.begin());
    constexpr std::array level_names{"MPI_T_CB_REQUIRE_NONE", "MPI_T_CB_REQUIRE_MPI_RESTRICTED",
                                     "MPI_T_CB_REQUIRE_THREAD_SAFE", "MPI_T_CB_REQUIRE_ASYNC_SIGNAL_SAFE"};
    under("event.callback.too-weak-dropped");
    if (!CHECK(demand <= tag.level, fmt::format("{}.strictest <= {}", tag.in_c, level_names[tag.level]),
               "no context that demands more than the callback's level", "a callback in a stricter context"))
        return;
    under("event.handle-free.quiet-after");
    CHECK(subscription.freed_in_c.empty(),
          fmt::format("{1}.calls == 0 || {0}.turn < {1}.turn", tag.in_c, subscription.freed_in_c),
          "no event after the free callback", "an event after the free callback");
    if (!after_traffic)
        return;
    under(tag.retired_under ? tag.retired_under : "event.register.replaces");
    if (!CHECK(!tag.retired_under, tag.in_c + ".calls == 0", "no event for a callback that was taken away",
               "an event for a callback that was taken away"))
        return;
    // An event may be delivered late, to the callbacks that there were when it was raised.
    if (subscription.changed_at != subscription.first_heard_at)
        return;
    under("event.callback.lowest-sufficient");
    const auto* const levels = subscription.has_callback.begin();
    CHECK(std::count(levels + demand, levels + tag.level, true) == 0,
          fmt::format("{0}.calls == 0 || {0}.laxest > {1}", tag.in_c, level_names[demand]),
          "the lowest callback that is safe enough", "a callback of a higher level");
}

void judge(const Note& note, bool after_traffic)
{
    Tag* tag = tag_at(note.user_data);
    const char* rule = note.kind == Note::event   ? "event.callback.arguments"
                       : note.kind == Note::freed ? "event.handle-free.callback"
                                                  : "event.dropped.arguments";
    under(rule, "");
    if (!tag || !tag->subscription || (tag->level < 0) != (note.kind == Note::freed)) {
        holds_in_c("strangers == 0");
        fail("the user_data that was given", "a callback with other user_data");
        return;
    }
    Subscription& subscription = *tag->subscription;
    about(*subscription.type, [&] {
        CHECK(note.registration == subscription.handle,
              fmt::format("{0}.registration == {1} || {0}.turn == 0", tag->in_c, traced(subscription.call, 3)),
              "its own registration", "a callback with another registration");
        if (note.kind == Note::event)
            judge_event(note, *tag, after_traffic);
        if (note.kind != Note::freed)
            return;
        CHECK(++tag->runs == 1, tag->in_c + ".calls <= 1", "one free callback", "a second free callback");
        subscription.freed_in_c = tag->in_c;
    });
}

} // namespace

Tag* new_tag()
{
    Notes& all = notes();
    return all.tags_used < all.tags.size() ? &all.tags[all.tags_used++] : nullptr;
}

void on_event(MPI_T_event_instance instance, MPI_T_event_registration registration, MPI_T_cb_safety safety,
              void* user_data)
{
    take_note(Note::event, registration, safety, user_data);
    constexpr int inspections_per_step = 8;
    const Tag* tag = tag_at(user_data);
    if (safety == MPI_T_CB_REQUIRE_ASYNC_SIGNAL_SAFE || std::this_thread::get_id() != notes().own_thread || !tag ||
        !tag->inspects || tag->subscription->handle != registration || ++notes().inspections > inspections_per_step)
        return;
    const Aside aside;
    about(*tag->subscription->type, [&] { inspect(instance, *tag->subscription); });
}

void on_free(MPI_T_event_registration registration, MPI_T_cb_safety safety, void* user_data)
{
    take_note(Note::freed, registration, safety, user_data);
}

void on_loss(MPI_Count /*count*/, MPI_T_event_registration registration, int /*source*/, MPI_T_cb_safety safety,
             void* user_data)
{
    take_note(Note::loss, registration, safety, user_data);
}

void judge_callbacks(bool after_traffic)
{
    Notes& all = notes();
    all.inspections = 0;
    for (; all.judged < all.taken; ++all.judged) {
        Note& note = all.ring[all.judged % all.ring.size()];
        if (!note.complete.exchange(false))
            return;
        judge(note, after_traffic);
    }
}

} // namespace mpitcheck::explore
