// Which rank writes which part of a variable of slabs x rows x columns, and what each element holds. Pure.
#pragma once

#include "plugins/netcdf-parallel/choices.hpp"

#include <array>
#include <cstddef>
#include <vector>

namespace mpitcheck::io {

using Extent = std::array<std::size_t, 3>;

std::size_t elements(const Extent& extent);

struct Box {
    Extent start{}, count{};
    Extent stride{1, 1, 1};
};

/// How the variable is divided among the ranks.
struct Division {
    Extent shape{};
    int ranks = 1;
    Layout layout = Layout::slabs;
    Idle idle = Idle::none;    ///< a rank that is alone is never idle
    std::size_t variation = 0; ///< changes the values, and moves the places at which appends are cut
};

/// The shares of all ranks cover the variable exactly once. All have the same number of boxes, as collective calls
/// need; some may be empty.
std::vector<Box> share_of(int rank, const Division& division);

/// The share of the next rank that has one. Over all ranks that covers the variable.
std::vector<Box> share_to_read(int rank, const Division& division);

bool contains(const Box& box, const Extent& position);

/// How many elements of the variable come before that one.
std::size_t index_of(const Extent& position, const Extent& shape);

/// What belongs in the box, in row-major order. No value is 0 or a fill value, and the first 2^30 all differ.
/// Each `variation` has other values, so that none that is left over from an earlier file can pass.
std::vector<int> values_of(const Box& box, const Extent& shape, std::size_t variation = 0);

/// Where the element with this index in the box is in the variable.
Extent position_of(std::size_t index, const Box& box);

} // namespace mpitcheck::io
