// Writing and resetting performance variables, and handles in the wrong session.
#include "plugins/mpit-vars/pvar_trial.hpp"

#include <csignal>

#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

using namespace mpitcheck;
using namespace mpitcheck::sdk;

namespace {

constexpr const char* writable_sum = "writable, startable counter, aggregate or timer";

constexpr const char* any_writable_sum = "writable counter, aggregate or timer";

bool is_any_writable_sum(const Pvar& pvar)
{
    return pvar.is_sum() && !pvar.readonly;
}

/// A variable that is not read-only may still refuse.
bool accepted(int code)
{
    if (legality_of(last_function(), {}, code) == Legality::excused)
        pass_over("they refuse to be written or reset");
    return EXPECT_CLASS(code, MPI_SUCCESS);
}

/// Leaves a stopped sum above zero, by traffic or else by a write, if either will do.
Reading charge(const Pvar& pvar, const PvarSession& session, const PvarHandle& handle, bool writable)
{
    handle.start();
    move(pvar);
    handle.stop();
    if (const Reading value = handle.read(); is_zero(value) && writable)
        step("pvar.write.succeeds",
             [&] { return MPI_T_pvar_write(session, handle, value.filled_with(7).input().data()); });
    return handle.read();
}

void expect_zero(const PvarHandle& handle, const char* call)
{
    const Reading value = handle.read();
    const Calling about(call);
    EXPECT(is_zero(value), "0 afterwards", "another value", value.text());
}

struct Sampler {
    decltype(&MPI_T_pvar_read) read;
    decltype(&MPI_T_pvar_start) start, stop, reset;
    MPI_T_pvar_session session;
    MPI_T_pvar_handle handle;
    void* buffer;
    bool startable, writable;
    volatile std::sig_atomic_t samples, failure;
} sampler;

void sample(int /*signal*/)
{
    // On a thread of the library's, a sample could outlive the handle.
    if (syscall(SYS_gettid) != getpid())
        return;
    const auto call = [](bool legal, decltype(&MPI_T_pvar_start) function) {
        const int code = legal ? function(sampler.session, sampler.handle) : MPI_SUCCESS;
        return code == MPI_T_ERR_PVAR_NO_WRITE ? MPI_SUCCESS : code;
    };
    for (const int code :
         {call(sampler.startable, sampler.start), sampler.read(sampler.session, sampler.handle, sampler.buffer),
          call(sampler.startable, sampler.stop), call(sampler.writable, sampler.reset)})
        if (code != MPI_SUCCESS)
            sampler.failure = code;
    sampler.samples = sampler.samples + 1;
}

} // namespace

// A library that lets these through changes only handles of sessions that the case made itself.
CASE("pvar/write_read_only", every_phase(), rule("pvar.write.read-only"))
{
    for_pvars(
        "read-only pvar", [](const Pvar& it) { return it.readonly; },
        [](const Pvar& pvar, const PvarTrial& trial) {
            const GuardedBuffer value = trial.handle.read().input();
            EXPECT_ANSWER(MPI_T_pvar_write(trial.session, trial.handle, value.data()), state_of(pvar));
        });
}

CASE("pvar/reset_read_only", every_phase(), rule("pvar.reset.read-only"))
{
    for_pvars(
        "read-only pvar", [](const Pvar& it) { return it.readonly; },
        [](const Pvar& pvar, const PvarTrial& trial) {
            trial.handle.read();
            EXPECT_ANSWER(MPI_T_pvar_reset(trial.session, trial.handle), state_of(pvar));
        });
}

CASE("pvar/readreset_refused", every_phase(), rule("pvar.readreset.not-atomic pvar.readreset.read-only"))
{
    for_pvars(
        "pvar that is read-only or not atomic", [](const Pvar& it) { return it.readonly || !it.atomic; },
        [](const Pvar& pvar, const PvarTrial& trial) {
            trial.handle.read();
            const GuardedBuffer value = trial.handle.buffer();
            EXPECT_ANSWER(MPI_T_pvar_readreset(trial.session, trial.handle, value.data()), state_of(pvar));
        });
}

CASE("pvar/write", every_phase_with_traffic(), rule("pvar.write.succeeds pvar.write.takes-effect"), alone())
{
    for_moved_pvars(any_writable_sum, is_any_writable_sum, [](const Pvar& pvar, const PvarTrial& trial) {
        for (const int number : {41, 0, 1'000'003}) {
            const Reading value = trial.handle.read().filled_with(number);
            under("pvar.write.succeeds");
            if (!accepted(MPI_T_pvar_write(trial.session, trial.handle, value.input().data())) || pvar.continuous)
                return;
            const Reading after = trial.handle.read();
            under("pvar.write.takes-effect");
            EXPECT(after.same_as(value), "the value just written", "another value",
                   fmt::format("wrote {}, read {}", value.text(), after.text()));
            trial.handle.start();
            move(pvar);
            trial.handle.stop();
        }
    });
}

CASE("pvar/reset", every_phase_with_traffic(), rule("pvar.reset.to-start-value"))
{
    for_moved_pvars(writable_sum, is_writable_sum, [](const Pvar&, const PvarTrial& trial) {
        if (is_zero(charge(trial.pvar, trial.session, trial.handle, true)))
            pass_over("neither a workload nor a write raises them above 0");
        if (accepted(MPI_T_pvar_reset(trial.session, trial.handle)))
            expect_zero(trial.handle, "MPI_T_pvar_reset");
    });
}

CASE("pvar/reset_all", every_phase_with_traffic(), rule("pvar.reset-all.resets"))
{
    const std::vector<Pvar> all = pvars();
    const auto bystander = std::ranges::find_if(
        all, [](const Pvar& it) { return it.readonly && is_startable_sum(it) && it.bind == MPI_T_BIND_NO_OBJECT; });
    for_moved_pvars(
        "writable pvar", [](const Pvar& it) { return !it.readonly; },
        [&](const Pvar& pvar, const PvarTrial& trial) {
            std::optional<PvarHandle> readonly;
            std::optional<Reading> kept;
            if (bystander != all.end())
                with_subject(bystander->subject, [&] {
                    kept = charge(*bystander, trial.session, readonly.emplace(trial.session, *bystander), false);
                });
            const PvarHandle behind(trial.session, pvar);
            for (const PvarHandle* handle : {&trial.handle, &behind})
                if (is_startable_sum(pvar))
                    charge(trial.pvar, trial.session, *handle, true);
            const int code = MPI_T_pvar_reset(trial.session, MPI_T_PVAR_ALL_HANDLES);
            if (code == MPI_T_ERR_PVAR_NO_WRITE)
                accepted(MPI_T_pvar_reset(trial.session, trial.handle));
            if (!EXPECT_CLASS(code, MPI_SUCCESS))
                return;
            for (const PvarHandle* handle : {&trial.handle, &behind}) {
                // It may pass over a variable that refuses a reset of its own.
                if (is_startable_sum(pvar) && !is_zero(handle->read()) &&
                    accepted(MPI_T_pvar_reset(trial.session, *handle)) && is_zero(handle->read()))
                    fail("every writable handle reset", "a handle that kept its value");
            }
            if (kept && !is_zero(*kept))
                EXPECT(!is_zero(readonly->read()), "a read-only handle left as it was", "a value of 0");
        });
}

CASE("pvar/readreset", every_phase_with_traffic(), rule("pvar.readreset.effect"))
{
    for_moved_pvars(
        "atomic, writable pvar", [](const Pvar& it) { return it.atomic && !it.readonly; },
        [](const Pvar& pvar, const PvarTrial& trial) {
            const Reading before = charge(trial.pvar, trial.session, trial.handle, is_startable_sum(pvar));
            const GuardedBuffer value = trial.handle.buffer();
            const int code = MPI_T_pvar_readreset(trial.session, trial.handle, value.data());
            if (code == MPI_T_ERR_PVAR_NO_WRITE) {
                const Aside aside;
                if (MPI_T_pvar_reset(trial.session, trial.handle) != MPI_SUCCESS)
                    pass_over("they refuse to be written or reset");
            }
            if (!EXPECT_CLASS(code, MPI_SUCCESS) || !value.expect_intact() || !is_startable_sum(pvar))
                return;
            const Reading given = trial.handle.reading_of(value);
            EXPECT(given.same_as(before), "the value of a read", "another value",
                   given.text() + ", not " + before.text());
            expect_zero(trial.handle, "MPI_T_pvar_readreset");
        });
}

CASE("pvar/isolated_values", every_phase_with_traffic(), rule("pvar.session.isolated-value"), alone())
{
    for_moved_pvars(any_writable_sum, is_any_writable_sum, [](const Pvar& pvar, const PvarTrial& trial) {
        const PvarTrial other(pvar);
        const Reading huge = other.handle.read().filled_with(1'900'000'000);
        const auto beside = [&](const char* call, const std::function<int()>& change) {
            const Reading before = charge(trial.pvar, trial.session, trial.handle, true);
            if (is_zero(before) || before.numbers().front() >= huge.numbers().front() || change() != MPI_SUCCESS)
                return;
            const Reading after = trial.handle.read();
            // If traffic does not raise the sum again, it may have fallen by itself, which breaks another rule.
            if (pvar.continuous && !after.same_as(before) && !after.same_as(huge) &&
                is_zero(charge(trial.pvar, trial.session, trial.handle, false)))
                return;
            under("pvar.session.isolated-value", call);
            EXPECT(!std::ranges::lexicographical_compare(after.numbers(), before.numbers()) && !after.same_as(huge),
                   "no effect on another session", "a change of its value", after.text() + " after " + before.text());
        };
        beside("MPI_T_pvar_reset", [&] { return MPI_T_pvar_reset(other.session, other.handle); });
        beside("MPI_T_pvar_reset", [&] { return MPI_T_pvar_reset(other.session, MPI_T_PVAR_ALL_HANDLES); });
        if (pvar.atomic)
            beside("MPI_T_pvar_readreset",
                   [&] { return MPI_T_pvar_readreset(other.session, other.handle, other.handle.buffer().data()); });
        beside("MPI_T_pvar_write", [&] {
            return step("pvar.write.succeeds",
                        [&] { return MPI_T_pvar_write(other.session, other.handle, huge.input().data()); });
        });
    });
}

CASE("pvar/wrong_session", every_phase(), rule("pvar.handle.wrong-session"), alone())
{
    sweep(some(pvars(), "pvar"), [](const Pvar& pvar) {
        PvarTrial trial(pvar);
        PvarSession wrong;
        const GuardedBuffer value = trial.handle.read().input();
        const GuardedBuffer room = trial.handle.buffer();
        const CallState foreign = state_of(pvar, Arguments::foreign_session);
        EXPECT_ANSWER(MPI_T_pvar_read(wrong, trial.handle, room.data()), foreign);
        EXPECT_ANSWER(MPI_T_pvar_start(wrong, trial.handle), foreign);
        EXPECT_ANSWER(MPI_T_pvar_stop(wrong, trial.handle), foreign);
        // Only a sum is known to take any number.
        if (pvar.readonly || pvar.is_sum())
            EXPECT_ANSWER(MPI_T_pvar_write(wrong, trial.handle, value.data()), foreign);
        EXPECT_ANSWER(MPI_T_pvar_reset(wrong, trial.handle), foreign);
        EXPECT_ANSWER(MPI_T_pvar_readreset(wrong, trial.handle, room.data()), foreign);
        misusing("pvar.handle.wrong-session");
        MPI_T_pvar_handle copy = trial.handle;
        const int code = MPI_T_pvar_handle_free(wrong, &copy);
        // A library that took the handle out of the wrong session may have damaged both.
        if (code == MPI_SUCCESS) {
            trial.handle.release();
            trial.session.release();
            wrong.release();
        }
        expect_answer(answers_for("MPI_T_pvar_handle_free", foreign), code);
    });
}

// As a sampling tool does it: a timer interrupts the application's communication.
CASE("pvar/in_signal_handler", rule("pvar.signal-context"), alone(), one_rank(), time_limit(5))
{
    std::signal(SIGALRM, sample);
    for_pvars(
        "pvar", [](const Pvar&) { return true; },
        [](const Pvar& pvar, const PvarTrial& trial) {
            trial.handle.read();
            const GuardedBuffer value = trial.handle.buffer();
            sampler = {FUNCTION(MPI_T_pvar_read),
                       FUNCTION(MPI_T_pvar_start),
                       FUNCTION(MPI_T_pvar_stop),
                       FUNCTION(MPI_T_pvar_reset),
                       trial.session,
                       trial.handle,
                       value.data(),
                       !pvar.continuous,
                       !pvar.readonly,
                       0,
                       MPI_SUCCESS};
            itimerval timer{{0, 200}, {0, 50}};
            setitimer(ITIMER_REAL, &timer, nullptr);
            while (sampler.samples < 2)
                stir(1);
            setitimer(ITIMER_REAL, &(timer = {}), nullptr);
            under("pvar.signal-context", "");
            EXPECT(sampler.failure == MPI_SUCCESS, "MPI_SUCCESS in a signal handler", class_name(sampler.failure));
        });
}
