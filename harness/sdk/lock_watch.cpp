#include "harness/sdk/lock_watch.hpp"

#include <atomic>
#include <utility>

#include <dlfcn.h>
#include <pthread.h>

#if !__GLIBC_PREREQ(2, 34)
extern "C" int __pthread_mutex_unlock(pthread_mutex_t* mutex);
#endif

namespace mpitcheck::sdk {
namespace {

constinit thread_local bool released_unheld = false;

int release(pthread_mutex_t* mutex)
{
#if __GLIBC_PREREQ(2, 34)
    static constinit std::atomic<void*> next = nullptr;
    if (!next)
        next = dlsym(RTLD_NEXT, "pthread_mutex_unlock");
    return reinterpret_cast<int (*)(pthread_mutex_t*)>(next.load())(mutex);
#else
    // There, dlsym takes memory, and a preloaded allocator would come back here.
    return __pthread_mutex_unlock(mutex);
#endif
}

} // namespace

bool take_unheld_release()
{
    return std::exchange(released_unheld, false);
}

} // namespace mpitcheck::sdk

/// The worker exports this in place of the C library's.
extern "C" int pthread_mutex_unlock(pthread_mutex_t* mutex) noexcept
{
    const bool is_free = std::atomic_ref(mutex->__data.__lock).load(std::memory_order_relaxed) == 0;
    const int code = mpitcheck::sdk::release(mutex);
    // A mutex that checks for errors refuses, and its user may count on that.
    if (is_free && code == 0)
        mpitcheck::sdk::released_unheld = true;
    return code;
}
