#include "plugins/netcdf-parallel/layout.hpp"

#include <algorithm>

namespace mpitcheck::io {
namespace {

/// Makes `box` part `index` of `parts` along one axis.
void cut(Box& box, const Extent& shape, int axis, std::size_t index, std::size_t parts)
{
    box.start[axis] = shape[axis] * index / parts;
    box.count[axis] = shape[axis] * (index + 1) / parts - box.start[axis];
}

std::vector<Box> blocks_of(std::size_t rank, std::size_t ranks, const Extent& shape)
{
    constexpr std::size_t grid = 4;
    const std::size_t down = std::min(grid, shape[1]);
    const std::size_t across = std::min(grid, shape[2]);
    std::vector<Box> boxes;
    for (std::size_t block = rank; block < down * across; block += ranks) {
        const std::size_t row = block / across;
        Box& box = boxes.emplace_back(Box{{}, shape});
        cut(box, shape, 1, row, down);
        // Without the shift, two or four ranks would get whole stripes.
        cut(box, shape, 2, (block + (across % ranks == 0 ? row : 0)) % across, across);
    }
    boxes.resize((down * across + ranks - 1) / ranks);
    return boxes;
}

Box strides_of(std::size_t rank, std::size_t ranks, const Extent& shape)
{
    const std::size_t columns = (shape[2] + ranks - 1 - rank) / ranks;
    return {{0, 0, rank}, {shape[0], shape[1], columns}, {1, 1, ranks}};
}

/// The column at which a rank's run begins in the row with that number. In some rows, the first run is most of it.
std::size_t start_of_run(std::size_t rank, std::size_t ranks, std::size_t columns, std::size_t row)
{
    const auto weight = [row](std::size_t of) -> std::size_t {
        return (of == 0 && row % 4 == 0 ? 33 : 6) + (of + row) % 7;
    };
    std::size_t all = 0;
    for (std::size_t other = 0; other < ranks; ++other)
        all += weight(other);
    std::size_t start = 0;
    for (std::size_t other = 0; other < rank; ++other)
        start += (columns * weight(other) / all) | 1U;
    return rank == ranks ? columns : std::min(start, columns);
}

std::vector<Box> appends_of(std::size_t rank, std::size_t ranks, const Extent& shape, std::size_t variation)
{
    std::vector<Box> boxes;
    for (std::size_t row = 0; row < shape[0] * shape[1]; ++row) {
        const std::size_t start = start_of_run(rank, ranks, shape[2], row + variation);
        const std::size_t end = start_of_run(rank + 1, ranks, shape[2], row + variation);
        boxes.push_back({{row / shape[1], row % shape[1], start}, {1, 1, end - start}});
    }
    return boxes;
}

std::vector<Box> boxes_of(std::size_t writer, std::size_t writers, const Division& division)
{
    switch (division.layout) {
    case Layout::blocks: return blocks_of(writer, writers, division.shape);
    case Layout::strides: return {strides_of(writer, writers, division.shape)};
    case Layout::appends: return appends_of(writer, writers, division.shape, division.variation);
    case Layout::slabs: break;
    }
    Box box{{}, division.shape};
    cut(box, division.shape, 0, writer, writers);
    return {box};
}

bool is_empty(const Box& box)
{
    return elements(box.count) == 0;
}

} // namespace

std::size_t elements(const Extent& extent)
{
    return extent[0] * extent[1] * extent[2];
}

std::vector<Box> share_of(int rank, const Division& division)
{
    const Idle idle = division.ranks > 1 ? division.idle : Idle::none;
    const int writers = division.ranks - (idle == Idle::none ? 0 : 1);
    const int writer = rank - (idle == Idle::first ? 1 : 0);
    const bool writes = writer >= 0 && writer < writers;
    std::vector<Box> boxes = boxes_of(writes ? writer : 0, writers, division);
    // An empty box may begin outside the variable, which libraries refuse.
    for (Box& box : boxes)
        if (!writes || is_empty(box))
            box = {.stride = box.stride};
    return boxes;
}

std::vector<Box> share_to_read(int rank, const Division& division)
{
    std::vector<Box> share;
    for (int distance = 1; distance <= division.ranks && std::ranges::all_of(share, is_empty); ++distance)
        share = share_of((rank + distance) % division.ranks, division);
    return share;
}

bool contains(const Box& box, const Extent& position)
{
    for (std::size_t axis = 0; axis < position.size(); ++axis) {
        const std::size_t distance = position[axis] - box.start[axis];
        if (position[axis] < box.start[axis] || distance % box.stride[axis] != 0 ||
            distance / box.stride[axis] >= box.count[axis])
            return false;
    }
    return true;
}

std::size_t index_of(const Extent& position, const Extent& shape)
{
    return (position[0] * shape[1] + position[1]) * shape[2] + position[2];
}

std::vector<int> values_of(const Box& box, const Extent& shape, std::size_t variation)
{
    constexpr std::size_t odd = 2654435761, range = std::size_t{1} << 30U;
    const std::size_t skipped = 1 + variation * elements(shape);
    std::vector<int> values;
    values.reserve(elements(box.count));
    for (std::size_t slab = 0; slab < box.count[0] && !is_empty(box); ++slab) {
        for (std::size_t row = 0; row < box.count[1]; ++row) {
            const std::size_t first = index_of(position_of((slab * box.count[1] + row) * box.count[2], box), shape);
            for (std::size_t column = 0; column < box.count[2]; ++column)
                values.push_back(static_cast<int>(((skipped + first + column * box.stride[2]) * odd) % range + 1));
        }
    }
    return values;
}

Extent position_of(std::size_t index, const Box& box)
{
    return {box.start[0] + index / box.count[2] / box.count[1] * box.stride[0],
            box.start[1] + index / box.count[2] % box.count[1] * box.stride[1],
            box.start[2] + index % box.count[2] * box.stride[2]};
}

} // namespace mpitcheck::io
