#include "plugins/netcdf-parallel/netcdf_calls.hpp"

namespace mpitcheck::io {
namespace {

int format_number(Format format)
{
    switch (format) {
    case Format::cdf2: return NC_FORMAT_64BIT_OFFSET;
    case Format::cdf5: return NC_FORMAT_64BIT_DATA;
    case Format::netcdf4: return NC_FORMAT_NETCDF4;
    case Format::netcdf4_classic: return NC_FORMAT_NETCDF4_CLASSIC;
    default: return NC_FORMAT_CLASSIC;
    }
}

class NetcdfDataset : public Dataset {
public:
    NetcdfDataset(const Storage& storage, const Workspace& workspace) : file_(storage, workspace) {}

    void create(MPI_Comm comm, MPI_Info info, int ranks) override
    {
        file_.create(comm, info, ranks);
        file_.end_definitions();
        const Storage& storage = file_.storage;
        if (storage.unlimited && !storage.collective && storage.format >= Format::netcdf4)
            grow(comm);
    }

    void open(MPI_Comm comm, MPI_Info info) override { file_.open(comm, info); }
    void write(const Box& box, const int* values) override { file_.must(file_.put(box, values)); }
    void read(const Box& box, int* values) override { file_.must(file_.get(box, values)); }
    void sync() override { file_.must(NC(nc_sync, file_.id)); }
    void close() override { file_.close(); }

    void check_metadata(int ranks) override
    {
        Metadata found;
        int format = 0;
        file_.must(NC(nc_inq_format, file_.id, &format));
        found.right_format = format == format_number(file_.storage.format);

        std::size_t length = 0;
        file_.must(NC(nc_inq_attlen, file_.id, NC_GLOBAL, attribute_name, &length));
        if (length == 1)
            file_.must(NC(nc_get_att_int, file_.id, NC_GLOBAL, attribute_name, &found.ranks));

        nc_type type = NC_NAT;
        int axes = 0;
        int unlimited = -1;
        std::array<int, NC_MAX_VAR_DIMS> dimensions{};
        file_.must(NC(nc_inq_var, file_.id, file_.variable, nullptr, &type, &axes, dimensions.data(), nullptr));
        file_.must(NC(nc_inq_unlimdim, file_.id, &unlimited));
        found.holds_ints = type == NC_INT;
        found.unlimited = unlimited == dimensions[0];
        for (int axis = 0; axes == std::ssize(found.shape) && axis < axes; ++axis)
            file_.must(NC(nc_inq_dimlen, file_.id, dimensions[axis], &found.shape[axis]));

        if (format == NC_FORMAT_NETCDF4 || format == NC_FORMAT_NETCDF4_CLASSIC) {
            int deflated = 0;
            file_.must(NC(nc_inq_var_deflate, file_.id, file_.variable, nullptr, &deflated, nullptr));
            found.compressed = deflated != 0;
        }
        expect_metadata(found, file_.storage, ranks);
    }

private:
    /// In netCDF-4, only a collective write may add records. So rank 0 first writes the last value in one.
    void grow(MPI_Comm comm) const
    {
        int rank = 0;
        MPI_Comm_rank(comm, &rank);
        const Extent& shape = file_.storage.shape;
        const Box last{{shape[0] - 1, shape[1] - 1, shape[2] - 1}, {1, 1, 1}};
        file_.choose_access(true);
        file_.must(file_.put(rank == 0 ? last : Box{}, values_of(last, shape, file_.storage.variation).data()));
        file_.choose_access(false);
    }

    NetcdfFile file_;
};

} // namespace

std::unique_ptr<Dataset> netcdf_dataset(const Storage& storage, const Workspace& workspace)
{
    return std::make_unique<NetcdfDataset>(storage, workspace);
}

} // namespace mpitcheck::io
