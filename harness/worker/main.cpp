#include "harness/cli/options.hpp"
#include "harness/model/environment.hpp"
#include "harness/model/error.hpp"
#include "harness/model/json.hpp"
#include "harness/model/layout.hpp"
#include "harness/sdk/context.hpp"
#include "harness/sdk/journal.hpp"
#include "harness/worker/runner.hpp"
#include "harness/worker/standalone.hpp"

#include <unistd.h>

namespace mpitcheck {
namespace {

struct Request {
    StandaloneRequest standalone;
    std::string describe, launch, after_death; ///< the modes that users do not call
    bool identify = false;
};

int describe(const Request& request)
{
    std::vector<std::string> files = sdk::surroundings().target.plugin_files();
    files.insert(files.end(), request.standalone.plugins.begin(), request.standalone.plugins.end());
    LoadedPlugins plugins = load_plugins(files);
    const Description description{request.identify ? identify_running_library() : Library{}, std::move(plugins.cases),
                                  std::move(plugins.refused)};
    replace_file(request.describe, to_json(description));
    // What the plugins' destructors do is for the launches to find.
    sdk::journal::leave_process(exit_ok);
}

int run_launch(const fs::path& directory)
{
    // Launchers pass the launch's own TMPDIR on to hosts that do not have it.
    if (const char* temporary = std::getenv("TMPDIR"); temporary && access(temporary, F_OK) != 0)
        unsetenv("TMPDIR");
    const LaunchedAs launched = launched_as().value_or(LaunchedAs{});
    sdk::journal::open(directory, launched.rank, launched.size.value_or(0));
    Launch& launch = sdk::surroundings().launch;
    launch = from_json<Launch>(read_file(directory / stored::launch), stored::launch);
    if (launched.size.value_or(launch.np) != launch.np)
        return exit_unjudged;
    std::set<std::string> needed;
    for (const Entry& entry : launch.entries)
        needed.insert(entry.job.id);
    const LoadedPlugins plugins = load_plugins(launch.plugins, needed);
    for (const auto& [file, cause] : plugins.refused)
        sdk::journal::give_up(fmt::format("{}: {}", file, cause).c_str());
    for (const Entry& entry : launch.entries)
        if (!plugins.units.contains(entry.job.id))
            sdk::journal::give_up(fmt::format("its plugin no longer has the case {}", entry.job.id).c_str());
    const std::string obstacle = open_lifecycle(launch.lifecycle);
    check_world();
    run_entries(plugins, obstacle);
    close_lifecycle();
    return end_process(exit_ok);
}

int work(const Request& request)
{
    sdk::Surroundings& around = sdk::surroundings();
    around.target = load_target(own_executable().parent_path());
    if (!request.after_death.empty())
        return report_after_death(request.after_death);
    require_preloads();
    if (!request.describe.empty())
        return describe(request);
    for (const auto& [name, value] : around.target.env)
        setenv(name.c_str(), value.c_str(), 0);
    around.catalogue = Catalogue::load(installation_of_worker().suites());
    around.standard = claimed_standard();
    return request.launch.empty() ? run_standalone(request.standalone) : run_launch(request.launch);
}

Action declare(Options& options)
{
    const auto request = std::make_shared<Request>();
    StandaloneRequest& own = request->standalone;
    options.texts("--suite", "NAME|FILE", own.suites, "A suite to run (default: standard)");
    options.texts("--case", "GLOB", own.cases, "Cases to run: of the suites, or without --suite of all");
    options.texts("--param", "K=V", own.params, "Set a parameter of the cases");
    options.texts("--plugin", "FILE", own.plugins, "Load a plugin of your own");
    options.text("--out", "DIR", own.out, "Where records and results go; all ranks must see it");
    options.number("--timeout", "SECONDS", 0.001, 1e6, own.timeout, "Time for each case, in place of its own");
    options.text("--baseline", "FILE", own.baseline, "Known findings (default: the shipped ones for the library)");
    options.flag("--no-baseline", own.no_baseline, "Treat every finding as new");
    options.flag("--strict", own.strict, "Also fail on new warnings, and on known findings that are fixed");
    options.exclusive("--baseline", "--no-baseline");
    options.text("--describe", "FILE", request->describe, "");
    options.flag("--identify", request->identify, "");
    options.text("--launch", "DIR", request->launch, "");
    options.text("--after-death", "DIR", request->after_death, "");
    for (const char* name : {"--describe", "--identify", "--launch", "--after-death"})
        options.hide(name);
    return [request] { return work(*request); };
}

} // namespace
} // namespace mpitcheck

int main(int argc, char** argv)
{
    return mpitcheck::run_program("mpitcheck-worker", "Runs a suite under your own mpirun, without the driver.",
                                  mpitcheck::declare, argc, argv);
}
