// One file with one int variable, behind the same few calls for netCDF, plain HDF5 and plain MPI-IO.
//
// A call that fails is a finding and ends the case. The file is then left open, since closing is collective.
#pragma once

#include "plugins/netcdf-parallel/hints.hpp"
#include "plugins/netcdf-parallel/layout.hpp"
#include "plugins/netcdf-parallel/workspace.hpp"

#include <memory>

namespace mpitcheck::io {

struct Storage {
    Format format = Format::netcdf4;
    bool collective = true;
    bool unlimited = false; ///< the slab dimension
    bool compressed = false;
    bool in_one_piece = false; ///< every box of every rank is one run of bytes in a plain file
    Extent shape{};
    std::size_t variation = 0; ///< of the values
};

class Dataset {
public:
    virtual ~Dataset() = default;

    /// Makes the file and defines everything in it. The file notes that `ranks` made it, if it has a place for that.
    virtual void create(MPI_Comm comm, MPI_Info info, int ranks) = 0;
    /// Read-only. With MPI_COMM_NULL, by this process alone and without MPI-IO.
    virtual void open(MPI_Comm comm, MPI_Info info) = 0;
    virtual void write(const Box& box, const int* values) = 0;
    virtual void read(const Box& box, int* values) = 0;
    virtual void sync() = 0;
    /// Holds what the open file says about itself against what it was created with.
    virtual void check_metadata(int ranks) = 0;
    virtual void close() = 0;
};

/// Skips the case if the library for the format was not found. That needs no workspace, which is dear to make.
void require_library_for(Format format);

/// Skips the case if the library was built without what `storage` asks for.
std::unique_ptr<Dataset> make_dataset(const Storage& storage, const Workspace& workspace);

/// The first two exist only if their library was found.
std::unique_ptr<Dataset> netcdf_dataset(const Storage& storage, const Workspace& workspace);
std::unique_ptr<Dataset> hdf5_dataset(const Storage& storage, const Workspace& workspace);
std::unique_ptr<Dataset> mpiio_dataset(const Storage& storage, const Workspace& workspace);

/// netCDF-4, or CDF-1 for a build that is parallel through PnetCDF alone.
Format usual_netcdf_format();

/// Opens the workspace's file through plain MPI-IO, asks for its hints, and sets a view with them, as HDF5 does.
Hints reported_hints(MPI_Comm comm, MPI_Info asked, const Workspace& workspace);

/// What a netCDF or HDF5 file says about itself.
struct Metadata {
    int ranks = 0; ///< the global attribute
    Extent shape{};
    bool right_format = false, holds_ints = false;
    bool unlimited = false, compressed = false;
};

void expect_metadata(const Metadata& found, const Storage& storage, int ranks);

} // namespace mpitcheck::io
