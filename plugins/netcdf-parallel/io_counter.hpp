// How cases reach the preloaded PMPI library that counts what MPI-IO is given to write.
#pragma once

#include <cstdint>

namespace mpitcheck::io {

inline constexpr const char* counter_library = "io-counter";

/// The bytes of all of this process's write calls that succeeded.
using CounterFunction = std::uint64_t();
inline constexpr const char* counter_function = "mpitcheck_io_bytes_written";

} // namespace mpitcheck::io
