#include "plugins/netcdf-parallel/measured_trip.hpp"

#include "harness/caselib/timeline/timeline.hpp"
#include "plugins/netcdf-parallel/io_counter.hpp"

#include <mpitcheck/check.hpp>
#include <mpitcheck/ranks.hpp>

#include <algorithm>

#include <dlfcn.h>

namespace mpitcheck::io {
namespace {

using namespace sdk;

std::uint64_t bytes_written()
{
    const auto read = reinterpret_cast<CounterFunction*>(dlsym(RTLD_DEFAULT, counter_function));
    if (!read)
        cannot_judge("the MPI-IO counter is not preloaded");
    return read();
}

/// Only the sum tells, since a library may have one rank write for the others.
void check_bytes(std::uint64_t own, std::uint64_t payload)
{
    std::uint64_t all = 0;
    for (const std::string& other : gather_all(std::to_string(own)))
        all += std::stoull(other);
    record("mpi_io_bytes", all);
    under("io.mpi-io-bytes", "");
    EXPECT(all >= payload, "MPI-IO writes that cover the payload", "fewer bytes",
           fmt::format("{} bytes for a payload of {}", all, payload));
}

/// Runs `work` on the ranks that take part, starting together. Returns the seconds of the slowest.
double phase(Timeline& timeline, const std::string& name, bool taking_part, const std::function<void()>& work)
{
    rendezvous();
    double seconds = 0;
    if (taking_part) {
        const auto start = Clock::now();
        work();
        const auto end = Clock::now();
        timeline.phase(name, start, end);
        seconds = std::chrono::duration<double>(end - start).count();
        record(name + "_seconds", seconds);
    }
    for (const std::string& other : gather_all(fmt::format("{}", seconds)))
        seconds = std::max(seconds, std::stod(other));
    return seconds;
}

} // namespace

void measure_round_trip(const std::string& name, const Scenario& scenario)
{
    require_library_for(scenario.format);
    const std::uint64_t payload = elements(chosen_shape()) * sizeof(int);
    const Workspace workspace(payload);
    RoundTrip trip(scenario, workspace);
    Timeline timeline(output_stem(name), integer_param("trace") != 0);
    record("payload_bytes", payload);

    phase(timeline, "define", trip.writes(), [&] { trip.create(); });
    // Fill values and most metadata have been written by now, and must not stand in for the payload.
    const std::uint64_t before = scenario.count_bytes ? bytes_written() : 0;
    double seconds = phase(timeline, "write", trip.writes(), [&] { trip.write(); });
    seconds += phase(timeline, "close", trip.writes(), [&] { trip.close(); });
    record("write_bytes_per_second", static_cast<double>(payload) / seconds);
    if (scenario.count_bytes)
        check_bytes(bytes_written() - before, payload);

    phase(timeline, "open", trip.reads(), [&] { trip.open(); });
    trip.check_metadata();
    seconds = phase(timeline, "read", trip.reads(), [&] { trip.read(); });
    record("read_bytes_per_second", static_cast<double>(payload) / seconds);
    const std::size_t checked = trip.check_values();
    if (trip.reads())
        record("values_checked", checked);
    timeline.finish();
    workspace.remove();
}

} // namespace mpitcheck::io
