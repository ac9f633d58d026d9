// Puts into words where the values that were read differ from those written, and whose they were. Pure.
#pragma once

#include "plugins/netcdf-parallel/layout.hpp"

#include <string>

namespace mpitcheck::io {

/// Such as "[2][0][17]".
std::string text_of(const Extent& extent);

/// `found` is what was read from the box, and must differ from what belongs there. The ranks are the file's.
std::string describe_damage(const Box& box, const std::vector<int>& found, const Division& division);

} // namespace mpitcheck::io
