// Which rank writes which part of a variable of slabs x rows x columns, and what each element holds. Pure.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace mpitcheck::io {

using Extent = std::array<std::size_t, 3>;

std::size_t elements(const Extent& extent);

struct Box {
    Extent start{}, count{};
};

enum class Layout {
    slabs,     ///< a run of whole slabs each
    blocks,    ///< a grid of up to 4 x 4 blocks through all slabs, dealt out so that neighbors differ
    idle_rank, ///< like slabs, but rank 0 has nothing unless it is alone
};

/// The shares of all ranks cover the variable exactly once. All have the same number of boxes, as collective calls
/// need; some may be empty.
std::vector<Box> share_of(int rank, int ranks, const Extent& shape, Layout layout);

/// The share of the next rank that has one. Over all ranks that covers the variable.
std::vector<Box> share_to_read(int rank, int ranks, const Extent& shape, Layout layout);

/// What belongs in the box, in row-major order. No value is 0 or a fill value, and the first 2^30 all differ.
std::vector<int> values_of(const Box& box, const Extent& shape);

/// Where the element with this index in the box is in the variable.
Extent position_of(std::size_t index, const Box& box);

} // namespace mpitcheck::io
