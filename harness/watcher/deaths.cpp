#include "harness/watcher/deaths.hpp"

#include "harness/model/signals.hpp"
#include "harness/profiler/loaded_object.hpp"
#include "harness/watcher/journal.hpp"
#include "harness/watcher/outcomes.hpp"

#include <algorithm>

#include <unistd.h>

namespace mpitcheck::watch::deaths {
namespace {

std::array<struct sigaction, crash_signals> earlier_actions{};
std::atomic<bool> has_caught = false;
pid_t first_process = 0;

void write_death(const char* how, std::span<void*> frames, bool by_signal)
{
    const Process& process = unlocked_process();
    journal::Entry entry{.actual = how, .order = process.unusual_order};
    if (entry.order.empty() && process.openings.count > 0 && process.openings.depth == 0)
        entry.order = "init.independent-of-mpi";
    if (const Activity* const activity = this_thread().activity;
        activity && activity->in_library && activity->function) {
        entry.call = activity->function->function;
        entry.rule = activity->rule;
        entry.subject = activity->subject;
        entry.datatype = activity->datatype;
    }
    if (process.last_refusal && !frames.empty()) {
        entry.trigger = process.last_refusal->trigger;
        entry.earlier = "the last call of MPI_T failed";
        frames.back() = const_cast<void*>(process.last_refusal->caller);
    }
    if (by_signal)
        journal::write_from_signal_handler(entry, frames);
    else
        journal::write(Topic::death, entry, frames);
}

void on_signal(int number, siginfo_t* info, void* /*machine*/)
{
    for (std::size_t i = 0; i < crash_signals; ++i) {
        if (signal_names[i].first != number)
            continue;
        // An earlier handler may in turn hand the signal back.
        if (has_caught.exchange(true)) {
            std::signal(number, SIG_DFL);
            break;
        }
        // After a jump to nowhere, the unwinder crashes too.
        write_death(signal_names[i].second, {}, true);
        std::array<void*, 48> room{};
        const std::span<void*> frames = journal::take_frames(room);
        // The first is the kernel's way back from this handler.
        write_death(signal_names[i].second, frames.subspan(frames.empty() ? 0 : 1), true);
        sigaction(number, &earlier_actions[i], nullptr);
    }
    // A fault comes again by itself.
    if (info->si_code <= 0)
        raise(number);
}

void on_exit_of_process(int status, void* /*data*/)
{
    if (getpid() != first_process)
        return;
    if (status != 0) {
        std::array<char, 32> how{};
        std::snprintf(how.data(), how.size(), "exit(%d)", status);
        return record(how.data());
    }
    const Activity own_work;
    report_what_is_left();
    journal::write(Topic::ended, {});
}

// To ask the loader would make it run that file's constructors too early.
bool defines(const profiler::LoadedObject& object, std::string_view name)
{
    const char* const names = object.table<char>(DT_STRTAB);
    return std::ranges::any_of(object.symbols(), [&](const ElfW(Sym) & symbol) {
        return symbol.st_shndx != SHN_UNDEF && name == names + symbol.st_name;
    });
}

/// A library, and a wrapper that passes a call on, have the function themselves.
void note_linked_calls()
{
    for (const profiler::LoadedObject& object : profiler::loaded_objects()) {
        for (const profiler::Import& import : object.imports()) {
            const char* const name = import.name + (import.name[0] == 'P' ? 1 : 0);
            if (std::string_view(name).starts_with("MPI_T_") && describe_function(name).has_formals &&
                !defines(object, name) && journal::is_code_of_tool(import.slot))
                journal::write_once(Topic::linked, {.call = name});
        }
    }
}

[[gnu::constructor]] void begin_process()
{
    const Activity own_work;
    first_process = getpid();
    // Neither may be made first in a signal handler.
    std::array<void*, 1> room{};
    journal::take_frames(room);
    unlocked_process();
    // Set so early, it runs after all destructors.
    on_exit(on_exit_of_process, nullptr);
    keep_handlers();
    note_linked_calls();
}

} // namespace

void keep_handlers()
{
    struct sigaction own {
    }, now{};
    own.sa_sigaction = on_signal;
    own.sa_flags = SA_SIGINFO | SA_ONSTACK;
    if (sigaction(SIGSEGV, nullptr, &now) != 0 || now.sa_sigaction == on_signal)
        return;
    const Locked process;
    has_caught = false;
    for (std::size_t i = 0; i < crash_signals; ++i)
        if (sigaction(signal_names[i].first, &own, &now) == 0 && now.sa_sigaction != on_signal)
            earlier_actions[i] = now;
}

void record(const char* how)
{
    std::array<void*, 48> room{};
    write_death(how, journal::take_frames(room), false);
}

} // namespace mpitcheck::watch::deaths
