#include "harness/sdk/crash_handler.hpp"

#include "harness/model/error.hpp"
#include "harness/model/signals.hpp"
#include "harness/sdk/death_record.hpp"
#include "harness/sdk/file_barrier.hpp"
#include "harness/sdk/journal.hpp"
#include "harness/sdk/trail.hpp"

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstring>

#include <execinfo.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace mpitcheck::sdk::crash_handler {
namespace {

constexpr std::size_t handler_stack_bytes = std::size_t{128} * 1024;

pid_t watched_process = 0;
const Context* leader = nullptr;
std::array<std::atomic<const Context*>, 256> helpers{};
timer_t timer{};
std::atomic<double> timer_seconds = 0, timer_deadline = 0; ///< of the whole limit
std::atomic<double> call_seconds = 0;
std::atomic<int> limited_calls = 0; ///< while there are any, the timer runs from the start of the latest
std::atomic<pid_t> dying_thread = 0;
bool exit_expected = false, only_success_expected = false;
void (*departure)() = nullptr;
std::vector<char*>* death_hook = nullptr;

int timer_signal()
{
    return SIGRTMIN + 5;
}

double monotonic_seconds()
{
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

void arm_timer(double seconds)
{
    itimerspec limit{};
    limit.it_value = {static_cast<time_t>(seconds), static_cast<long>(std::fmod(seconds, 1) * 1e9)};
    timer_settime(timer, 0, &limit, nullptr);
}

sigset_t only_sigcont()
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCONT);
    return signals;
}

/// SIGCONT is blocked, so that it stays pending until this looks for it. A frozen control group gets no signal, but
/// its timer comes late.
bool was_suspended()
{
    constexpr double late_seconds = 1;
    const sigset_t wanted = only_sigcont();
    const timespec at_once{};
    const int saved_errno = errno;
    const bool continued = sigtimedwait(&wanted, nullptr, &at_once) == SIGCONT;
    errno = saved_errno;
    return continued || monotonic_seconds() > timer_deadline + late_seconds;
}

/// glibc has gettid only from 2.30 on.
pid_t own_thread()
{
    return static_cast<pid_t>(syscall(SYS_gettid));
}

/// True for the one thread that gets to record the death. Others wait for it.
bool claim_death()
{
    if (getpid() != watched_process)
        return false;
    pid_t first = 0;
    if (!dying_thread.compare_exchange_strong(first, own_thread())) {
        if (first != own_thread())
            sleep(5);
        return false;
    }
    // Taking the backtrace may wait for a lock that the dead thread holds.
    std::signal(SIGALRM, SIG_DFL);
    alarm(4);
    return true;
}

/// Runs the death hook and exits, or else tells the other ranks and returns.
void finish_dying()
{
    pid_t child = 0;
    int status = 0;
    alarm(0);
    if (!death_hook || posix_spawn(&child, death_hook->front(), nullptr, nullptr, death_hook->data(), environ) != 0)
        return file_barrier::announce_death();
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    journal::leave_process(WIFEXITED(status) ? WEXITSTATUS(status) : exit_unjudged);
}

/// A thread of the library's own is under no rule; the case's thread says what was going on.
const Context& acting_context()
{
    return context().focus.rule ? context() : *leader;
}

void on_signal(int number, siginfo_t* info, void* /*machine*/)
{
    if (claim_death()) {
        std::array<char, 96> detail{};
        const bool has_address = (number == SIGSEGV || number == SIGBUS) && info->si_code > 0;
        if (const std::intptr_t size = has_address ? size_of_buffer_ending_before(info->si_addr) : -1; size >= 0)
            std::snprintf(detail.data(), detail.size(), "past the end of the caller's buffer of %td byte%s", size,
                          size == 1 ? "" : "s");
        else if (has_address)
            std::snprintf(detail.data(), detail.size(), "at address %p", info->si_addr);
        for (const auto& [known, name] : signal_names)
            if (known == number)
                write_death(acting_context(), Outcome::signal, name, detail.data(), true);
        finish_dying();
    }
    std::signal(number, SIG_DFL);
    raise(number);
}

void on_timer(int /*number*/)
{
    if (was_suspended())
        return set_timer(timer_seconds);
    if (!claim_death())
        return;
    const Context* stuck = leader;
    for (const auto& helper : helpers)
        if (const Context* other = helper.load(); other && other->inside && !stuck->inside)
            stuck = other;
    std::array<char, 48> detail{};
    std::snprintf(detail.data(), detail.size(), "limit %g s",
                  stuck->limited ? call_seconds.load() : timer_seconds.load());
    write_death(*stuck, Outcome::timeout, "timeout", detail.data(), stuck == leader);
    // The first rank to go takes the job with it, so the others need time for their own records.
    if (worker_config().launch.np > 1)
        usleep(stuck->limited ? 20'000 : 500'000);
    finish_dying();
    journal::leave_process(exit_unexpected);
}

void on_exit_call(int status, const char* function)
{
    if (exit_expected || (only_success_expected && status == 0) || getpid() != watched_process)
        return;
    const Context& thread = acting_context();
    if (status == 0 && journal::slot() != 0 && departure && thread.inside &&
        std::strcmp(thread.call, "MPI_Finalize") == 0) {
        exit_expected = true;
        departure();
        journal::leave_process(0);
    }
    if (!claim_death())
        return;
    std::array<char, 32> actual{};
    std::snprintf(actual.data(), actual.size(), "%s(%d)", function, status);
    write_death(thread, Outcome::exit, actual.data(), "", true);
    finish_dying();
    // With status 0, a launcher would let the other ranks wait for this one.
    journal::leave_process(status == 0 ? exit_unexpected : status);
}

void use_handler_stack(char* memory)
{
    const stack_t stack{memory, memory ? 0 : SS_DISABLE, handler_stack_bytes};
    sigaltstack(&stack, nullptr);
}

} // namespace

void watch_this_process()
{
    if (watched_process == 0) {
        // The first backtrace loads a library, which a signal handler must not do.
        std::array<void*, 1> frame{};
        backtrace(frame.data(), 1);
        on_exit([](int status, void*) { on_exit_call(status, "exit"); }, nullptr);
    } else {
        death_hook = nullptr;
    }
    watched_process = getpid();
    leader = &context();
    context().leads = true;
    const sigset_t blocked = only_sigcont();
    pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
    sigevent event{};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = timer_signal();
    event._sigev_un._tid = own_thread();
    if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0)
        journal::give_up(fmt::format("cannot make a timer: {}", std::strerror(errno)).c_str());
    catch_signals();
}

void catch_signals()
{
    static std::array<char, handler_stack_bytes> leader_stack;
    if (context().leads)
        use_handler_stack(leader_stack.data());
    struct sigaction action {};
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (std::size_t i = 0; i < crash_signals; ++i)
        sigaction(signal_names[i].first, &action, nullptr);
    std::signal(timer_signal(), on_timer);
    std::signal(SIGXFSZ, SIG_IGN);
    std::signal(SIGXCPU, [](int) { journal::give_up("the limit on CPU time is reached (ulimit -t)"); });
}

void set_timer(double seconds)
{
    timer_seconds = seconds;
    timer_deadline = monotonic_seconds() + seconds;
    arm_timer(seconds);
}

void limit_call(double seconds)
{
    context().limited = true;
    ++limited_calls;
    call_seconds = seconds;
    arm_timer(seconds);
}

void end_call_limit()
{
    context().limited = false;
    if (--limited_calls == 0)
        arm_timer(timer_seconds == 0 ? 0 : std::max(timer_deadline - monotonic_seconds(), 1e-3));
}

void expect_exit()
{
    exit_expected = true;
}

void expect_clean_exit()
{
    exit_expected = false;
    only_success_expected = true;
}

void on_departure(void (*handler)())
{
    departure = handler;
}

void set_death_hook(const std::vector<std::string>& words)
{
    death_hook = words.empty() ? nullptr : new std::vector<char*>(words.size() + 1);
    for (std::size_t i = 0; i < words.size(); ++i)
        (*death_hook)[i] = strdup(words[i].c_str());
}

void record_abort(const std::string& how)
{
    if (!claim_death())
        return;
    write_death(acting_context(), Outcome::exit, how.c_str(), "", true);
    finish_dying();
}

void await_end()
{
    sleep(1);
    journal::leave_process(exit_unexpected);
}

void abort_job()
{
    if (claim_death()) {
        write_death(context(), Outcome::left, "", "", false);
        finish_dying();
    }
    journal::leave_process(exit_unexpected);
}

ThreadWatch::ThreadWatch() : stack_(handler_stack_bytes)
{
    use_handler_stack(stack_.data());
    for (auto& helper : helpers)
        if (const Context* vacant = nullptr; helper.compare_exchange_strong(vacant, &context()))
            break;
}

ThreadWatch::~ThreadWatch()
{
    use_handler_stack(nullptr);
    for (auto& helper : helpers)
        if (helper == &context())
            helper = nullptr;
}

} // namespace mpitcheck::sdk::crash_handler

/// The worker exports these in place of the C library's, since that is how Open MPI ends a process on a fatal error.
extern "C" void _exit(int status)
{
    mpitcheck::sdk::crash_handler::on_exit_call(status, "_exit");
    mpitcheck::sdk::journal::leave_process(status);
}

extern "C" void _Exit(int status) noexcept
{
    _exit(status);
}
