// The catalogue of workloads, extended to every function that a test can call.
#pragma once

#include "harness/caselib/workloads/catalogue.hpp"

namespace mpitcheck::workloads {

// Begins with catalogue(). The same on every rank, with names that differ.
const std::vector<Catalogued>& whole_catalogue();

} // namespace mpitcheck::workloads
