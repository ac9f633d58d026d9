// In place of symbols.cpp, where there is no libdw.
#include "harness/watcher/room.hpp"

namespace mpitcheck::watch {

std::optional<Room> room_in_static(const void* /*pointer*/)
{
    return std::nullopt;
}

std::optional<Room> room_in_local(const void* /*code*/, std::ptrdiff_t /*offset*/)
{
    return std::nullopt;
}

} // namespace mpitcheck::watch
