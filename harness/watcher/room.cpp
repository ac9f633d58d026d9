#include "harness/watcher/room.hpp"

#include "harness/watcher/process.hpp"

#include <unwind.h>

namespace mpitcheck::watch {
namespace {

/// The frame of this thread's stack that holds an address.
struct Search {
    std::uintptr_t address;
    const char* code = nullptr; ///< of the latest frame that begins at or below it
    std::uintptr_t end = 0;     ///< the canonical address of that frame, once it is known to lie beyond
};

// What the unwinder gives as the canonical address is that of the frame which it has just left.
_Unwind_Reason_Code look_at_frame(_Unwind_Context* context, void* state)
{
    Search& search = *static_cast<Search*>(state);
    if (const std::uintptr_t start = _Unwind_GetCFA(context); start > search.address) {
        search.end = start;
        return _URC_END_OF_STACK;
    }
    search.code = reinterpret_cast<const char*>(_Unwind_GetIP(context)) - 1;
    return _URC_NO_REASON;
}

/// Debug information is slow to search, and a tool passes the same buffers again and again.
std::optional<Room> remembered(const void* place, std::ptrdiff_t offset,
                               const std::function<std::optional<Room>()>& find)
{
    static auto* const answers = new std::map<std::pair<const void*, std::ptrdiff_t>, std::optional<Room>>;
    const Locked process;
    const auto [answer, is_new] = answers->try_emplace({place, offset});
    if (is_new)
        answer->second = find();
    return answer->second;
}

} // namespace

std::optional<Room> room_at(const void* pointer)
{
    if (const std::optional<std::size_t> bytes = room_on_heap(pointer))
        return Room{*bytes, "on the heap"};
    Search search{reinterpret_cast<std::uintptr_t>(pointer)};
    _Unwind_Backtrace(look_at_frame, &search);
    if (!search.code || search.end == 0)
        return remembered(pointer, 0, [&] { return room_in_static(pointer); });
    const std::size_t rest = search.end - search.address;
    const auto offset = -static_cast<std::ptrdiff_t>(rest);
    return remembered(search.code, offset, [&] { return room_in_local(search.code, offset); })
        .value_or(Room{rest, "at most, in its frame of the stack"});
}

} // namespace mpitcheck::watch
