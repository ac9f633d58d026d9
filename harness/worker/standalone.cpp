#include "harness/worker/standalone.hpp"

#include "harness/judge/stored_run.hpp"
#include "harness/judge/verdict.hpp"
#include "harness/model/environment.hpp"
#include "harness/model/json.hpp"
#include "harness/model/layout.hpp"
#include "harness/options/options.hpp"
#include "harness/plan/driverless.hpp"
#include "harness/plan/target_plan.hpp"
#include "harness/report/report.hpp"
#include "harness/sdk/crash_handler.hpp"
#include "harness/sdk/file_barrier.hpp"
#include "harness/sdk/journal.hpp"
#include "harness/worker/runner.hpp"

#include <climits>

#include <malloc.h>
#include <unistd.h>

namespace mpitcheck {
namespace {

Results judge_and_store(const fs::path& out, Catalogue& catalogue)
{
    Results results = judge_stored({out}, catalogue);
    store_results(out, results, catalogue);
    return results;
}

/// Closing MPI may end the job without a chance to say more, so the summary comes first, and what is stored by then
/// says that the run did not finish.
void report_before_closing(const fs::path& out, const TextStyle& style)
{
    Catalogue& catalogue = sdk::worker_config().catalogue;
    Results results = judge_and_store(out, catalogue);
    results.incomplete.clear();
    print(text_report(results, catalogue, style) +
          "closing MPI; the results are final only if the next line says that it closed\n");
}

int report_closing(const fs::path& out, Catalogue& catalogue, const TextStyle& style)
{
    Results results = judge_and_store(out, catalogue);
    const int code = exit_code(results);
    const bool finished = fs::exists(out / stored::launches / stored::complete);
    Run& run = results.runs.front();
    std::erase_if(run.cases, [](const CaseResult& result) { return !is_lifecycle_case(result.id); });
    print((finished ? "MPI closed\n" : "incomplete: closing MPI did not finish\n") +
          text_of_findings(run, catalogue, style));
    return code;
}

/// The launcher may take another rank's exit for a failure, and end the job in the middle of a report.
void on_rank_zero_while_others_wait(const std::function<void()>& report)
{
    sdk::crash_handler::set_timer(0);
    try {
        if (sdk::journal::slot() == 0)
            report();
    } catch (const std::exception& error) {
        sdk::file_barrier::announce_death();
        sdk::journal::give_up(error.what());
    }
    sdk::file_barrier::end_stage();
}

/// All ranks come to the same complaint. One voices it, and the others must not end the job before it has.
[[noreturn]] void leave_to_rank_zero(int rank, int status)
{
    if (rank == 0)
        throw;
    sleep(2);
    sdk::journal::leave_process(status);
}

struct Planned {
    LoadedPlugins plugins;
    RunPlan plan;
    Launch launch;
};

Planned plan_run(const StandaloneRequest& request, int np)
{
    const sdk::WorkerConfig& config = sdk::worker_config();
    const fs::path suites = installation_of_worker().suites();
    const Selection selection = selection_of(request.selection, suites);
    const Baselines baselines(request.baselines, suites);
    std::vector<std::string> files = config.target.plugin_files();
    Planned planned{
        .plan = {.command = command_of(request.selection), .strict = request.strict, .origin = Origin::now()}};
    planned.plan.options = {.subjects = request.selection.subjects,
                            .inherited = inherited_settings(),
                            .timeout = request.timeout,
                            .strict = request.strict};
    request.baselines.note_in(planned.plan.options);
    planned.plan.options.plugins = plugins_of(selection, request.plugins);
    std::ranges::copy(planned.plan.options.plugins, std::back_inserter(files));
    planned.plugins = load_plugins(files);
    planned.plan.targets = {{{identify_running_library(), planned.plugins.cases, planned.plugins.refused}}};
    TargetPlan& target = planned.plan.targets.front();
    target.description.mpi.name = config.target.name;
    target.description.mpi.variables = variables_of_mpi();
    plan_targets(planned.plan.targets, {config.target}, selection, baselines, config.catalogue);
    list_standard_cases(target, load_suite("standard", suites), config.catalogue);
    planned.launch = plan_driverless(target, np, request.timeout);
    equip_launch(planned.launch, target);
    return planned;
}

/// Rank 0 claims the directory and tells the others. This is the harness's only MPI traffic, ahead of every case.
fs::path share_output_directory(const StandaloneRequest& request, const Planned& planned, int rank,
                                std::optional<OutputDirectory>& claimed)
{
    std::array<char, PATH_MAX> path{};
    std::exception_ptr failure;
    try {
        if (rank == 0) {
            const fs::path& out = claimed.emplace(request.out).path();
            const fs::path directory = out / stored::launch_directory(sdk::worker_config().target.name, 1);
            fs::create_directories(directory);
            replace_file(out / stored::plan, to_json(planned.plan));
            replace_file(directory / stored::launch, to_json(planned.launch));
            out.string().copy(path.data(), path.size() - 1);
        }
    } catch (...) {
        failure = std::current_exception();
    }
    PMPI_Bcast(path.data(), path.size(), MPI_CHAR, 0, MPI_COMM_WORLD);
    if (path[0] != '\0')
        return path.data();
    sdk::crash_handler::expect_exit();
    PMPI_Finalize();
    if (failure)
        std::rethrow_exception(failure);
    sdk::journal::leave_process(exit_ok);
}

} // namespace

int run_standalone(const StandaloneRequest& request)
{
    const LaunchedAs launched = launched_as().value_or(LaunchedAs{0, std::nullopt});
    if (!std::getenv("MALLOC_PERTURB_"))
        mallopt(M_PERTURB, perturbing_byte);
    std::optional<Planned> planned;
    try {
        planned = plan_run(request, launched.size.value_or(0));
    } catch (const UsageError&) {
        leave_to_rank_zero(launched.rank, exit_usage);
    }
    for (const auto& [name, value] : planned->launch.env)
        setenv(name.c_str(), value.c_str(), 1);
    sdk::worker_config().launch = planned->launch;
    sdk::worker_config().standalone = true;
    const std::string obstacle = open_lifecycle(planned->launch.lifecycle);

    int rank = 0;
    int size = 0;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    try {
        if (size != launched.size.value_or(size))
            throw HarnessError(
                fmt::format("the launcher started {} ranks, but MPI_COMM_WORLD has {}: is it the launcher "
                            "of another MPI? This worker's is {}",
                            *launched.size, size, sdk::worker_config().target.launcher));
    } catch (const HarnessError&) {
        sdk::crash_handler::expect_exit();
        leave_to_rank_zero(launched.rank, exit_unjudged);
    }
    settle_rank_count(planned->plan.targets.front(), planned->launch, size);
    sdk::worker_config().launch = planned->launch;

    std::optional<OutputDirectory> claimed;
    const fs::path out = share_output_directory(request, *planned, rank, claimed);
    sdk::journal::open(out / stored::launch_directory(sdk::worker_config().target.name, 1), rank, size);
    std::vector<std::string> hook{own_executable().string(), "--after-death", out.string(), "--color",
                                  request.style.colour ? "always" : "never"};
    if (request.style.verbose)
        hook.emplace_back("--verbose");
    sdk::crash_handler::set_death_hook(hook);
    check_world();
    run_entries(planned->plugins, obstacle);

    on_rank_zero_while_others_wait([&] { report_before_closing(out, request.style); });
    hook.emplace_back("--closing");
    sdk::crash_handler::set_death_hook(hook);
    close_lifecycle();
    sdk::crash_handler::set_death_hook({});
    int code = exit_ok;
    on_rank_zero_while_others_wait([&] {
        replace_file(out / stored::launches / stored::complete, "");
        code = report_closing(out, sdk::worker_config().catalogue, request.style);
    });
    return end_process(code);
}

int report_after_death(const fs::path& out, bool closing, const TextStyle& style)
{
    // Ranks that die together all come here, and the first to exit ends the job.
    if (!fs::create_directory(out / stored::launch_directory(sdk::worker_config().target.name, 1) / "reported")) {
        sleep(30);
        return exit_unjudged;
    }
    Catalogue catalogue = Catalogue::load(installation_of_worker().suites());
    if (closing)
        return report_closing(out, catalogue, style);
    Results results = judge_stored({out}, catalogue);
    // What the user has preloaded is for the ranks, and not for addr2line.
    unsetenv("LD_PRELOAD");
    note_source_lines(results);
    print(text_report(results, catalogue, style));
    store_results(out, results, catalogue);
    return exit_code(results);
}

} // namespace mpitcheck
