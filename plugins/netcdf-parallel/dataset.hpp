// One file with one int variable, behind the same few calls for netCDF and for plain HDF5.
//
// A call that fails is a finding and ends the case. The file is then left open, since closing is collective.
#pragma once

#include "plugins/netcdf-parallel/layout.hpp"
#include "plugins/netcdf-parallel/workspace.hpp"

#include <mpitcheck/mpi.hpp>

#include <memory>

namespace mpitcheck::io {

enum class Format { cdf1, cdf2, cdf5, netcdf4, netcdf4_classic, hdf5 };

struct Storage {
    Format format = Format::netcdf4;
    bool collective = true;
    bool unlimited = false; ///< the slab dimension
    bool compressed = false;
};

/// What a file says about itself.
struct Metadata {
    int ranks = 0; ///< the global attribute
    Extent shape{};
    bool right_format = false, holds_ints = false;
    bool unlimited = false, compressed = false;
};

class Dataset {
public:
    virtual ~Dataset() = default;

    /// Makes the file and defines everything in it.
    virtual void create(MPI_Comm comm, const Extent& shape, int ranks) = 0;
    /// Read-only. With MPI_COMM_NULL, by this process alone and without MPI-IO.
    virtual void open(MPI_Comm comm) = 0;
    virtual void write(const Box& box, const int* values) = 0;
    virtual void read(const Box& box, int* values) = 0;
    virtual Metadata metadata() = 0;
    virtual void close() = 0;
};

/// These skip the case if the library was built without what `storage` asks for. They exist only if it was found.
std::unique_ptr<Dataset> netcdf_dataset(const Storage& storage, const Workspace& workspace);
std::unique_ptr<Dataset> hdf5_dataset(const Storage& storage, const Workspace& workspace);

/// netCDF-4, or CDF-1 for a build that is parallel through PnetCDF alone.
Format usual_netcdf_format();

} // namespace mpitcheck::io
