// The ranks that use a file, as a communicator.
#pragma once

#include "plugins/netcdf-parallel/choices.hpp"

#include <mpitcheck/mpi.hpp>

#include <boost/core/noncopyable.hpp>

namespace mpitcheck::io {

class Team : boost::noncopyable {
public:
    /// All ranks make it together, also one that stays out.
    explicit Team(Communicator kind);
    ~Team();

    bool present() const { return comm != MPI_COMM_NULL; }

    MPI_Comm comm = MPI_COMM_WORLD;
    int rank = 0, size = 1;
};

} // namespace mpitcheck::io
