#include "harness/watcher/threads.hpp"

#include "harness/model/format.hpp"
#include "harness/watcher/journal.hpp"
#include "harness/watcher/process.hpp"

#include <unistd.h>

namespace mpitcheck::watch {
namespace {

std::atomic<int> threads_inside = 0;

/// Calls are too short to meet by chance. Once a second thread has made one, this many are drawn out.
constexpr int calls_to_draw_out = 200;
constexpr useconds_t lingering = 1000;

void linger(bool is_second_thread)
{
    static std::atomic<int> drawn_out = 0;
    if ((is_second_thread || drawn_out > 0) && drawn_out < calls_to_draw_out) {
        ++drawn_out;
        usleep(lingering);
    }
}

void report(const Call& call, const char* how, int level)
{
    const char* const name = library::thread_level_name(level);
    journal::mistake({.rule = mistake_of_caller(call.function().function, Caller::thread_beyond_level),
                      .call = call.function().function,
                      .what = fmt::format("{}, and MPI_T_init_thread has provided {}", how, name),
                      .trigger = fmt::format("a library that provides {}", name)},
                     call.caller);
}

} // namespace

// Whoever opens MPI_T cannot know of the others that have.
TurnOfThread::TurnOfThread(const Call& call) : counts_(!this_thread().in_callback && !call.function().is("opens"))
{
    if (!counts_)
        return;
    const bool overlaps = threads_inside++ > 0;
    int constant = 0;
    bool has_opened = false, is_main = false;
    {
        const Locked process;
        if (process->openings.depth == 0)
            return;
        constant = process->thread_level;
        has_opened = process->openers.contains(std::this_thread::get_id());
        is_main = process->main_thread == std::this_thread::get_id();
    }
    const ThreadLevel level = library::thread_level(constant);
    if (!has_opened && (level == ThreadLevel::single || (level == ThreadLevel::funneled && !is_main)))
        report(call, "a thread calls it that has not opened MPI_T", constant);
    else if (overlaps && level != ThreadLevel::multiple)
        report(call, "a thread calls it while another is in a call of MPI_T", constant);
    else if (level == ThreadLevel::serialized)
        linger(!has_opened);
}

TurnOfThread::~TurnOfThread()
{
    if (counts_)
        --threads_inside;
}

} // namespace mpitcheck::watch
