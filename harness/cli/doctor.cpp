#include "harness/cli/commands.hpp"

#include "harness/cli/enquire.hpp"
#include "harness/judge/known.hpp"
#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"
#include "harness/model/transport.hpp"
#include "harness/model/version.hpp"
#include "harness/report/causes.hpp"
#include "harness/report/pitfalls.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

constexpr const char* launch_case = "inventory/launch";
constexpr const char* features_case = "inventory/features";
constexpr const char* monitoring_case = "inventory/monitoring";
constexpr const char* io_case = "inventory/file";
constexpr const char* netcdf_case = "netcdf-parallel/basic";
constexpr const char* hdf5_case = "netcdf-parallel/hdf5/collective";
constexpr const char* mpir_case = "mpir/attach";
constexpr const char* pmix_case = "mpir/pmix/attach";
constexpr const char* queues_case = "msgq/library";

/// One line, and under a "no" what to do about it.
std::string item(const char* topic, bool present, const std::string& fact, const std::string& remedy)
{
    return fmt::format("  {:<13} {:<4} {}\n", topic, present ? "yes" : "no", printable(fact)) +
           (present ? "" : fmt::format("  {:<18} to do: {}\n", "", printable(remedy)));
}

std::string thread_item(const char* topic, const std::string& level)
{
    return item(topic, level == "MPI_THREAD_MULTIPLE", level,
                "use a build with MPI_THREAD_MULTIPLE; until then the cases that need it skip");
}

std::string transport_item(const Run& run)
{
    const CaseResult& probe = result_of(run, transport_case);
    const std::string name = probe.text("transport").value_or("");
    if (name.empty())
        return item("transport", false, trouble_of(probe),
                    "ask the library, as by its own settings for verbose output");
    return item("transport", true, fmt::format("{}: {}", name, probe.text("evidence").value_or("")), "");
}

std::size_t recorded_count(const CaseResult& result, const char* name)
{
    return static_cast<std::size_t>(parse_integer(result.text(name).value_or("")).value_or(0));
}

std::string monitoring_fact(const CaseResult& monitoring)
{
    const std::size_t count = recorded_count(monitoring, "monitoring");
    if (count == 0)
        return "0 pvars";
    std::string fact = fmt::format("{} with {}, which makes {} in all", counted(count, "pvar"),
                                   monitoring.text("setting").value_or(""), monitoring.text("pvars").value_or(""));
    if (recorded_count(monitoring, "pml_monitoring") == 0)
        fact += "; none for point-to-point traffic, which is read from its output files instead";
    return fact;
}

std::string tool_items(const Library& mpi, const CaseResult& features, const CaseResult& monitoring)
{
    if (features.text("events").value_or("").empty())
        return item("MPI_T", false, trouble_of(features), "run --case 'mpit-vars/*' to find the step that breaks");
    const auto count = [&](const char* name) { return recorded_count(features, name); };
    const bool open_mpi = mpi.family == "openmpi";
    const std::string elsewhere = "nothing: only Open MPI has this, so its cases skip here";
    std::string text = thread_item("MPI_T threads", features.text("thread_level").value_or(""));
    text += item("pvars", count("pvars") > 0,
                 fmt::format("{}, {}", counted(count("pvars"), "pvar"), counted(count("cvars"), "cvar")),
                 mpi.family == "mpich" || mpi.family == "mvapich"
                     ? "configure the library with --enable-mpit-pvars=all"
                     : "look for a build option that enables performance variables");
    text += item("SPC", count("spc") > 0, counted(count("spc"), "counter"),
                 open_mpi ? "configure Open MPI with --enable-spc" : elsewhere);
    text +=
        item("monitoring", recorded_count(monitoring, "monitoring") > 0, monitoring_fact(monitoring),
             open_mpi ? "leave the MCA parameter pml unset or add monitoring to it, and build the monitoring components"
                      : elsewhere + "; `mpitcheck profile` counts traffic on any library");
    return text + item("events", count("events") > 0, counted(count("events"), "event type"),
                       compare_versions(mpi.standard, "4.0") < 0
                           ? "use a library of MPI 4.0 or later; this one claims " + mpi.standard
                           : "use a build that registers event types; offering none conforms");
}

/// By what its case did: a plugin that is built may still lack one of the two libraries, or fail.
std::string io_library_item(const char* library, const Run& run, const char* id)
{
    const CaseResult& result = result_of(run, id);
    if (result.status == Status::pass)
        return item(library, true, "two ranks wrote a file and read each other's part", "");
    return item(library, false, trouble_of(result),
                result.status == Status::skip
                    ? fmt::format("install a parallel {} built for this MPI, and configure mpitcheck again", library)
                    : fmt::format("see what fails with: mpitcheck run --mpi {} --case {}", run.mpi.name, id));
}

std::string io_items(const Run& run)
{
    const CaseResult& io = result_of(run, io_case);
    return item("MPI-IO", io.status == Status::pass,
                io.status == Status::pass ? "two ranks wrote a file and read each other's part" : trouble_of(io),
                "use a build with MPI-IO, and an --out directory that all ranks can write") +
           io_library_item("netCDF", run, netcdf_case) + io_library_item("HDF5", run, hdf5_case);
}

/// An interface with findings is still there. These cases give the reason for a skip as "what is wrong; what to do".
std::string debugger_item(const char* topic, const Run& run, const char* id, const char* fact)
{
    const CaseResult& result = result_of(run, id);
    const std::string rerun = fmt::format("mpitcheck run --mpi {} --case {}", run.mpi.name, id);
    if (result.status == Status::skip) {
        const std::string separator = "; ";
        const std::size_t end = result.reason.find(separator);
        return item(topic, false, result.reason.substr(0, end),
                    end == std::string::npos ? rerun : result.reason.substr(end + separator.size()));
    }
    if (result.status == Status::fail)
        return item(topic, true, "but with findings, which this shows: " + rerun + " --no-baseline", "");
    return item(topic, result.status == Status::pass, result.status == Status::pass ? fact : trouble_of(result),
                "see what fails with: " + rerun);
}

std::string debugger_items(const Run& run)
{
    const char* finds_ranks = "a debugger that attaches to the launcher finds the ranks";
    return debugger_item("MPIR", run, mpir_case, finds_ranks) +
           (run.mpi.family == "openmpi" ? debugger_item("PMIx tools", run, pmix_case, finds_ranks) : "") +
           debugger_item("message queue", run, queues_case, "a debugger can load the queue library and set it up");
}

int examine(RunRequest request)
{
    const fs::path shipped = installation_of_driver().suites();
    const Catalogue catalogue = Catalogue::load(shipped);
    const Baselines baselines(std::exchange(request.baselines, {}), shipped);
    request.np = {2};
    const Results results = enquire(request, {launch_case, transport_case, features_case, monitoring_case, offers_case,
                                              io_case, netcdf_case, hdf5_case, mpir_case, pmix_case, queues_case});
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
            print(transport_item(run) + thread_item("MPI threads", launch.text("thread_level").value_or("")) +
                  tool_items(run.mpi, result_of(run, features_case), result_of(run, monitoring_case)) + io_items(run) +
                  debugger_items(run));
        const Baseline known = for_build(for_abi(baselines.of(run.mpi), target.has_standard_abi()), run.offers);
        if (!run.mpi.family.empty())
            print(pitfalls_text(known, catalogue, request.style.verbose));
    }
    return usable ? exit_ok : exit_unjudged;
}

} // namespace

Action declare_doctor(Options& options)
{
    const auto request = std::make_shared<RunRequest>();
    declare_enquiry_options(options, *request);
    declare_baseline_options(options, request->baselines, "the shipped ones");
    options.flag("--verbose", request->style.verbose, "Also list the wrong answers that the baselines know");
    return [request] { return examine(*request); };
}

} // namespace mpitcheck
