#include "plugins/netcdf-parallel/damage.hpp"

#include "harness/model/format.hpp"

#include <algorithm>

namespace mpitcheck::io {
namespace {

std::string writer_of(const Extent& position, const Division& division)
{
    for (int rank = 0; rank < division.ranks; ++rank) {
        const std::vector<Box> share = share_of(rank, division);
        const auto box = std::ranges::find_if(share, [&](const Box& it) { return contains(it, position); });
        if (box != share.end())
            return fmt::format("rank {} of the file wrote in its write {} of {}", rank, box - share.begin() + 1,
                               share.size());
    }
    return "no rank wrote";
}

} // namespace

std::string text_of(const Extent& extent)
{
    return fmt::format("[{}][{}][{}]", extent[0], extent[1], extent[2]);
}

std::string describe_damage(const Box& box, const std::vector<int>& found, const Division& division)
{
    const std::vector<int> wanted = values_of(box, division.shape, division.variation);
    std::vector<std::size_t> wrong;
    for (std::size_t i = 0; i < wanted.size(); ++i)
        if (found[i] != wanted[i])
            wrong.push_back(i);
    const std::size_t first = wrong.front();
    const Extent position = position_of(first, box);
    const std::size_t first_byte = index_of(position, division.shape) * sizeof(int);
    const std::size_t last_byte = (index_of(position_of(wrong.back(), box), division.shape) + 1) * sizeof(int) - 1;
    const bool zeros = std::ranges::all_of(wrong, [&](std::size_t i) { return found[i] == 0; });
    return fmt::format("{} bytes are {} from byte {} to byte {} of the variable; data{}, which {}, is {}, not {}",
                       wrong.size() * sizeof(int), zeros ? "zero" : "wrong", first_byte, last_byte, text_of(position),
                       writer_of(position, division), found[first], wanted[first]);
}

} // namespace mpitcheck::io
