#include "harness/model/environment.hpp"
#include "harness/model/error.hpp"
#include "harness/model/json.hpp"
#include "harness/model/layout.hpp"
#include "harness/options/options.hpp"
#include "harness/sdk/context.hpp"
#include "harness/sdk/journal.hpp"
#include "harness/sdk/trail.hpp"
#include "harness/worker/runner.hpp"
#include "harness/worker/standalone.hpp"

#include <algorithm>

#include <sys/resource.h>
#include <unistd.h>

namespace mpitcheck {
namespace {

struct Request {
    StandaloneRequest standalone;
    std::string describe, launch, after_death; ///< the modes that users do not call
    std::string home;
    bool identify = false, closing = false;
};

int describe(const Request& request)
{
    require_preloads();
    std::vector<std::string> files = sdk::worker_config().target.plugin_files();
    files.insert(files.end(), request.standalone.plugins.begin(), request.standalone.plugins.end());
    LoadedPlugins plugins = load_plugins(files);
    const Description description{request.identify ? identify_running_library() : Library{}, std::move(plugins.cases),
                                  std::move(plugins.refused)};
    replace_file(request.describe, to_json(description));
    // What the plugins' destructors do is for the launches to find.
    sdk::journal::leave_process(exit_ok);
}

void configure_for_cases()
{
    sdk::WorkerConfig& config = sdk::worker_config();
    require_preloads();
    for (const auto& [name, value] : config.target.env)
        setenv(name.c_str(), value.c_str(), 0);
    config.catalogue = Catalogue::load(installation_of_worker().suites());
    config.standard = claimed_standard();
}

/// Throws HarnessError unless they have all its cases.
LoadedPlugins plugins_of(const Launch& launch)
{
    std::set<std::string> needed;
    for (const Entry& entry : launch.entries)
        needed.insert(entry.job.id);
    LoadedPlugins plugins = load_plugins(launch.plugins, needed);
    for (const auto& [file, cause] : plugins.refused)
        throw HarnessError(fmt::format("{}: {}", file, cause));
    for (const std::string& id : needed)
        if (!plugins.units.contains(id))
            throw HarnessError(fmt::format("its plugin no longer has the case {}", id));
    return plugins;
}

int run_launch(const fs::path& directory)
{
    // Launchers pass the launch's own TMPDIR on to hosts that do not have it.
    if (const char* temporary = std::getenv("TMPDIR"); temporary && access(temporary, F_OK) != 0)
        unsetenv("TMPDIR");
    const LaunchedAs launched = launched_as().value_or(LaunchedAs{});
    sdk::journal::open(directory, launched.rank, launched.size.value_or(0));
    try {
        configure_for_cases();
        Launch& launch = sdk::worker_config().launch;
        launch = from_json<Launch>(read_file(directory / stored::launch), stored::launch);
        if (launched.size.value_or(launch.np) != launch.np)
            return exit_unjudged;
        const LoadedPlugins plugins = plugins_of(launch);
        if (const Entry& first = launch.entries.front(); launch.traced || (first.confirming && !first.in_company))
            sdk::full_trace::open();
        const std::string obstacle = open_lifecycle(launch.lifecycle);
        check_world();
        run_entries(plugins, obstacle);
        close_lifecycle();
    } catch (const std::exception& error) {
        sdk::journal::give_up(error.what());
    }
    return end_process(exit_ok);
}

void leave_no_cores()
{
    rlimit limit{};
    if (std::getenv(cores_setting) || getrlimit(RLIMIT_CORE, &limit) != 0)
        return;
    limit.rlim_cur = 0;
    setrlimit(RLIMIT_CORE, &limit);
}

int work(const Request& request)
{
    leave_no_cores();
    Target& target = sdk::worker_config().target;
    target = load_target(home_of_worker(request.home));
    target.runtime_only = target.runtime_only || runs_on_another_library();
    if (!request.after_death.empty())
        return report_after_death(request.after_death, request.closing, request.standalone.style);
    if (!request.describe.empty())
        return describe(request);
    if (!request.launch.empty())
        return run_launch(request.launch);
    configure_for_cases();
    return run_standalone(request.standalone);
}

Action declare(Options& options)
{
    const auto request = std::make_shared<Request>();
    StandaloneRequest& own = request->standalone;
    options.texts("--suite", "NAME|FILE", own.selection.suites, "A suite to run (default: standard)");
    options.texts("--case", "GLOB", own.selection.cases, "Cases to run: of the suites, or without --suite of all");
    options.texts("--rule", "GLOB", own.selection.rules, "Only the cases that check such a rule");
    options.texts("--subject", "GLOB", own.selection.subjects,
                  "Check only the variables, categories and events so named");
    options.texts("--param", "K=V", own.selection.params, "Set a parameter of the cases");
    options.texts("--plugin", "FILE", own.plugins, "Load a plugin of your own");
    options.text("--out", "DIR", own.out, "Where records and results go; all ranks must see it");
    options.number("--timeout", "SECONDS", 0.001, 1e6, own.timeout, "Time for each case, in place of its own");
    options.text("--baseline", "FILE", own.baselines.named,
                 "Known findings (default: the shipped ones for the library)");
    options.texts("--add-baseline", "FILE", own.baselines.added, "More known findings, on top of those");
    options.flag("--no-baseline", own.baselines.none, "Treat every finding as new");
    options.flag("--strict", own.strict, "Also fail on new warnings, and on known findings that are fixed");
    options.flag("--verbose", own.style.verbose, "Also list known findings, warnings and skips");
    // Open MPI's launcher gives every rank a terminal, wherever its own output goes.
    options.colour(own.style.colour, false);
    options.exclusive("--baseline", "--no-baseline");
    options.text("--describe", "FILE", request->describe, "");
    options.flag("--identify", request->identify, "");
    options.text("--launch", "DIR", request->launch, "");
    options.text("--after-death", "DIR", request->after_death, "");
    options.flag("--closing", request->closing, "");
    options.text("--home", "DIR", request->home, "");
    for (const char* name : {"--describe", "--identify", "--launch", "--home", "--after-death", "--closing"})
        options.hide(name);
    return [request] { return work(*request); };
}

} // namespace
} // namespace mpitcheck

int main(int argc, char** argv)
{
    return mpitcheck::run_program({"mpitcheck-worker", "Runs a suite under your own mpirun, without the driver.",
                                   mpitcheck::declare, "mpirun -n 4 mpitcheck-worker-openmpi --suite standard"},
                                  argc, argv);
}
