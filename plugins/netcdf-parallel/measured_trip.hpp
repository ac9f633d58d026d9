// One round trip whose phases are timed, for the cases that are named after a pattern.
#pragma once

#include "plugins/netcdf-parallel/round_trip.hpp"

namespace mpitcheck::io {

/// `name` starts the name of its timeline.
void measure_round_trip(const std::string& name, const Scenario& scenario);

} // namespace mpitcheck::io
