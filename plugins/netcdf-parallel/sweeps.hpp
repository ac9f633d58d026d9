// The cases that take a round trip for each of many combinations. Each combination is a subject.
#pragma once

#include "plugins/netcdf-parallel/choices.hpp"

#include <optional>

namespace mpitcheck::io {

/// Those that the parameter `combinations` asks for, and of those only the ones with `tuning`, if it is given.
void sweep_combinations(Format format, std::optional<Tuning> tuning);

/// Those whose faults depend on timing, over and over for the parameter `milliseconds`.
void repeat_combinations(Format format);

} // namespace mpitcheck::io
