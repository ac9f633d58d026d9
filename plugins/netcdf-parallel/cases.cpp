#include "plugins/netcdf-parallel/io_counter.hpp"
#include "plugins/netcdf-parallel/round_trip.hpp"

#include <io-libraries.hpp>
#include <mpitcheck/decorators.hpp>
#include <mpitcheck/stamp.hpp>

#include <algorithm>

MPITCHECK_PLUGIN("netcdf-parallel");

namespace mpitcheck::io {
namespace {

using namespace sdk;

void add(const std::string& path, const Scenario& scenario, const std::vector<int>& rank_counts = {2})
{
    constexpr std::int64_t longest = 1 << 20;
    // Where bytes are counted, the payload must dwarf the metadata that is written with it.
    const std::int64_t edge = scenario.count_bytes ? 128 : 8;
    std::vector traits{rule(scenario.count_bytes ? "io.round-trip io.mpi-io-bytes" : "io.round-trip"),
                       workload(),
                       ranks(rank_counts),
                       parameter("slabs", 8, 1, longest),
                       parameter("rows", edge, 1, longest),
                       parameter("columns", edge, 1, longest),
                       parameter("directory", ""),
                       parameter("trace", 0, 0, 1)};
    if (scenario.count_bytes)
        traits.push_back(preload(counter_library));
    // The corruption that interleaving has brought out is rare, and would not come again to be confirmed.
    if (scenario.layout == Layout::blocks)
        traits.push_back(race());
    std::string name = path;
    std::ranges::replace(name, '/', '.');
    add_case(path, traits, [name, scenario] { round_trip(name, scenario); });
}

void add_format(const std::string& name, Format format)
{
    const Storage collective{format};
    const Storage independent{format, false};
    add(name + "/independent", {independent});
    add(name + "/collective", {collective});
    add(name + "/unlimited", {{.format = format, .unlimited = true}});
    if (format >= Format::netcdf4)
        add(name + "/compressed", {{.format = format, .compressed = true}});
    add(name + "/blocks", {collective, Layout::blocks}, {3});
    add(name + "/blocks_independent", {independent, Layout::blocks}, {3});
    add(name + "/idle_rank", {collective, Layout::idle_rank});
    add(name + "/subcommunicator", {.storage = collective, .subcommunicator = true}, {3});
    add(name + "/serial_reopen", {.storage = collective, .serial_reopen = true});
    add(name + "/mpi_io_bytes", {.storage = collective, .count_bytes = true});
}

const AtLoad cases([] {
#ifdef MPITCHECK_NO_NETCDF
    const Format usual = Format::netcdf4;
#else
    const Format usual = usual_netcdf_format();
#endif
    add("basic", {{usual, false}}, {1, 2, 3, 4});
    add_format("cdf1", Format::cdf1);
    add_format("cdf2", Format::cdf2);
    add_format("cdf5", Format::cdf5);
    add_format("netcdf4", Format::netcdf4);
    add_format("netcdf4_classic", Format::netcdf4_classic);
    add_format("hdf5", Format::hdf5);
});

} // namespace
} // namespace mpitcheck::io
