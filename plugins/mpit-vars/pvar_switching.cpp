// Starting and stopping performance variables. A pvar need not change. It is reported as stuck only if the same
// workload changed it both earlier and later.
#include "plugins/mpit-vars/pvar_trial.hpp"

#include <list>

using namespace mpitcheck;
using namespace mpitcheck::sdk;

namespace {

void pass_over_unless_it_moves(const PvarTrial& trial)
{
    trial.handle.start();
    const bool moves = trial.always_moves();
    trial.handle.stop();
    if (!moves)
        pass_over("no workload moves them");
    if (trial.moves())
        pass_over("they move while stopped");
}

/// Checks that a started pvar changes. If it does not, a restart shows whether it would have changed at all.
void expect_running(const PvarTrial& trial, const char* call, const char* expected, const char* actual)
{
    if (!trial.never_moves()) {
        held();
        return;
    }
    {
        const Aside aside;
        MPI_T_pvar_stop(trial.session, trial.handle);
        MPI_T_pvar_start(trial.session, trial.handle);
    }
    if (trial.always_moves()) {
        const Calling about(call);
        fail(expected, actual);
    }
}

/// That a stopped pvar stays the same counts as a check only under a workload that changes it while it runs.
void expect_still(const Movement& movement, const Activity& activity, const char* expected, const char* actual)
{
    const auto movers = activity.find(movement.pvar.index);
    if (!movement.after.same_as(movement.before))
        fail(expected, actual, fmt::format("under the workload '{}'", movement.workload.name));
    else if (movers != activity.end() && std::ranges::count(movers->second, &movement.workload) > 0)
        held();
}

void check_frozen()
{
    const std::vector<Pvar> startable = some(pvars(), "startable pvar", [](const Pvar& it) { return !it.continuous; });
    const InLaunchDirectory elsewhere;
    const Activity& activity = find_pvar_activity();
    PvarWatch watch(startable);
    const auto expect_all_still = [&](const char* actual) {
        watch.play([&](const Movement& it) {
            under(it.pvar.is_sum() ? "pvar.stopped.sums-frozen" : "pvar.stopped.others-frozen");
            expect_still(it, activity, "no change while stopped", actual);
        });
    };
    expect_all_still("a change before the first start");
    watch.start();
    stir(1);
    watch.stop();
    expect_all_still("a change after a stop");
}

/// All ranks: a stopped handle keeps its value while another session's runs. Returns the workloads that change a
/// stopped sum even without that other session; another rule covers those.
Activity check_start_is_isolated()
{
    const std::vector<Pvar> sums = some(pvars(), startable_sum, is_startable_sum);
    const Activity& activity = find_pvar_activity();
    PvarWatch stopped(sums);
    Activity restless = stopped.play([](const Movement&) {});
    PvarWatch running(sums);
    running.start();
    stopped.play([&](const Movement& it) {
        under("pvar.session.isolated-start-stop", "MPI_T_pvar_start");
        if (restless[it.pvar.index].empty())
            expect_still(it, activity, "no effect on another session", "a start of the other session's handle");
    });
    running.stop();
    return restless;
}

void check_isolation()
{
    Activity restless = check_start_is_isolated();
    for_moved_pvars(startable_sum, is_startable_sum, [&](const Pvar& pvar, const PvarTrial& trial) {
        if (!restless[pvar.index].empty())
            pass_over("they move while stopped");
        pass_over_unless_it_moves(trial);
        const PvarTrial other(pvar);
        other.handle.start();
        trial.handle.start();
        other.handle.stop();
        under("pvar.session.isolated-start-stop");
        expect_running(trial, "MPI_T_pvar_stop", "no effect on another session",
                       "a stop of the other session's handle");
    });
}

/// A library may bring a sum up to date only when it is read, and forget to do so when it is stopped.
void check_stop_keeps_sum(const Pvar& pvar, const PvarTrial& trial)
{
    const auto gains_unread = [&] {
        const Reading before = trial.handle.read();
        trial.handle.start();
        move(pvar);
        trial.handle.stop();
        return !trial.handle.read().same_as(before);
    };
    pass_over_unless_it_moves(trial);
    bool gains = false;
    for (int tries = 0; tries < 3 && !gains; ++tries)
        gains = gains_unread();
    pass_over_unless_it_moves(trial);
    under("pvar.stop.keeps-sum", "MPI_T_pvar_stop");
    EXPECT(gains, "all that was counted up to the stop", "only what had been read before it");
}

/// Returns whether it succeeded. The call may fail if the single handle's would.
bool switch_all(const PvarTrial& trial, bool on)
{
    const auto call = [&](MPI_T_pvar_handle handle) {
        return on ? MPI_T_pvar_start(trial.session, handle) : MPI_T_pvar_stop(trial.session, handle);
    };
    const int code = call(MPI_T_PVAR_ALL_HANDLES);
    if (code == MPI_T_ERR_PVAR_NO_STARTSTOP && call(trial.handle) != MPI_SUCCESS)
        pass_over("they cannot be switched singly either");
    return EXPECT_CLASS(code, MPI_SUCCESS);
}

/// A variable that cannot be read before its first start shows a start without having to move.
void check_first_start_of_all(const Pvar& pvar)
{
    const PvarTrial alone(pvar), together(pvar);
    const auto is_readable = [](const PvarTrial& trial) {
        return step("pvar.read.value", [&] {
                   return MPI_T_pvar_read(trial.session, trial.handle, trial.handle.buffer().data());
               }) == MPI_SUCCESS;
    };
    if (is_readable(together))
        return;
    alone.handle.start();
    if (is_readable(alone) && switch_all(together, true)) {
        const bool has_started = is_readable(together);
        under("pvar.start-all.starts", "MPI_T_pvar_start");
        EXPECT(has_started, "every handle started", "a handle that still cannot be read, as before its first start");
    }
}

/// The strings, which the cases with workloads leave out.
void check_strings()
{
    for_pvars(
        "startable pvar that is a string", [](const Pvar& it) { return !it.continuous && it.datatype == MPI_CHAR; },
        [](const Pvar&, const PvarTrial& trial) {
            EXPECT(!trial.moves(), "no change while stopped", "a change before the first start");
            trial.handle.start();
            trial.handle.stop();
            EXPECT(!trial.moves(), "no change while stopped", "a change after a stop");
            under("pvar.start-all.starts");
            if (!switch_all(trial, true))
                return;
            under("pvar.stop-all.stops");
            switch_all(trial, false);
        });
}

/// Binds what it can of `wanted` in one session.
std::list<PvarHandle> bind_all(const PvarSession& session, bool (*wanted)(const Pvar&))
{
    std::list<PvarHandle> handles;
    sweep(pvars(), [&](const Pvar& pvar) {
        if (wanted(pvar))
            handles.emplace_back(session, pvar);
    });
    return handles;
}

void check_mixed_session(const PvarSession& session, const Pvar& pvar)
{
    const PvarHandle ahead(session, pvar);
    const PvarHandle behind(session, pvar);
    ahead.start();
    move(pvar);
    const Reading before = ahead.read();
    EXPECT_CLASS(MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES), MPI_SUCCESS);
    if (pvar.is_sum() && !is_zero(before))
        EXPECT(!is_zero(ahead.read()), "a started handle left as it was", "a value of 0");
    ahead.stop();
    EXPECT_CLASS(MPI_T_pvar_stop(session, MPI_T_PVAR_ALL_HANDLES), MPI_SUCCESS);
}

} // namespace

CASE("pvar/continuous", every_phase(), rule("pvar.continuous.active pvar.continuous.no-start-stop"))
{
    for_pvars(
        "continuous pvar", [](const Pvar& it) { return it.continuous; },
        [](const Pvar& pvar, const PvarTrial& trial) {
            const int first_read = step("pvar.read.value", [&] {
                return MPI_T_pvar_read(trial.session, trial.handle, trial.handle.buffer().data());
            });
            if (first_read != MPI_T_ERR_PVAR_NO_STARTSTOP)
                trial.handle.read();
            EXPECT_CLASS(first_read, MPI_SUCCESS);
            EXPECT_ANSWER(MPI_T_pvar_start(trial.session, trial.handle), state_of(pvar));
            EXPECT_ANSWER(MPI_T_pvar_stop(trial.session, trial.handle), state_of(pvar));
        });
}

CASE("pvar/start_stop", every_phase(), rule("pvar.start-stop.succeed"))
{
    for_pvars(
        "startable pvar", [](const Pvar& it) { return !it.continuous; },
        [](const Pvar&, const PvarTrial& trial) {
            for (int round = 0; round < 3; ++round) {
                trial.handle.start();
                trial.handle.stop();
            }
        });
}

CASE("pvar/read_before_start", every_phase(), rule("pvar.read.before-start"))
{
    for_pvars(
        "startable pvar", [](const Pvar& it) { return !it.continuous; },
        [](const Pvar&, const PvarTrial& trial) {
            const int code = step("pvar.read.value", [&] {
                return MPI_T_pvar_read(trial.session, trial.handle, trial.handle.buffer().data());
            });
            // What cannot be read after a start either is another rule's finding.
            if (const Aside aside; code != MPI_SUCCESS)
                trial.handle.read();
            EXPECT_CLASS(code, MPI_SUCCESS);
        });
}

// Alone, since workloads free communicators. After that, a stop of Open MPI 5's pml_monitoring_flush writes to freed
// memory, which would crash some later case now and then.
CASE("pvar/switch_strings", rule("pvar.stopped.others-frozen pvar.start-all.starts pvar.stop-all.stops"),
     with_counters(), alone())
{
    check_strings();
}

CASE("pvar/frozen", with_traffic(), rule("pvar.stopped.sums-frozen pvar.stopped.others-frozen"))
{
    check_frozen();
}

CASE("pvar/frozen_with_counters", with_traffic(), rule("pvar.stopped.sums-frozen pvar.stopped.others-frozen"),
     with_counters())
{
    check_frozen();
}

CASE("pvar/isolated_switching", with_traffic(), rule("pvar.session.isolated-start-stop"), with_counters())
{
    check_isolation();
}

CASE("pvar/stop_keeps_sum", with_traffic(), rule("pvar.stop.keeps-sum"), with_counters())
{
    for_moved_pvars(startable_sum, is_startable_sum, check_stop_keeps_sum);
}

CASE("pvar/switch_all", with_traffic(), rule("pvar.start-all.starts pvar.stop-all.stops"), with_counters())
{
    constexpr const char* kind = "startable pvar that holds numbers";
    const auto is_wanted = [](const Pvar& it) { return !it.continuous && it.datatype != MPI_CHAR; };
    // A stopped sum that changes only now and then breaks another rule, and a few plays could miss that.
    Activity restless = PvarWatch(some(pvars(), kind, is_wanted)).play([](const Movement&) {});
    for_moved_pvars(kind, is_wanted, [&](const Pvar& pvar, const PvarTrial& trial) {
        check_first_start_of_all(pvar);
        // A second handle, for a library that misses one end of its list.
        const PvarHandle behind(trial.session, pvar);
        trial.handle.start();
        const bool observable = pvar.is_sum() && trial.always_moves();
        trial.handle.stop();
        const bool freezes = observable && restless[pvar.index].empty() && !trial.moves();
        if (!switch_all(trial, true))
            return;
        if (freezes) {
            const Reading before = behind.read();
            if (trial.always_moves()) {
                const bool moved = !behind.read().same_as(before);
                under("pvar.start-all.starts", "MPI_T_pvar_start");
                EXPECT(moved, "every handle started", "a handle that stands still");
            }
            expect_running(trial, "MPI_T_pvar_start", "every handle started", "a handle that stands still");
        }
        under("pvar.stop-all.stops");
        if (!switch_all(trial, false) || !freezes)
            return;
        const Reading before = behind.read();
        const bool still = !trial.moves() && behind.read().same_as(before);
        under("pvar.stop-all.stops", "MPI_T_pvar_stop");
        EXPECT(still, "every handle stopped", "a handle that still moves");
    });
}

CASE("pvar/switch_all_mixed", every_phase_with_traffic(), rule("pvar.start-stop-all.skips"))
{
    const std::vector<Pvar> startable = some(pvars(), "startable pvar", [](const Pvar& it) { return !it.continuous; });
    find_pvar_activity();
    const PvarSession session;
    const std::list<PvarHandle> continuous =
        bind_all(session, [](const Pvar& it) { return it.continuous && it.bind == MPI_T_BIND_NO_OBJECT; });
    take_turns([&] { sweep(startable, [&](const Pvar& pvar) { check_mixed_session(session, pvar); }); });
}

CASE("pvar/nothing_to_do", every_phase(), rule("pvar.start-stop-all.nothing-to-do pvar.reset-all.nothing-to-do"))
{
    for (const bool empty : {true, false}) {
        const PvarSession unswitchable;
        const PvarSession unwritable;
        const auto continuous = bind_all(
            unswitchable, empty ? [](const Pvar&) { return false; } : +[](const Pvar& it) { return it.continuous; });
        const auto readonly = bind_all(
            unwritable, empty ? [](const Pvar&) { return false; } : +[](const Pvar& it) { return it.readonly; });
        const CallState state{.arguments = Arguments::all_unchangeable};
        EXPECT_ANSWER(MPI_T_pvar_start(unswitchable, MPI_T_PVAR_ALL_HANDLES), state);
        EXPECT_ANSWER(MPI_T_pvar_stop(unswitchable, MPI_T_PVAR_ALL_HANDLES), state);
        EXPECT_ANSWER(MPI_T_pvar_reset(unwritable, MPI_T_PVAR_ALL_HANDLES), state);
    }
}
