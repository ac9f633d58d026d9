// The hints that a file is opened with. A library ignores those that it does not know, so each set names its wish both
// for ROMIO and by the standard's keys, which OMPIO reads.
#pragma once

#include "plugins/netcdf-parallel/choices.hpp"

#include <mpitcheck/mpi.hpp>

#include <cstdint>
#include <map>

#include <boost/core/noncopyable.hpp>

namespace mpitcheck::io {

using Hints = std::map<std::string, std::string>;

/// Those of the running case's parameter `hints`, which is "KEY=VALUE;KEY=VALUE".
Hints site_hints();

/// Buffers are sized so that a variable of `bytes` passes through them in several pieces.
Hints hints_for(Tuning tuning, int ranks, std::uint64_t bytes);

Hints hints_in(MPI_Info info);

/// Holds an info object, or MPI_INFO_NULL for no hints.
class Info : boost::noncopyable {
public:
    explicit Info(const Hints& hints);
    ~Info();

    MPI_Info handle = MPI_INFO_NULL;
};

} // namespace mpitcheck::io
