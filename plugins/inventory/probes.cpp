// The cases behind `mpitcheck doctor`. They record what they find as text.
#include <mpitcheck/decorators.hpp>
#include <mpitcheck/inventory.hpp>

#include <algorithm>
#include <cstdlib>

using namespace mpitcheck::sdk;

namespace {

const char* level_name(int level)
{
    return level == MPI_THREAD_MULTIPLE     ? "MPI_THREAD_MULTIPLE"
           : level == MPI_THREAD_SERIALIZED ? "MPI_THREAD_SERIALIZED"
           : level == MPI_THREAD_FUNNELED   ? "MPI_THREAD_FUNNELED"
           : level == MPI_THREAD_SINGLE     ? "MPI_THREAD_SINGLE"
                                            : "no known level";
}

CASE("launch", auxiliary(), race(), workload(), ranks({2}, 2, 2), time_limit(20))
{
    int level = -1;
    MPI_Query_thread(&level);
    record("thread_level", level_name(level));
    int ranks = 1;
    EXPECT_CLASS(MPI_Allreduce(MPI_IN_PLACE, &ranks, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD), MPI_SUCCESS);
    expect_equal(ranks, 2, "ranks that answer:");
}

// Open MPI registers the pvars of its monitoring only when that is switched on.
constexpr const char* monitoring_switch = "OMPI_MCA_pml_monitoring_enable";

std::string count_having(const std::vector<Pvar>& all, std::string_view part)
{
    return std::to_string(
        std::ranges::count_if(all, [&](const Pvar& pvar) { return pvar.name.find(part) != std::string::npos; }));
}

CASE("features", auxiliary(), race(), ranks({1}, 1, 1))
{
    const std::vector<Pvar> all = pvars();
    record("thread_level", level_name(tool_thread_level()));
    record("cvars", std::to_string(cvars().size()));
    record("pvars", std::to_string(all.size()));
    record("spc", count_having(all, "runtime_spc_"));
    record("events", std::to_string(claims("4.0") ? entities(event_area()).size() : 0));
}

CASE("monitoring", auxiliary(), race(), ranks({1}, 1, 1), setting(monitoring_switch, "2"))
{
    const std::vector<Pvar> all = pvars();
    const char* mode = std::getenv(monitoring_switch);
    record("setting", fmt::format("{}={}", monitoring_switch, mode ? mode : ""));
    record("pvars", std::to_string(all.size()));
    record("monitoring", count_having(all, "_monitoring_"));
    record("pml_monitoring", count_having(all, "pml_monitoring_messages"));
}

CASE("file", auxiliary(), race(), workload(), ranks({2}, 2, 2), time_limit(20))
{
#ifndef MPITCHECK_HAS_MPI_IO
    skip("the library was built without MPI-IO");
#else
    const auto require = [](int code) {
        if (!expect_class(code, {MPI_SUCCESS}))
            abandon();
    };
    const std::string path = launch_directory() + "/probe.dat";
    int rank = 0;
    int read = -1;
    MPI_File file{};
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const auto place_of = [](int owner) { return static_cast<MPI_Offset>(sizeof owner) * owner; };
    require(MPI_File_open(MPI_COMM_WORLD, path.c_str(), MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file));
    require(MPI_File_write_at_all(file, place_of(rank), &rank, 1, MPI_INT, MPI_STATUS_IGNORE));
    require(MPI_File_close(&file));
    MPI_Barrier(MPI_COMM_WORLD);
    require(MPI_File_open(MPI_COMM_WORLD, path.c_str(), MPI_MODE_RDONLY, MPI_INFO_NULL, &file));
    require(MPI_File_read_at_all(file, place_of(1 - rank), &read, 1, MPI_INT, MPI_STATUS_IGNORE));
    require(MPI_File_close(&file));
    expect_equal(read, 1 - rank, "the other rank's number");
#endif
}

} // namespace
