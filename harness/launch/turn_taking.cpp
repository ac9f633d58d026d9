#include "harness/launch/turn_taking.hpp"

#include <chrono>
#include <system_error>

#include <sched.h>

namespace mpitcheck {
namespace {

/// Empty if the system does not say.
cpu_set_t allowed_cores()
{
    cpu_set_t allowed;
    CPU_ZERO(&allowed);
    sched_getaffinity(0, sizeof allowed, &allowed);
    return allowed;
}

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
    const cpu_set_t allowed = allowed_cores();
    if (ranks > most_ranks || ranks <= CPU_COUNT(&allowed))
        return {};
    return make_ranks_take_turns();
}

std::vector<std::jthread> make_ranks_take_turns()
{
    const cpu_set_t allowed = allowed_cores();
    std::vector<std::jthread> threads;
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
