#include "harness/traffic/log.hpp"
#include "harness/traffic/profiler_settings.hpp"
#include "plugins/mpiuse-replay/counters.hpp"
#include "plugins/mpiuse-replay/replay.hpp"

#include <mpitcheck/decorators.hpp>
#include <mpitcheck/stamp.hpp>

#include <climits>

MPITCHECK_PLUGIN("mpiuse-replay");

namespace mpitcheck::mpiuse {
namespace {

using namespace sdk;

struct Defaults {
    int single_thread = 0;
    const char* pace = "0";
};

void add(const std::string& path, std::vector<Trait> traits, const std::function<void()>& body, Defaults defaults = {})
{
    // A payload that was wrong once was wrong, whatever a second run shows.
    for (const Trait& common : {
             ranks({2}),
             race(),
             parameter("log", ""),
             parameter("sample", "blast-4ranks"),
             parameter("step", -1, -1, INT_MAX),
             parameter("single_thread", defaults.single_thread, 0, 1),
             parameter("pace", defaults.pace),
             parameter("ticks_per_second", 0, 0, INT64_MAX),
             parameter("synchronous_bytes", 4096, 0, INT_MAX),
             parameter("tag_limit", INT_MAX, 0, INT_MAX),
             parameter("memory_limit", default_memory_mib, 1, INT_MAX),
             parameter("patience", 10, 1, INT_MAX),
             parameter("trace", 0, 0, 1),
         })
        traits.push_back(common);
    add_case(path, traits, body);
}

const AtLoad cases([] {
    const std::vector delivery{rule("replay.delivery"), workload()};
    add("replay/log", delivery, [] { replay("log"); });
    add("replay/one_thread", delivery, [] { replay("one_thread"); }, {.single_thread = 1});
    add("replay/paced", delivery, [] { replay("paced"); }, {.pace = "0.1"});

    add("counters/pmpi",
        {rule("replay.pmpi-counts"), workload(), preload(profiler::library_name),
         setting(profiler::directory_variable, profiler::no_directory), setting(profiler::source_variable, "pmpi")},
        hold_against_pmpi);
    add("counters/spc", {rule("replay.spc-counts"), setting("OMPI_MCA_mpi_spc_attach", "all")}, hold_against_spc);
    // Mode 2 keeps the messages inside collectives, such as MPI_Comm_dup, out of the point-to-point counts.
    const Trait monitored = setting("OMPI_MCA_pml_monitoring_enable", "2");
    add("counters/monitoring", {rule("replay.monitoring-counts"), monitored, alone()}, hold_against_monitoring);
    add("counters/monitoring_files",
        {rule("replay.monitoring-counts"), bare(), monitored, setting("OMPI_MCA_pml_monitoring_enable_output", "3")},
        hold_against_monitoring_files);
});

} // namespace
} // namespace mpitcheck::mpiuse
