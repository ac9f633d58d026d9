#include "plugins/netcdf-parallel/dataset.hpp"

#include "plugins/netcdf-parallel/damage.hpp"

#include <io-libraries.hpp>
#include <mpitcheck/check.hpp>

namespace mpitcheck::io {

using namespace sdk;

void require_library_for([[maybe_unused]] Format format)
{
#ifdef MPITCHECK_NO_HDF5
    if (format == Format::hdf5)
        skip(MPITCHECK_NO_HDF5);
#endif
#ifdef MPITCHECK_NO_NETCDF
    if (format < Format::hdf5)
        skip(MPITCHECK_NO_NETCDF);
#endif
}

std::unique_ptr<Dataset> make_dataset(const Storage& storage, const Workspace& workspace)
{
    require_library_for(storage.format);
#ifndef MPITCHECK_NO_HDF5
    if (storage.format == Format::hdf5)
        return hdf5_dataset(storage, workspace);
#endif
#ifndef MPITCHECK_NO_NETCDF
    if (storage.format < Format::hdf5)
        return netcdf_dataset(storage, workspace);
#endif
    return mpiio_dataset(storage, workspace);
}

void expect_metadata(const Metadata& found, const Storage& storage, int ranks)
{
    under("io.round-trip", "");
    EXPECT(found.right_format, "the format that was asked for", "another format");
    EXPECT(found.holds_ints, "a variable of ints", "another type");
    expect_equal(found.ranks, ranks, "attribute ranks");
    expect_equal(found.unlimited, storage.unlimited, "unlimited");
    expect_equal(found.compressed, storage.compressed, "compressed");
    if (!expect_equal(text_of(found.shape), text_of(storage.shape), "shape"))
        abandon();
}

} // namespace mpitcheck::io
