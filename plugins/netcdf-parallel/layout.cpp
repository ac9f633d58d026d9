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

} // namespace

std::size_t elements(const Extent& extent)
{
    return extent[0] * extent[1] * extent[2];
}

std::vector<Box> share_of(int rank, int ranks, const Extent& shape, Layout layout)
{
    if (layout == Layout::blocks)
        return blocks_of(rank, ranks, shape);
    const int idle = layout == Layout::idle_rank && ranks > 1 ? 1 : 0;
    Box box{{}, shape};
    if (rank >= idle)
        cut(box, shape, 0, rank - idle, ranks - idle);
    return {rank < idle || box.count[0] == 0 ? Box{} : box};
}

std::vector<Box> share_to_read(int rank, int ranks, const Extent& shape, Layout layout)
{
    std::vector<Box> share;
    for (int distance = 1; distance <= ranks && (share.empty() || elements(share[0].count) == 0); ++distance)
        share = share_of((rank + distance) % ranks, ranks, shape, layout);
    return share;
}

std::vector<int> values_of(const Box& box, const Extent& shape)
{
    constexpr std::size_t odd = 2654435761, range = std::size_t{1} << 30U;
    std::vector<int> values;
    values.reserve(elements(box.count));
    for (std::size_t slab = box.start[0]; slab < box.start[0] + box.count[0]; ++slab)
        for (std::size_t row = box.start[1]; row < box.start[1] + box.count[1]; ++row)
            for (std::size_t column = box.start[2]; column < box.start[2] + box.count[2]; ++column)
                values.push_back(
                    static_cast<int>((((slab * shape[1] + row) * shape[2] + column + 1) * odd) % range + 1));
    return values;
}

Extent position_of(std::size_t index, const Box& box)
{
    return {box.start[0] + index / box.count[2] / box.count[1], box.start[1] + index / box.count[2] % box.count[1],
            box.start[2] + index % box.count[2]};
}

} // namespace mpitcheck::io
