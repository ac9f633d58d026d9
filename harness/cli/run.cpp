#include "harness/cli/run.hpp"

#include "harness/cli/commands.hpp"
#include "harness/cli/good_run.hpp"
#include "harness/cli/rerun.hpp"
#include "harness/judge/stored_run.hpp"
#include "harness/judge/verdict.hpp"
#include "harness/launch/abi.hpp"
#include "harness/launch/describe.hpp"
#include "harness/launch/process.hpp"
#include "harness/model/environment.hpp"
#include "harness/model/format.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"
#include "harness/model/vendors.hpp"
#include "harness/plan/target_plan.hpp"
#include "harness/report/report.hpp"
#include "harness/schedule/trials.hpp"

#include <algorithm>

#include <unistd.h>

namespace mpitcheck {
namespace {

constexpr int max_ranks = 1'000'000;

void parse_shard(const std::string& text, RunPlan& plan)
{
    const std::vector<std::string> parts = split(text, '/');
    const std::int64_t index = parts.size() == 2 ? parse_integer(parts[0]).value_or(0) : 0;
    const std::int64_t count = parts.size() == 2 ? parse_integer(parts[1]).value_or(0) : 0;
    if (index < 1 || index > count || count > max_shards)
        throw UsageError(fmt::format("--shard {}: expected I/N with 1 <= I <= N <= {}", text, max_shards));
    plan.shard = static_cast<int>(index);
    plan.shards = static_cast<int>(count);
}

void take_shard(RunPlan& plan)
{
    std::string everything;
    for (TargetPlan& target : plan.targets) {
        everything += target.description.mpi.name + target.description.mpi.version;
        for (const Job& job : target.jobs)
            everything += fmt::format(" {} {}", job.id, job.np);
        narrow_plan(target, shard_of(target.jobs, plan.shard, plan.shards));
    }
    plan.selection = fmt::format("{:016x}", std::hash<std::string>{}(everything));
}

std::vector<Library> libraries_of(const RunPlan& plan)
{
    std::vector<Library> libraries;
    libraries.reserve(plan.targets.size());
    for (const TargetPlan& target : plan.targets)
        libraries.push_back(target.description.mpi);
    return libraries;
}

/// After `module load`, the shell may lead to another MPI than the targets', or may have put one under them.
void note_other_libraries(RunPlan& plan, const std::vector<Target>& targets, const LaunchOptions& launching)
{
    const fs::path typed = launcher_on_path();
    const bool is_a_target = std::ranges::any_of(targets, [&](const Target& target) {
        std::error_code missing;
        return fs::equivalent(typed.parent_path(), fs::path(target.launcher).parent_path(), missing);
    });
    for (std::size_t i = 0; i < targets.size(); ++i) {
        const Library& library = plan.targets[i].description.mpi;
        if (!targets[i].abi_library.empty() || library.path.empty())
            continue;
        if (const char* path = std::getenv("LD_LIBRARY_PATH"); path && !library.built_for.empty())
            plan.options.inherited["LD_LIBRARY_PATH"] = path;
        if (!typed.empty() && !is_a_target && needs_own_launcher(launching) && launching.prefix.empty())
            plan.targets[i].remarks.push_back(
                fmt::format("{} was tested with {}, though PATH has {} first; --prefix {} tests that one", library.path,
                            targets[i].launcher, typed.string(), typed.parent_path().parent_path().string()));
    }
}

/// How many the networks of all its libraries serve at once. No more ranks than that are no more launches.
int most_launches(const RunPlan& plan)
{
    int most = max_ranks;
    for (const Library& library : libraries_of(plan))
        if (const int own = vendor_of(library.family).most_jobs; own > 0)
            most = std::min(most, own);
    return most;
}

std::vector<std::string> cases_of_smoke(const fs::path& suites)
{
    std::vector<std::string> patterns;
    const Suite smoke = load_suite("smoke", suites);
    for (const SuiteRun& run : smoke.runs)
        patterns.insert(patterns.end(), run.cases.begin(), run.cases.end());
    return patterns;
}

} // namespace

void refuse_to_be_a_rank(const std::vector<Target>& targets)
{
    if (const std::optional<LaunchedAs> launched = launched_as())
        throw UsageError(fmt::format("the driver starts the launcher itself, so run it without one. Under a launcher, "
                                     "run the worker instead: mpirun -n {} mpitcheck-worker-{} --suite standard",
                                     launched->size.value_or(4),
                                     targets.size() == 1 ? targets.front().name : "TARGET"));
}

std::vector<Target> targets_of(const RunRequest& request)
{
    std::vector<Target> targets = find_targets(installation_of_driver().targets, request.mpis);
    if (!request.launching.prefix.empty())
        return targets_on_prefix(std::move(targets), !request.mpis.empty(), request.launching.prefix);
    if (request.launching.abi_library.empty())
        return targets;
    return targets_on_abi_library(std::move(targets), !request.mpis.empty(), request.launching.abi_library);
}

PreparedRun prepare_run(RunRequest request)
{
    const Installation installation = installation_of_driver();
    Catalogue catalogue = Catalogue::load(installation.suites());
    const auto failures =
        request.rerun_failed.empty() ? std::map<std::string, Suite>{} : adopt_failures(request, catalogue);
    check_launch_options(request.launching);
    const std::vector<Target> targets = targets_of(request);
    refuse_to_be_a_rank(targets);
    Results good = read_good_run(request, targets, catalogue);
    Selection selection = selection_of(request, installation.suites());
    request.plugins = plugins_of(selection, request.plugins);
    selection.repeat = request.repeat.value_or(1);
    const Baselines baselines(request.baselines, installation.suites());
    RunPlan plan{.options = options_of(request),
                 .strict = request.strict,
                 .fail_fast = request.fail_fast,
                 .origin = Origin::now()};
    if (failures.empty())
        plan.command = command_of(request);
    if (!request.shard.empty())
        parse_shard(request.shard, plan);

    for (const Target& target : targets)
        check_abi_library(target, request.launching, selection.env);

    catch_stop_signals();
    plan.targets = describe_targets(targets, {request.plugins, selection.env, request.launching.preload});
    for (const TargetPlan& target : plan.targets)
        catalogue.learn(own_rules_of(target.description.cases));
    if (failures.empty())
        plan_targets(plan.targets, targets, selection, baselines, catalogue);
    else
        baselines.require_use(libraries_of(plan));
    const Suite standard = load_suite("standard", installation.suites());
    for (std::size_t i = 0; i < targets.size(); ++i) {
        if (!failures.empty()) {
            std::vector<TargetPlan> one{plan.targets[i]};
            selection.suites = {failures.at(targets[i].name)};
            plan_targets(one, {targets[i]}, selection, baselines.only_for(one.front().description.mpi), catalogue);
            plan.targets[i] = one.front();
        }
        plan.targets[i].description.mpi.wrapper = request.launching.wrapper;
        list_standard_cases(plan.targets[i], standard, catalogue);
    }
    note_other_libraries(plan, targets, request.launching);
    require_same_libraries(request, plan, catalogue);
    if (plan.shards > 0)
        take_shard(plan);

    OutputDirectory out(request.out);
    for (std::size_t i = 0; i < targets.size(); ++i)
        plan.targets[i].description.mpi.launcher =
            working_launcher(targets[i], plan.targets[i], request.launching, selection.env, out.path());
    const int most = most_launches(plan);
    const int cores = request.jobs.value_or(std::min(most, cores_for(plan.targets.front().description.mpi.launcher)));
    // A launch sleeps through much of its start. But other hosts are not ours to crowd, and a wrapper makes ranks slow.
    const LaunchOptions& launching = request.launching;
    const bool shares_cores =
        !request.jobs && needs_own_launcher(launching) && launching.hostfile.empty() && launching.wrapper.empty();
    RunSettings settings{.targets = targets,
                         .launching = launching,
                         .grouping = {request.isolate == "case", request.timeout, cores},
                         .slots = shares_cores ? std::min(most, 2 * cores) : cores,
                         .out = out.path(),
                         .quiet = request.quiet,
                         .verbose = request.style.verbose,
                         .good = std::move(good),
                         .first_cases =
                             request.fail_fast ? cases_of_smoke(installation.suites()) : std::vector<std::string>()};
    return {std::move(catalogue), std::move(plan), std::move(settings), std::move(out)};
}

FinishedRun execute_run(const PreparedRun& prepared, const MoreWork& more)
{
    FinishedRun run{run_plan(prepared.plan, prepared.settings, prepared.catalogue, more), prepared.catalogue,
                    prepared.out.path()};
    try {
        note_source_lines(run.results);
        store_results(run.out, run.results, run.catalogue);
    } catch (const HarnessError& error) {
        run.results.incomplete.emplace_back(error.what());
    }
    return run;
}

FinishedRun execute_run(RunRequest request)
{
    return execute_run(prepare_run(std::move(request)), {});
}

void declare_launch_options(Options& options, RunRequest& request)
{
    options.text("--abi-library", "FILE", request.launching.abi_library,
                 "Run a target of the standard ABI on this libmpi_abi");
    options.text("--prefix", "DIR", request.launching.prefix, "Test the build of the same ABI that is installed there");
    options.exclusive("--prefix", "--abi-library");
    options.text("--launcher", "COMMAND", request.launching.launcher, "Start ranks with this; {np} is the rank count");
    options.text("--hostfile", "FILE", request.launching.hostfile, "Give this list of hosts to the library's launcher");
    options.text("--wrapper", "COMMAND", request.launching.wrapper, "Run each rank under this, such as valgrind");
    options.texts("--env", "K=V", request.env, "Set a variable in the ranks");
    options.texts("--preload", "LIB", request.launching.preload, "Preload a library into the ranks");
    options.number("--timeout", "SECONDS", 0.001, 1e6, request.timeout, "Time for each case, in place of its own");
}

void declare_baseline_options(Options& options, BaselineChoice& choice, const std::string& usual)
{
    options.text("--baseline", "FILE", choice.named, "Known findings, in place of " + usual);
    options.texts("--add-baseline", "FILE", choice.added, "More known findings, on top of those");
    options.flag("--no-baseline", choice.none, "Treat every finding as new, unless --add-baseline knows it");
    options.exclusive("--baseline", "--no-baseline");
}

void declare_style_options(Options& options, TextStyle& style)
{
    options.flag("--verbose", style.verbose, "Also list known findings, warnings and skips");
    options.colour(style.colour, isatty(STDOUT_FILENO) != 0);
}

Action declare_run(Options& options)
{
    const auto request = std::make_shared<RunRequest>();
    options.texts("--mpi", "NAME", request->mpis, "A target to test (default: all)");
    options.texts("--suite", "NAME|FILE", request->suites, "A suite to run (default: standard)");
    options.texts("--case", "GLOB", request->cases, "Cases to run: of the suites, or without --suite of all");
    options.texts("--rule", "GLOB", request->rules, "Only the cases that check such a rule");
    options.texts("--subject", "GLOB", request->subjects, "Check only the variables, categories and events so named");
    options.integers("--np", 1, max_ranks, request->np, "Rank counts, in place of each case's own");
    options.texts("--param", "K=V", request->params, "Set a parameter of the cases");
    options.text("--transport", "NAME", request->transport, "Run every case under sm, tcp, ucx or ofi");
    options.text("--out", "DIR", request->out, "Where records and results go (default: mpitcheck-results)");
    options.integer("--jobs", 1, max_ranks, request->jobs, "Ranks to run at once (default: two for each core)");
    options.choice("--isolate", {"auto", "case"}, request->isolate, "With 'case', each case gets its own launch");
    declare_launch_options(options, *request);
    options.texts("--plugin", "FILE", request->plugins, "Load a plugin of your own");
    declare_baseline_options(options, request->baselines, "the shipped ones");
    options.text("--against", "DIR", request->against,
                 "Fail on whatever is worse than in that good run, and on nothing else");
    options.flag("--fail-fast", request->fail_fast, "Run the cheapest cases first, and stop at the first new failure");
    options.flag("--strict", request->strict, "Also fail on new warnings, and on known findings that are fixed");
    options.text("--shard", "I/N", request->shard, "Run only the Ith of N parts; summarize merges them");
    options.text("--rerun-failed", "DIR", request->rerun_failed, "Run what failed or could not be judged in that run");
    options.integer("--repeat", 1, 100'000, request->repeat, "Run each case this often, and name those that vary");
    options.flag("--quiet", request->quiet, "Show no progress");
    declare_style_options(options, request->style);
    options.exclusive("--rerun-failed", "--suite");
    options.exclusive("--rerun-failed", "--transport");
    return [request] {
        const FinishedRun run = execute_run(*request);
        print(text_report(run.results, run.catalogue, request->style));
        return exit_code(run.results);
    };
}

} // namespace mpitcheck
