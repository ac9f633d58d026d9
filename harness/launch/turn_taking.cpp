#include "harness/launch/turn_taking.hpp"

#include <chrono>
#include <system_error>

#include <sched.h>

namespace mpitcheck {
namespace {

void keep_waking(const std::stop_token& stop, int core)
{
    cpu_set_t own;
    CPU_ZERO(&own);
    CPU_SET(core, &own);
    sched_setaffinity(0, sizeof own, &own);
    while (!stop.stop_requested())
        std::this_thread::sleep_for(std::chrono::microseconds(50));
}

} // namespace

std::vector<std::jthread> make_ranks_take_turns(int ranks)
{
    constexpr int most_ranks = 8;
    std::vector<std::jthread> threads;
    cpu_set_t allowed;
    if (ranks > most_ranks || sched_getaffinity(0, sizeof allowed, &allowed) != 0 || ranks <= CPU_COUNT(&allowed))
        return threads;
    try {
        for (int core = 0; core < CPU_SETSIZE; ++core)
            if (CPU_ISSET(core, &allowed))
                threads.emplace_back(keep_waking, core);
    } catch (const std::system_error&) {
        // The launch is only slower without them.
        return threads;
    }
    return threads;
}

} // namespace mpitcheck
