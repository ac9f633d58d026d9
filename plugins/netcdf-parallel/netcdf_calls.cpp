#include "plugins/netcdf-parallel/netcdf_calls.hpp"

#include <algorithm>
#include <cerrno>
#include <optional>

#include <netcdf_meta.h>

namespace mpitcheck::io {
namespace {

using namespace sdk;

int mode_of(Format format)
{
    switch (format) {
    case Format::cdf2: return NC_64BIT_OFFSET;
    case Format::cdf5: return NC_64BIT_DATA;
    case Format::netcdf4: return NC_NETCDF4;
    case Format::netcdf4_classic: return NC_NETCDF4 | NC_CLASSIC_MODEL;
    default: return 0;
    }
}

/// What the build lacks, or null.
const char* lack_for(const Storage& storage)
{
    const bool on_hdf5 = (mode_of(storage.format) & NC_NETCDF4) != 0;
    [[maybe_unused]] const bool cdf5 = storage.format == Format::cdf5;
#if !NC_HAS_PARALLEL4
    if (on_hdf5)
        return "parallel HDF5, which netCDF-4 needs";
#endif
#if !NC_HAS_PNETCDF
    if (!on_hdf5)
        return "PnetCDF, which the classic formats need";
#endif
#if defined(NC_HAS_CDF5) && !NC_HAS_CDF5
    if (cdf5)
        return "CDF-5";
#endif
#if !NC_HAS_PAR_FILTERS
    if (on_hdf5 && storage.compressed)
        return "filters in parallel I/O";
#endif
    static_cast<void>(on_hdf5);
    return nullptr;
}

/// None if the box has no gaps.
std::optional<std::array<std::ptrdiff_t, 3>> strides_of(const Box& box)
{
    if (elements(box.stride) == 1)
        return std::nullopt;
    std::array<std::ptrdiff_t, 3> strides{};
    std::ranges::copy(box.stride, strides.begin());
    return strides;
}

} // namespace

Format usual_netcdf_format()
{
    return lack_for({Format::netcdf4}) ? Format::cdf1 : Format::netcdf4;
}

std::string error_name(int code)
{
#define NAMED(name) std::pair<int, const char*>(name, #name)
    for (const auto& [value, name] : {
             NAMED(NC_NOERR),       NAMED(NC_EBADID),    NAMED(NC_EEXIST),       NAMED(NC_EINVAL),
             NAMED(NC_EPERM),       NAMED(NC_EINDEFINE), NAMED(NC_ENOTINDEFINE), NAMED(NC_EINVALCOORDS),
             NAMED(NC_ENOTATT),     NAMED(NC_EBADDIM),   NAMED(NC_ENOTVAR),      NAMED(NC_ENOTNC),
             NAMED(NC_EEDGE),       NAMED(NC_ERANGE),    NAMED(NC_ENOMEM),       NAMED(NC_EVARSIZE),
             NAMED(NC_EDIMSIZE),    NAMED(NC_ETRUNC),    NAMED(NC_EIO),          NAMED(NC_EACCESS),
             NAMED(NC_EHDFERR),     NAMED(NC_ECANTREAD), NAMED(NC_ECANTWRITE),   NAMED(NC_ECANTCREATE),
             NAMED(NC_ENOTNC4),     NAMED(NC_ENOPAR),    NAMED(NC_EPARINIT),     NAMED(NC_ENOTBUILT),
             NAMED(NC_ECANTEXTEND), NAMED(NC_EMPI),      NAMED(ENOENT),          NAMED(EACCES),
             NAMED(ENOSPC),         NAMED(EIO),          NAMED(EBADF),
         })
        if (value == code)
            return name;
#undef NAMED
    // netCDF hands this one on from PnetCDF, and its own header has no name for it.
    constexpr int pnetcdf_no_such_file = -220;
    return code == pnetcdf_no_such_file ? "NC_ENOENT" : fmt::format("code {}", code);
}

NetcdfFile::NetcdfFile(const Storage& wanted, const Workspace& workspace)
    : storage(wanted), path(workspace.data_file()), workspace_(workspace)
{
    if (const char* lack = lack_for(storage))
        skip(fmt::format("this netCDF was built without {}", lack));
}

void NetcdfFile::must(int code, Here here) const
{
    if (code == NC_NOERR)
        return;
    if (code == NC_ENOTBUILT)
        skip(fmt::format("this netCDF was built without the format: {}", nc_strerror(code)));
    if (code == NC_EVARSIZE || code == NC_EDIMSIZE)
        skip(fmt::format("the format cannot hold a variable of this size: {}", nc_strerror(code)));
    workspace_.blame_if_unfit();
    fail("NC_NOERR", error_name(code), nc_strerror(code), here);
    abandon();
}

void NetcdfFile::create(MPI_Comm comm, MPI_Info info, int ranks)
{
    const Extent& shape = storage.shape;
    must(NC(nc_create_par, path.c_str(), mode_of(storage.format), comm, info, &id));
    must(NC(nc_put_att_int, id, NC_GLOBAL, attribute_name, NC_INT, 1, &ranks));
    std::array<int, 3> dimensions{};
    must(NC(nc_def_dim, id, "slab", storage.unlimited ? NC_UNLIMITED : shape[0], &dimensions[0]));
    must(NC(nc_def_dim, id, "row", shape[1], &dimensions[1]));
    must(NC(nc_def_dim, id, "column", shape[2], &dimensions[2]));
    must(NC(nc_def_var, id, variable_name, NC_INT, 3, dimensions.data(), &variable));
    // With a second record variable, the classic formats interleave the records of the two.
    if (int other = -1; storage.unlimited)
        must(NC(nc_def_var, id, "other", NC_INT, 2, dimensions.data(), &other));
    if (storage.compressed)
        must(NC(nc_def_var_deflate, id, variable, 1, 1, 1));
}

void NetcdfFile::end_definitions() const
{
    must(NC(nc_enddef, id));
    choose_access(storage.collective);
}

void NetcdfFile::open(MPI_Comm comm, MPI_Info info)
{
    const bool parallel = comm != MPI_COMM_NULL;
    must(parallel ? NC(nc_open_par, path.c_str(), NC_NOWRITE, comm, info, &id)
                  : NC(nc_open, path.c_str(), NC_NOWRITE, &id));
    must(NC(nc_inq_varid, id, variable_name, &variable));
    if (parallel)
        choose_access(storage.collective);
}

void NetcdfFile::close() const
{
    must(NC(nc_close, id));
}

int NetcdfFile::put(const Box& box, const int* values) const
{
    if (const auto strides = strides_of(box))
        return NC(nc_put_vars_int, id, variable, box.start.data(), box.count.data(), strides->data(), values);
    return NC(nc_put_vara_int, id, variable, box.start.data(), box.count.data(), values);
}

int NetcdfFile::get(const Box& box, int* values) const
{
    if (const auto strides = strides_of(box))
        return NC(nc_get_vars_int, id, variable, box.start.data(), box.count.data(), strides->data(), values);
    return NC(nc_get_vara_int, id, variable, box.start.data(), box.count.data(), values);
}

void NetcdfFile::choose_access(bool collective) const
{
    must(NC(nc_var_par_access, id, variable, collective ? NC_COLLECTIVE : NC_INDEPENDENT));
}

} // namespace mpitcheck::io
