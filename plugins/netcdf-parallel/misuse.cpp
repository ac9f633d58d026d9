// Misuses that netCDF must refuse with a certain code. Every rank commits the same one, so none is left waiting.
#include "plugins/netcdf-parallel/netcdf_calls.hpp"

#include <mpitcheck/decorators.hpp>
#include <mpitcheck/ranks.hpp>

#include <cerrno>

namespace mpitcheck::io {
namespace {

using namespace sdk;

constexpr Extent shape{8, 8, 8};
constexpr Box first_slab{{0, 0, 0}, {1, shape[1], shape[2]}};

/// Judges the code of the misuse; all else in a case is only a step towards it.
void expect_refusal(const std::function<int()>& call, const std::vector<std::string>& accepted, Here here = {})
{
    under("io.error-codes");
    expect_named(error_name(call()), accepted, here);
}

void make_empty(NetcdfFile& file)
{
    file.create(MPI_COMM_WORLD, MPI_INFO_NULL, rank_count());
    file.end_definitions();
}

void deflate_classic(NetcdfFile& file)
{
    file.create(MPI_COMM_WORLD, MPI_INFO_NULL, rank_count());
    expect_refusal([&] { return NC(nc_def_var_deflate, file.id, file.variable, 0, 1, 1); }, {"NC_ENOTNC4"});
    file.close();
}

void extend_independently(NetcdfFile& file)
{
    make_empty(file);
    expect_refusal([&] { return file.put(first_slab, values_of(first_slab, shape).data()); }, {"NC_ECANTEXTEND"});
    file.close();
}

void deflate_independently(NetcdfFile& file)
{
    make_empty(file);
    expect_refusal([&] { return NC(nc_var_par_access, file.id, file.variable, NC_INDEPENDENT); }, {"NC_EINVAL"});
    file.close();
}

void open_missing(NetcdfFile& file)
{
    under("io.error-codes");
    const int code = NC(nc_open_par, file.path.c_str(), NC_NOWRITE, MPI_COMM_WORLD, MPI_INFO_NULL, &file.id);
    // netCDF passes on errno as MPI_File_open left it, and MPI promises nothing about errno: misleading, but allowed.
    if (code > 0 && code != ENOENT)
        warn("ENOENT or NC_ENOENT", "another errno", fmt::format("{}: {}", error_name(code), nc_strerror(code)));
    else
        expect_named(error_name(code), {"ENOENT", "NC_ENOENT"});
}

void open_missing_alone(NetcdfFile& file)
{
    expect_refusal([&] { return NC(nc_open, file.path.c_str(), NC_NOWRITE, &file.id); }, {"ENOENT"});
}

void write_read_only(NetcdfFile& file)
{
    const std::vector<int> written = values_of(first_slab, shape);
    make_empty(file);
    file.must(file.put(rank() == 0 ? first_slab : Box{}, written.data()));
    file.close();
    rendezvous();
    file.open(MPI_COMM_WORLD, MPI_INFO_NULL);

    // netCDF-4 may leave the refusal to HDF5, for whose errors it has one code.
    std::vector<std::string> accepted{"NC_EPERM"};
    if (file.storage.format == Format::netcdf4)
        accepted.emplace_back("NC_EHDFERR");
    std::vector<int> values(written.size());
    expect_refusal([&] { return file.put(first_slab, values.data()); }, accepted);
    file.must(file.get(first_slab, values.data()));
    under("io.error-codes", "nc_put_vara_int");
    EXPECT(values == written, "no change to a read-only file", "other values");
    under("io.round-trip");
    file.close();
}

void annotate_read_only(NetcdfFile& file)
{
    make_empty(file);
    file.close();
    rendezvous();
    file.open(MPI_COMM_WORLD, MPI_INFO_NULL);
    const int value = -1;
    expect_refusal([&] { return NC(nc_put_att_int, file.id, NC_GLOBAL, attribute_name, NC_INT, 1, &value); },
                   {"NC_EPERM"});
    file.close();
}

void add(const std::string& name, Storage storage, void (*misuse)(NetcdfFile&))
{
    storage.shape = shape;
    add_case("errors/" + name, {rule("io.error-codes"), workload(), ranks({2}), parameter("directory", "")}, [=] {
        under("io.round-trip");
        const Workspace workspace(elements(shape) * sizeof(int));
        NetcdfFile file(storage, workspace);
        misuse(file);
        workspace.remove();
    });
}

const AtLoad cases([] {
    add("deflate_cdf1", {Format::cdf1}, deflate_classic);
    add("deflate_cdf2", {Format::cdf2}, deflate_classic);
    add("deflate_cdf5", {Format::cdf5}, deflate_classic);
    add("extend_independently", {.collective = false, .unlimited = true}, extend_independently);
    add("deflate_independently", {.compressed = true}, deflate_independently);
    add("missing_file", {usual_netcdf_format()}, open_missing);
    add("missing_file_serial", {usual_netcdf_format()}, open_missing_alone);
    add("read_only_data_cdf1", {Format::cdf1}, write_read_only);
    add("read_only_data_netcdf4", {Format::netcdf4}, write_read_only);
    add("read_only_attribute_cdf1", {Format::cdf1}, annotate_read_only);
    add("read_only_attribute_netcdf4", {Format::netcdf4}, annotate_read_only);
});

} // namespace
} // namespace mpitcheck::io
