// Keeps the size of each block that the tool allocates. An allocator only tells how far it has rounded that up.
#include "harness/watcher/c_library.hpp"
#include "harness/watcher/call.hpp"
#include "harness/watcher/room.hpp"

#include <cstdlib>
#include <map>
#include <mutex>

#include <pthread.h>
#include <sched.h>

namespace mpitcheck::watch {
namespace {

/// The watcher replaces pthread_mutex_lock too.
class SpinLock {
public:
    void lock()
    {
        while (taken_.test_and_set(std::memory_order_acquire))
            sched_yield();
    }
    void unlock() { taken_.clear(std::memory_order_release); }

private:
    std::atomic_flag taken_;
};

/// Takes its memory from behind the watcher.
template <class T>
struct UnwatchedAllocator {
    using value_type = T;

    UnwatchedAllocator() = default;
    template <class Other>
    explicit UnwatchedAllocator(const UnwatchedAllocator<Other>& /*other*/)
    {
    }

    T* allocate(std::size_t count)
    {
        void* const memory = NEXT_IN_C_LIBRARY(malloc)(count * sizeof(T));
        return memory ? static_cast<T*>(memory) : throw std::bad_alloc();
    }
    void deallocate(T* memory, std::size_t /*count*/) { NEXT_IN_C_LIBRARY(free)(memory); }
};

using Blocks = std::map<std::uintptr_t, std::size_t, std::less<>,
                        UnwatchedAllocator<std::pair<const std::uintptr_t, std::size_t>>>;

constinit SpinLock blocks_lock;

/// Never destroyed, and made without allocating.
Blocks& blocks()
{
    alignas(Blocks) static std::array<std::byte, sizeof(Blocks)> storage;
    static auto* const only = new (storage.data()) Blocks;
    return *only;
}

[[maybe_unused]] void* remember(void* block, std::size_t size, const char* function, const void* caller) noexcept
{
    if (!block || this_thread().activity)
        return block;
    check_callback_safety(function, caller);
    try {
        const std::scoped_lock held(blocks_lock);
        blocks()[reinterpret_cast<std::uintptr_t>(block)] = size;
    } catch (const std::bad_alloc&) {
        // Its size stays unknown.
        return block;
    }
    return block;
}

[[maybe_unused]] void forget(const void* block) noexcept
{
    const std::scoped_lock held(blocks_lock);
    blocks().erase(reinterpret_cast<std::uintptr_t>(block));
}

[[gnu::constructor]] void guard_forks()
{
    pthread_atfork([] { blocks_lock.lock(); }, [] { blocks_lock.unlock(); }, [] { blocks_lock.unlock(); });
}

} // namespace

std::optional<std::size_t> room_on_heap(const void* pointer)
{
    const auto address = reinterpret_cast<std::uintptr_t>(pointer);
    const std::scoped_lock held(blocks_lock);
    auto block = blocks().upper_bound(address);
    if (block == blocks().begin())
        return std::nullopt;
    const auto [start, size] = *--block;
    return address == start || address < start + size ? std::optional(start + size - address) : std::nullopt;
}

} // namespace mpitcheck::watch

// AddressSanitizer must be the one to replace these, and checks the sizes itself.
#ifndef __SANITIZE_ADDRESS__
using namespace mpitcheck::watch;

extern "C" {

void* malloc(std::size_t size) noexcept
{
    const auto next = NEXT_IN_C_LIBRARY(malloc);
    return next ? remember(next(size), size, "malloc", __builtin_return_address(0)) : nullptr;
}

void* calloc(std::size_t count, std::size_t size) noexcept
{
    const auto next = NEXT_IN_C_LIBRARY(calloc);
    return next ? remember(next(count, size), count * size, "calloc", __builtin_return_address(0)) : nullptr;
}

void* realloc(void* block, std::size_t size) noexcept
{
    forget(block);
    return remember(NEXT_IN_C_LIBRARY(realloc)(block, size), size, "realloc", __builtin_return_address(0));
}

void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept
{
    return remember(NEXT_IN_C_LIBRARY(aligned_alloc)(alignment, size), size, "aligned_alloc",
                    __builtin_return_address(0));
}

int posix_memalign(void** block, std::size_t alignment, std::size_t size) noexcept
{
    const int error = NEXT_IN_C_LIBRARY(posix_memalign)(block, alignment, size);
    if (error == 0)
        remember(*block, size, "posix_memalign", __builtin_return_address(0));
    return error;
}

void free(void* block) noexcept
{
    const auto next = block ? NEXT_IN_C_LIBRARY(free) : nullptr;
    if (!next)
        return;
    check_callback_safety("free", __builtin_return_address(0));
    forget(block);
    next(block);
}

} // extern "C"
#endif
