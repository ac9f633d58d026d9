#include "harness/model/environment.hpp"
#include "plugins/netcdf-parallel/io_counter.hpp"
#include "plugins/netcdf-parallel/measured_trip.hpp"
#include "plugins/netcdf-parallel/reads.hpp"
#include "plugins/netcdf-parallel/sweeps.hpp"

#include <io-libraries.hpp>
#include <mpitcheck/decorators.hpp>
#include <mpitcheck/stamp.hpp>

#include <algorithm>

MPITCHECK_PLUGIN("netcdf-parallel");

namespace mpitcheck::io {
namespace {

using namespace sdk;

/// What all round trips have. `pattern` is the last part of the case's id, if plain MPI-IO has a case like it.
std::vector<Trait> traits_for(Format format, const std::string& pattern, const Extent& shape)
{
    constexpr std::int64_t longest = 1 << 20;
    std::vector traits{rule("io.round-trip"),
                       workload(),
                       parameter("slabs", static_cast<std::int64_t>(shape[0]), 1, longest),
                       parameter("rows", static_cast<std::int64_t>(shape[1]), 1, longest),
                       parameter("columns", static_cast<std::int64_t>(shape[2]), 1, longest),
                       parameter("directory", ""),
                       parameter("hints", "")};
    if (format != Format::mpiio && !pattern.empty())
        traits.push_back(plain_case("netcdf-parallel/mpiio/" + pattern, "netCDF and HDF5"));
    return traits;
}

void add_measured(const std::string& path, const std::string& pattern, Scenario scenario,
                  const std::vector<int>& rank_counts)
{
    // Where bytes are counted, the payload must dwarf the metadata that is written with it.
    const std::size_t edge = scenario.count_bytes ? 128 : 8;
    std::vector traits = traits_for(scenario.format, pattern, {8, edge, edge});
    traits.insert(traits.end(), {ranks(rank_counts), parameter("trace", 0, 0, 1)});
    if (scenario.count_bytes)
        traits.insert(traits.end(), {rule("io.mpi-io-bytes"), preload(counter_library)});
    // The corruption that interleaving has brought out is rare, and would not come again to be confirmed.
    if (scenario.choices.layout == Layout::blocks)
        traits.push_back(race());
    scenario.choices.tuning = Tuning::site;
    std::string name = path;
    std::ranges::replace(name, '/', '.');
    add_case(path, traits, [name, scenario] { measure_round_trip(name, scenario); });
}

void add_patterns(const std::string& name, Format format)
{
    const auto add = [&](const std::string& pattern, const Scenario& scenario, int rank_count = 2) {
        add_measured(name + '/' + pattern, scenario.compressed ? "" : pattern, scenario, {rank_count});
    };
    add("independent", {format, {.access = Access::independent}});
    add("collective", {format});
    add("unlimited", {format, {.variable = Variable::record}});
    if (format >= Format::netcdf4 && format != Format::mpiio)
        add("compressed", {.format = format, .compressed = true});
    add("blocks", {format, {.layout = Layout::blocks}}, 3);
    add("blocks_independent", {format, {.access = Access::independent, .layout = Layout::blocks}}, 3);
    add("idle_rank", {format, {.idle = Idle::first}});
    add("subcommunicator", {format, {.communicator = Communicator::subset}}, 3);
    add("serial_reopen", {.format = format, .serial_reopen = true});
    add("mpi_io_bytes", {.format = format, .count_bytes = true});
}

void add_sweep(const std::string& path, std::vector<Trait> traits, const std::function<void()>& body)
{
    traits.push_back(quick_steps());
    // Most programs ask for no threads, and OMPIO sieves data only for those.
    traits.push_back(setting(plain_init_setting, "1"));
    // OMPIO allocates 32 MB for each write, which would all be filled. Stale data shows by its values instead.
    traits.push_back(setting("MALLOC_PERTURB_", "0"));
    add_case(path, traits, body);
}

void add_reads()
{
    const Trait directory = parameter("directory", "");
    add_sweep("mpiio/past_the_end", {rule("io.read.past-the-end"), workload(), ranks({1, 2, 3}), directory},
              read_past_the_end);
    // It reads a few bytes on one rank, and a library that waits for the rest of them does so for ever.
    add_sweep("mpiio/past_the_end_nonblocking",
              {rule("io.read.past-the-end"), workload(), ranks({1}), directory, time_limit(5)},
              start_a_read_past_the_end);
    // Here memory stays perturbed: a buffer that is left unfilled could hold the right values from an earlier read.
    add_case("mpiio/overlapping_reads", {rule("io.read.overlapping"), workload(), ranks({2, 3}), directory},
             read_overlapping_ranges);
    add_case("mpiio/overlapping_view", {rule("io.read.overlapping-view"), workload(), ranks({1, 3}), directory},
             read_through_an_overlapping_view);
    add_sweep("mpiio/atomic_reads", {rule("io.read.atomic"), workload(), ranks({2, 3}), directory, race()},
              read_beside_a_writer);
}

void add_sweeps(const std::string& name, Format format)
{
    const auto add = [&](const std::string& pattern, const std::vector<Trait>& own, const std::function<void()>& body) {
        // Rows of under a kilobyte, which no power of two divides.
        std::vector traits = traits_for(format, pattern, {3, 2, 211});
        traits.push_back(race());
        traits.insert(traits.end(), own.begin(), own.end());
        add_sweep(name + '/' + pattern, traits, body);
    };
    const Trait combinations = parameter("combinations", "pairs");
    add("combinations", {ranks({3}), combinations}, [format] { sweep_combinations(format, std::nullopt); });
#ifdef OPEN_MPI
    // OMPIO has no hint for this.
    add("ompio_no_sieving",
        {ranks({3}), combinations, setting("OMPI_MCA_fbtl_posix_read_datasieving", "0"),
         setting("OMPI_MCA_fbtl_posix_write_datasieving", "0")},
        [format] { sweep_combinations(format, Tuning::no_sieving); });
#endif
    constexpr std::int64_t hour = 3'600'000;
    add("repeated", {ranks({4}), parameter("milliseconds", format == Format::mpiio ? 500 : 50, 1, hour)},
        [format] { repeat_combinations(format); });
}

void add_format(const std::string& name, Format format)
{
    add_patterns(name, format);
    add_sweeps(name, format);
}

const AtLoad cases([] {
#ifdef MPITCHECK_NO_NETCDF
    const Format usual = Format::netcdf4;
#else
    const Format usual = usual_netcdf_format();
#endif
    add_measured("basic", "independent", {usual, {.access = Access::independent}}, {1, 2, 3, 4});
    add_format("mpiio", Format::mpiio);
    add_reads();
    add_format("cdf1", Format::cdf1);
    add_format("cdf2", Format::cdf2);
    add_format("cdf5", Format::cdf5);
    add_format("netcdf4", Format::netcdf4);
    add_format("netcdf4_classic", Format::netcdf4_classic);
    add_format("hdf5", Format::hdf5);
});

} // namespace
} // namespace mpitcheck::io
