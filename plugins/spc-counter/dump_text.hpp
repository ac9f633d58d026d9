// The table of counters that rank 0 prints in MPI_Finalize under mpi_spc_dump_enabled. Needs no MPI.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <map>
#include <string>

namespace mpitcheck::spc {

// By rank, then by the counter's name without its prefix, such as SEND. A counter that is 0 is not printed.
using Dump = std::map<int, std::map<std::string, std::uint64_t>>;

// Passes over whatever else the text holds.
Dump read_dump(std::istream& text);

} // namespace mpitcheck::spc
