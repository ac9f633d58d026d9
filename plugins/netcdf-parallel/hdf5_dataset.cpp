#include "plugins/netcdf-parallel/dataset.hpp"

#include <mpitcheck/check.hpp>

#include <algorithm>
#include <exception>

#include <hdf5.h>

/// Makes the call so that a finding, a crash or a hang names it, and ends the case if it fails.
#define H5(function, ...) must((::mpitcheck::sdk::Calling(#function), function(__VA_ARGS__)))

namespace mpitcheck::io {
namespace {

using namespace sdk;
using Sizes = std::array<hsize_t, 3>;

Sizes sizes_of(const Extent& extent)
{
    return {extent[0], extent[1], extent[2]};
}

/// Holds an identifier. Closing some kinds is collective, so none is closed while a case is being abandoned.
class Id : boost::noncopyable {
public:
    explicit Id(hid_t id) : id_(id) {}
    ~Id()
    {
        if (std::uncaught_exceptions() == 0)
            H5Idec_ref(id_);
    }
    operator hid_t() const { return id_; }

private:
    hid_t id_;
};

std::string innermost_error()
{
    std::string text;
    const auto note = [](unsigned depth, const H5E_error2_t* error, void* into) -> herr_t {
        if (depth == 0)
            *static_cast<std::string*>(into) = fmt::format("{}: {}", error->func_name, error->desc ? error->desc : "");
        return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, note, &text);
    return text;
}

class Hdf5Dataset : public Dataset {
public:
    Hdf5Dataset(const Storage& storage, const Workspace& workspace)
        : storage_(storage), workspace_(workspace), path_(workspace.data_file())
    {
        if (storage.compressed && (!H5_VERSION_GE(1, 10, 2) || H5Zfilter_avail(H5Z_FILTER_DEFLATE) <= 0))
            skip("this HDF5 cannot deflate in parallel");
    }

    void create(MPI_Comm comm, MPI_Info info, int ranks) override
    {
        file_ = H5(H5Fcreate, path_.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, Id(access_through(comm, info)));
        const Id scalar(H5(H5Screate, H5S_SCALAR));
        const Id attribute(H5(H5Acreate2, file_, "ranks", H5T_STD_I32LE, scalar, H5P_DEFAULT, H5P_DEFAULT));
        H5(H5Awrite, attribute, H5T_NATIVE_INT, &ranks);

        const Sizes whole = sizes_of(storage_.shape);
        const Sizes first{storage_.unlimited ? 0 : whole[0], whole[1], whole[2]};
        const Sizes greatest{storage_.unlimited ? H5S_UNLIMITED : whole[0], whole[1], whole[2]};
        const Id space(H5(H5Screate_simple, 3, first.data(), greatest.data()));
        const Id properties(H5(H5Pcreate, H5P_DATASET_CREATE));
        // Three slabs to a chunk, so that ranks share chunks.
        constexpr hsize_t edge = 512;
        const Sizes chunk{std::min<hsize_t>(3, whole[0]), std::min(edge, whole[1]), std::min(edge, whole[2])};
        if (storage_.unlimited || storage_.compressed)
            H5(H5Pset_chunk, properties, 3, chunk.data());
        if (storage_.compressed)
            H5(H5Pset_deflate, properties, 1);
        data_ = H5(H5Dcreate2, file_, "data", H5T_STD_I32LE, space, H5P_DEFAULT, properties, H5P_DEFAULT);
        if (storage_.unlimited)
            H5(H5Dset_extent, data_, whole.data());
    }

    void open(MPI_Comm comm, MPI_Info info) override
    {
        file_ = H5(H5Fopen, path_.c_str(), H5F_ACC_RDONLY, Id(access_through(comm, info)));
        data_ = H5(H5Dopen2, file_, "data", H5P_DEFAULT);
    }

    void write(const Box& box, const int* values) override
    {
        H5(H5Dwrite, data_, H5T_NATIVE_INT, Id(in_memory(box)), Id(in_file(box)), Id(transfer()), values);
    }

    void read(const Box& box, int* values) override
    {
        H5(H5Dread, data_, H5T_NATIVE_INT, Id(in_memory(box)), Id(in_file(box)), Id(transfer()), values);
    }

    void sync() override { H5(H5Fflush, file_, H5F_SCOPE_GLOBAL); }

    void check_metadata(int ranks) override
    {
        Metadata found{.right_format = true};
        const Id attribute(H5(H5Aopen, file_, "ranks", H5P_DEFAULT));
        if (H5(H5Sget_simple_extent_npoints, Id(H5(H5Aget_space, attribute))) == 1)
            H5(H5Aread, attribute, H5T_NATIVE_INT, &found.ranks);
        found.holds_ints = H5(H5Tequal, Id(H5(H5Dget_type, data_)), H5T_STD_I32LE) > 0;
        found.compressed = H5(H5Pget_nfilters, Id(H5(H5Dget_create_plist, data_))) > 0;
        const Id space(H5(H5Dget_space, data_));
        Sizes shape{};
        Sizes greatest{};
        if (H5(H5Sget_simple_extent_ndims, space) == 3)
            H5(H5Sget_simple_extent_dims, space, shape.data(), greatest.data());
        std::ranges::copy(shape, found.shape.begin());
        found.unlimited = greatest[0] == H5S_UNLIMITED;
        expect_metadata(found, storage_, ranks);
    }

    void close() override
    {
        H5(H5Dclose, data_);
        H5(H5Fclose, file_);
    }

private:
    template <class Result>
    Result must(Result result, Here here = {}) const
    {
        if (result >= 0)
            return result;
        const std::string cause = innermost_error();
        workspace_.blame_if_unfit();
        fail("success", "failure", cause, here);
        abandon();
    }

    hid_t access_through(MPI_Comm comm, MPI_Info info)
    {
        parallel_ = comm != MPI_COMM_NULL;
        const hid_t properties = H5(H5Pcreate, H5P_FILE_ACCESS);
        if (parallel_)
            H5(H5Pset_fapl_mpio, properties, comm, info);
        return properties;
    }

    hid_t transfer() const
    {
        const hid_t properties = H5(H5Pcreate, H5P_DATASET_XFER);
        if (parallel_)
            H5(H5Pset_dxpl_mpio, properties, storage_.collective ? H5FD_MPIO_COLLECTIVE : H5FD_MPIO_INDEPENDENT);
        return properties;
    }

    hid_t in_memory(const Box& box) const { return H5(H5Screate_simple, 3, sizes_of(box.count).data(), nullptr); }

    hid_t in_file(const Box& box) const
    {
        const hid_t space = H5(H5Dget_space, data_);
        if (elements(box.count) == 0)
            H5(H5Sselect_none, space);
        else
            H5(H5Sselect_hyperslab, space, H5S_SELECT_SET, sizes_of(box.start).data(), sizes_of(box.stride).data(),
               sizes_of(box.count).data(), nullptr);
        return space;
    }

    Storage storage_;
    const Workspace& workspace_;
    std::string path_;
    hid_t file_ = -1, data_ = -1;
    bool parallel_ = false;
};

} // namespace

std::unique_ptr<Dataset> hdf5_dataset(const Storage& storage, const Workspace& workspace)
{
    return std::make_unique<Hdf5Dataset>(storage, workspace);
}

} // namespace mpitcheck::io
