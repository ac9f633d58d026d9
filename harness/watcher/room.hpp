// How much memory a pointer of the tool has behind it. No answer is ever too small, and often there is none.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace mpitcheck::watch {

struct Room {
    std::size_t bytes;
    std::string place; ///< such as "the variable total"
};

std::optional<Room> room_at(const void* pointer);

// heap.cpp

/// In a block that the tool has from malloc and its like.
std::optional<std::size_t> room_on_heap(const void* pointer);

// symbols.cpp, or without libdw, without_symbols.cpp

/// In a static variable, by the symbol table of its file.
std::optional<Room> room_in_static(const void* pointer);
/// In a local variable of the function that runs at `code`, by its debug information. `offset` is from the canonical
/// address of that frame.
std::optional<Room> room_in_local(const void* code, std::ptrdiff_t offset);

} // namespace mpitcheck::watch
