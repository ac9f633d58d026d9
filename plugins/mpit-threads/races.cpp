// Several threads in the tool interface, in turns and at once. Each race repeats for a bounded time.
#include "harness/model/stopwatch.hpp"
#include "harness/sdk/reply.hpp"
#include "plugins/mpit-threads/collisions.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <list>

using namespace mpitcheck;
using namespace mpitcheck::sdk;

namespace {

void require_level(int level)
{
    int mpi_level = MPI_THREAD_MULTIPLE;
    if (mpi_active())
        MPI_Query_thread(&mpi_level);
    if (std::min(tool_thread_level(), mpi_level) < level)
        skip(fmt::format("the library does not grant {}",
                         level == MPI_THREAD_MULTIPLE ? "MPI_THREAD_MULTIPLE" : "MPI_THREAD_SERIALIZED"));
}

/// Runs `round(thread)` on all threads at once: once, and then again until the time is up.
void repeat_on_threads(const std::function<void(int)>& round)
{
    const Clock::time_point end = Clock::now() + std::chrono::milliseconds(integer_param("milliseconds"));
    run_threads(static_cast<int>(integer_param("threads")), [&](int thread) {
        do
            with_subject("", [&] { round(thread); });
        while (Clock::now() < end);
    });
}

/// What one thread saw of one entity, twice alike.
struct Snapshot {
    std::string subject;
    const Area* area;
    Entity entity;
    std::optional<Reading> value; ///< of an unbound variable that can be read
    bool fixed = false;           ///< and that value cannot change
    bool startable = false;
    std::vector<int> members;
};

std::vector<int> cvars_in(const Entity& category)
{
    const int count = category.as_category().num_cvars;
    std::vector<int> members(std::max(count, 0) + 1, unwritten);
    NEED("category.get-info.counts", MPI_T_category_get_cvars(category.index, count, members.data()));
    std::ranges::sort(members);
    return members;
}

std::vector<Snapshot> look_alone()
{
    std::vector<Snapshot> snapshots;
    const auto look = [&](const Area& area, const Entity& entity) -> Snapshot& {
        Entity again;
        if (query(area, entity.index, again) != MPI_SUCCESS || !difference(area, entity, again).empty())
            pass_over("their metadata changes");
        return snapshots.emplace_back(Snapshot{entity.subject, &area, entity});
    };
    sweep(cvars(), [&](const Cvar& cvar) {
        Snapshot& snapshot = look(cvar_area(), cvar);
        if (cvar.bind != MPI_T_BIND_NO_OBJECT)
            return;
        snapshot.value = CvarHandle(cvar).read();
        snapshot.fixed = cvar.scope == MPI_T_SCOPE_CONSTANT && CvarHandle(cvar).read().same_as(*snapshot.value);
    });
    sweep(pvars(), [&](const Pvar& pvar) {
        Snapshot& snapshot = look(pvar_area(), pvar);
        if (pvar.bind != MPI_T_BIND_NO_OBJECT)
            return;
        const PvarSession session;
        const PvarHandle handle(session, pvar);
        handle.start();
        const Reading value = handle.read();
        handle.stop();
        snapshot.value = value;
        snapshot.startable = !pvar.continuous;
    });
    sweep(entities(category_area()),
          [&](const Entity& category) { look(category_area(), category).members = cvars_in(category); });
    return some(std::move(snapshots), "variable or category");
}

/// A call that worked alone works now, unless its entity has gone inactive.
void expect_success(int code)
{
    if (code == MPI_T_ERR_INVALID_INDEX)
        pass_over("they went inactive");
    if (!EXPECT_CLASS(code, MPI_SUCCESS))
        pass_over("a call failed");
}

void expect_read(const Snapshot& snapshot, int count, const std::function<int(void*)>& read)
{
    if (snapshot.value->datatype != MPI_CHAR &&
        !EXPECT(count == snapshot.value->count, "the count that one thread saw", "another count"))
        return;
    const GuardedBuffer buffer(std::max(count, 0) * datatype_size(snapshot.value->datatype));
    expect_success(read(buffer.data()));
    if (snapshot.fixed)
        EXPECT(snapshot.value->same_as({snapshot.value->datatype, count, std::string(buffer.bytes())}),
               "the value that one thread saw", "another value");
}

/// The calls are made bare, so that whatever goes wrong counts against the thread rule and no other.
void revisit(const Snapshot& snapshot, MPI_T_pvar_session session)
{
    const int index = snapshot.entity.index;
    Entity now;
    expect_success(query(*snapshot.area, index, now));
    if (snapshot.area == &category_area()) {
        if (EXPECT(now.name == snapshot.entity.name, "what one thread saw", "another name") &&
            now.numbers == snapshot.entity.numbers)
            EXPECT(cvars_in(now) == snapshot.members, "what one thread saw", "other members");
        return;
    }
    const std::string changed = difference(*snapshot.area, snapshot.entity, now);
    EXPECT(changed.empty(), "what one thread saw", "another " + changed);
    int count = 0;
    if (snapshot.value && snapshot.area == &cvar_area()) {
        MPI_T_cvar_handle handle{};
        expect_success(MPI_T_cvar_handle_alloc(index, nullptr, &handle, &count));
        expect_read(snapshot, count, [&](void* value) { return MPI_T_cvar_read(handle, value); });
        expect_success(MPI_T_cvar_handle_free(&handle));
    } else if (snapshot.value) {
        MPI_T_pvar_handle handle{};
        expect_success(MPI_T_pvar_handle_alloc(session, index, nullptr, &handle, &count));
        if (snapshot.startable)
            expect_success(MPI_T_pvar_start(session, handle));
        expect_read(snapshot, count, [&](void* value) { return MPI_T_pvar_read(session, handle, value); });
        if (snapshot.startable)
            expect_success(MPI_T_pvar_stop(session, handle));
        expect_success(MPI_T_pvar_handle_free(session, &handle));
    }
}

void walk(const std::vector<Snapshot>& snapshots, std::size_t first)
{
    MPI_T_pvar_session session{};
    expect_success(MPI_T_pvar_session_create(&session));
    for (std::size_t i = 0; i < snapshots.size(); ++i) {
        const Snapshot& snapshot = snapshots[(first + i) % snapshots.size()];
        with_subject(snapshot.subject, [&] { revisit(snapshot, session); });
    }
    expect_success(MPI_T_pvar_session_free(&session));
}

/// Handles that one thread made, for all to read.
struct SharedHandles {
    struct Item {
        std::string subject;
        std::function<int(void*)> read;
        const Binding* binding;
        bool sum;
    };

    SharedHandles()
    {
        sweep(cvars(), [&](const Cvar& cvar) {
            if (cvar_handles.size() >= 64 && cvar.bind == MPI_T_BIND_NO_OBJECT)
                return;
            const CvarHandle& handle = cvar_handles.emplace_back(cvar);
            handle.read();
            items.push_back(
                {cvar.subject, [&handle](void* value) { return MPI_T_cvar_read(handle, value); }, &handle, false});
        });
        sweep(pvars(), [&](const Pvar& pvar) {
            const PvarHandle& handle = pvar_handles.emplace_back(session, pvar);
            handle.start();
            handle.read();
            // A narrow sum may wrap, and nothing here uses a window, so threads cannot be why its sum falls.
            items.push_back({pvar.subject,
                             [this, &handle](void* value) { return MPI_T_pvar_read(session, handle, value); }, &handle,
                             pvar.is_sum() && datatype_size(pvar.datatype) == 8 && pvar.bind != MPI_T_BIND_MPI_WIN});
        });
        some(items, "variable");
    }

    void read_all() const
    {
        sweep(items, [](const Item& item) {
            const GuardedBuffer first = item.binding->buffer();
            const GuardedBuffer second = item.binding->buffer();
            expect_success(item.read(first.data()));
            expect_success(item.read(second.data()));
            const std::vector<long double> before = item.binding->reading_of(first).numbers();
            const std::vector<long double> after = item.binding->reading_of(second).numbers();
            for (std::size_t i = 0; item.sum && i < before.size(); ++i)
                EXPECT(after[i] >= before[i] || before[i] > 0x1p63L, "a sum that never falls", "a lower value");
        });
    }

    PvarSession session;
    std::list<CvarHandle> cvar_handles;
    std::list<PvarHandle> pvar_handles;
    std::vector<Item> items;
};

/// What `taken` gave in all by readreset, less what `watched` gained, while another thread made traffic or idled.
long double lost_updates(const PvarSession& first, const PvarHandle& taken, const PvarHandle& watched, bool traffic)
{
    const GuardedBuffer value = taken.buffer();
    const auto take = [&] {
        NEED("pvar.readreset.effect", MPI_T_pvar_readreset(first, taken, value.data()), MPI_T_ERR_PVAR_NO_WRITE);
        return taken.reading_of(value).numbers().front();
    };
    take();
    const long double before = watched.read().numbers().front();
    long double total = 0;
    std::atomic<bool> busy = traffic;
    const Clock::time_point end = Clock::now() + std::chrono::milliseconds(integer_param("milliseconds") / 4);
    run_threads(2, [&](int thread) {
        if (thread == 0) {
            do
                total += take();
            while (busy);
            return;
        }
        for (int round = 0; traffic && (round < 20 || Clock::now() < end); ++round)
            stir();
        busy = false;
    });
    total += take();
    const long double gained = watched.read().numbers().front() - before;
    if (traffic && gained <= 0)
        pass_over("the workload does not move them");
    return gained - total;
}

// This and the next run in three phases, so each gets a third of the time.
CASE("race/walk", racing(10), every_phase(), rule("threads.multiple"))
{
    require_level(MPI_THREAD_MULTIPLE);
    const std::vector<Snapshot> snapshots = look_alone();
    // Half of the threads collide on the same entities, and half start elsewhere.
    repeat_on_threads([&](int thread) {
        walk(snapshots, thread % 2 == 0 ? 0 : snapshots.size() * thread / integer_param("threads"));
    });
}

CASE("race/shared_handles", racing(10), every_phase(), rule("threads.multiple"))
{
    require_level(MPI_THREAD_MULTIPLE);
    const SharedHandles shared;
    repeat_on_threads([&](int) { shared.read_all(); });
}

CASE("race/reads_during_traffic", racing(), rule("threads.multiple"))
{
    require_level(MPI_THREAD_MULTIPLE);
    const SharedHandles shared;
    repeat_on_threads([&](int thread) { thread == 0 ? stir() : shared.read_all(); });
}

int some_unbound_pvar()
{
    const auto is_bindable_pvar = [](const Snapshot& it) { return it.area == &pvar_area() && it.value; };
    return some(look_alone(), "unbound pvar", is_bindable_pvar).front().entity.index;
}

void race_in_one_session(int index, MPI_T_pvar_session session)
{
    const Calling calling("MPI_T_pvar_handle_alloc and MPI_T_pvar_handle_free");
    const auto bind_and_free = [=, bind = FUNCTION(MPI_T_pvar_handle_alloc), free = FUNCTION(MPI_T_pvar_handle_free)] {
        MPI_T_pvar_handle handle{};
        int count = 0;
        const int code = bind(session, index, nullptr, &handle, &count);
        return code == MPI_SUCCESS ? free(session, &handle) : code;
    };
    for (Collisions collisions; collisions.more_needed();)
        if (const int code = collisions.race(bind_and_free).failure; !is_refusal("MPI_T_pvar_handle_alloc", code))
            EXPECT_CLASS(code, MPI_SUCCESS);
}

CASE("race/one_session", racing(), one_rank(), alone(), time_limit(10), rule("threads.multiple"))
{
    require_level(MPI_THREAD_MULTIPLE);
    const int index = some_unbound_pvar();
    race_in_one_session(index, PvarSession());
}

/// A nested opening only counts, so a tool that asks for less must not take away what an earlier one was granted.
CASE("race/after_nested_opening", racing(), tool(), local(), time_limit(10), rule("threads.multiple"))
{
    require_level(MPI_THREAD_MULTIPLE);
    const int index = some_unbound_pvar();
    int provided = 0;
    leave_open();
    NEED("init.init-thread.nested", MPI_T_init_thread(MPI_THREAD_SINGLE, &provided));
    race_in_one_session(index, PvarSession().release());
}

CASE("race/readreset", racing(), rule("pvar.readreset.atomic"))
{
    require_level(MPI_THREAD_MULTIPLE);
    const auto eligible = [](const Pvar& it) {
        return it.var_class == MPI_T_PVAR_CLASS_COUNTER && it.atomic && !it.readonly;
    };
    sweep(some(pvars(), "atomic, writable counter", eligible), [](const Pvar& pvar) {
        const PvarSession first;
        const PvarSession second;
        const PvarHandle taken(first, pvar);
        const PvarHandle watched(second, pvar);
        watched.start();
        taken.start();
        if (taken.count() < 1 || datatype_size(pvar.datatype) < 8 || lost_updates(first, taken, watched, false) != 0)
            pass_over("two sessions do not agree on them even at rest");
        // The sessions are not read at the same instant, so a counter that moves by itself could differ once.
        const bool lost =
            lost_updates(first, taken, watched, true) > 0 && lost_updates(first, taken, watched, true) > 0;
        under("pvar.readreset.atomic", "MPI_T_pvar_readreset");
        EXPECT(!lost, "every update in some reading", "fewer than another session saw");
    });
}

} // namespace

CASE("turns/walk", every_phase(), rule("threads.serialized"))
{
    require_level(MPI_THREAD_SERIALIZED);
    const std::vector<Snapshot> snapshots = look_alone();
    const SharedHandles shared;
    for (int turn = 0; turn < 2; ++turn)
        run_threads(1, [&](int) { walk(snapshots, 0), shared.read_all(); });
}
