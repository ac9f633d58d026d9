// The .prof file that Open MPI's monitoring writes for each rank in MPI_Finalize. Needs no MPI.
#pragma once

#include "harness/traffic/matrix.hpp"

#include <iosfwd>

namespace mpitcheck::monitoring {

// The row of that rank, from the lines E, C, S and R; other kinds of line are passed over. Throws a
// std::runtime_error that quotes a line which is malformed or names a rank that it cannot.
TrafficLine read_prof(std::istream& text, int rank, int ranks);

} // namespace mpitcheck::monitoring
