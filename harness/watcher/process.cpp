#include "harness/watcher/process.hpp"

#include <pthread.h>

namespace mpitcheck::watch {
namespace {

std::recursive_mutex& process_lock()
{
    static auto* only = [] {
        // A child has only the thread that forked, so the lock of any other would never be released.
        pthread_atfork(nullptr, nullptr, [] { new (&process_lock()) std::recursive_mutex; });
        return new std::recursive_mutex;
    }();
    return *only;
}

} // namespace

Process& unlocked_process()
{
    static auto* const only = new Process;
    return *only;
}

Locked::Locked() : lock_(process_lock()) {}

void hold_open_if_asked()
{
    static std::atomic<bool> is_open = false;
    if (unlocked_process().holds_open && !is_open.exchange(true))
        library::open_tool_interface();
}

} // namespace mpitcheck::watch
