#include "harness/cli/commands.hpp"

#include "harness/cli/enquire.hpp"
#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/text.hpp"
#include "harness/model/version.hpp"
#include "harness/report/causes.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

constexpr const char* launch_case = "inventory/launch";
constexpr const char* features_case = "inventory/features";
constexpr const char* io_case = "inventory/file";

/// One line, and under a "no" what to do about it.
std::string item(const char* topic, bool present, const std::string& fact, const std::string& remedy)
{
    return fmt::format("  {:<13} {:<4} {}\n", topic, present ? "yes" : "no", printable(fact)) +
           (present ? "" : fmt::format("  {:<18} to do: {}\n", "", printable(remedy)));
}

/// The probes record text only. Empty if the case did not come to it.
std::string recorded(const CaseResult& result, const char* name)
{
    const auto value = std::ranges::find(result.values, name, &Value::name);
    const auto* text = value == result.values.end() ? nullptr : std::get_if<std::string>(&value->value);
    return text ? *text : "";
}

std::string thread_item(const char* topic, const std::string& level)
{
    return item(topic, level == "MPI_THREAD_MULTIPLE", level,
                "use a build with MPI_THREAD_MULTIPLE; until then the cases that need it skip");
}

std::string tool_items(const Library& mpi, const CaseResult& features)
{
    if (recorded(features, "events").empty())
        return item("MPI_T", false, trouble_of(features), "run --case 'mpit-vars/*' to find the step that breaks");
    const auto count = [&](const char* name) {
        return static_cast<std::size_t>(parse_integer(recorded(features, name)).value_or(0));
    };
    const bool open_mpi = mpi.family == "openmpi";
    const std::string elsewhere = "nothing: only Open MPI has this, so its cases skip here";
    std::string text = thread_item("MPI_T threads", recorded(features, "thread_level"));
    text += item("pvars", count("pvars") > 0,
                 fmt::format("{}, {}", counted(count("pvars"), "pvar"), counted(count("cvars"), "cvar")),
                 mpi.family == "mpich" || mpi.family == "mvapich"
                     ? "configure the library with --enable-mpit-pvars=all"
                     : "look for a build option that enables performance variables");
    text += item("SPC", count("spc") > 0, counted(count("spc"), "counter"),
                 open_mpi ? "configure Open MPI with --enable-spc" : elsewhere);
    text +=
        item("monitoring", count("monitoring") > 0,
             counted(count("monitoring"), "pvar") +
                 (count("monitoring") > 0 && count("pml_monitoring") == 0
                      ? ", none for point-to-point traffic, which is read from its output files instead"
                      : ""),
             open_mpi ? "leave the MCA parameter pml unset or add monitoring to it, and build the monitoring components"
                      : elsewhere + "; `mpitcheck profile` counts traffic on any library");
    return text + item("events", count("events") > 0, counted(count("events"), "event type"),
                       compare_versions(mpi.standard, "4.0") < 0
                           ? "use a library of MPI 4.0 or later; this one claims " + mpi.standard
                           : "use a build that registers event types; offering none conforms");
}

std::string io_items(const Target& target, const CaseResult& io)
{
    const std::string plugin = "netcdf-parallel";
    const bool built = std::ranges::count(target.plugins, plugin) > 0;
    const auto absent = target.absent.find(plugin);
    return item("MPI-IO", io.status == Status::pass,
                io.status == Status::pass ? "two ranks wrote a file and read each other's part" : trouble_of(io),
                "use a build with MPI-IO, and an --out directory that all ranks can write") +
           item("netCDF", built,
                built                           ? "the plugin " + plugin + " is built"
                : absent == target.absent.end() ? "the plugin " + plugin + " is not built"
                                                : absent->second,
                "install a parallel netCDF built for this MPI, and configure mpitcheck again");
}

int examine(const RunRequest& request)
{
    const Results results = enquire(request, {launch_case, features_case, io_case});
    const std::vector<Target> targets = targets_of(request);
    bool usable = results.incomplete.empty();
    for (const Run& run : results.runs) {
        const Target& target = *std::ranges::find(targets, run.mpi.name, &Target::name);
        const CaseResult& launch = result_of(run, launch_case);
        const bool launches = launch.status == Status::pass;
        usable = usable && launches;
        print(title_of(run.mpi) + (run.mpi.standard.empty() ? "" : ", MPI " + printable(run.mpi.standard)) + '\n');
        print(item("launcher", launches,
                   launches ? run.mpi.launcher + " starts one world of two ranks" : trouble_of(launch),
                   "name this library's own launcher with --launcher" +
                       (target.launcher.empty() ? "" : ", such as " + target.launcher) +
                       "; --out DIR keeps the launcher's output"));
        if (launches)
            print(thread_item("MPI threads", recorded(launch, "thread_level")) +
                  tool_items(run.mpi, result_of(run, features_case)) + io_items(target, result_of(run, io_case)));
    }
    return usable ? exit_ok : exit_unjudged;
}

} // namespace

Action declare_doctor(Options& options)
{
    const auto request = std::make_shared<RunRequest>();
    declare_enquiry_options(options, *request);
    return [request] { return examine(*request); };
}

} // namespace mpitcheck
