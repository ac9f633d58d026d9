#include "harness/cli/run.hpp"

#include "harness/cli/commands.hpp"
#include "harness/cli/conductor.hpp"
#include "harness/judge/stored_run.hpp"
#include "harness/judge/verdict.hpp"
#include "harness/launch/describe.hpp"
#include "harness/launch/process.hpp"
#include "harness/model/format.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"
#include "harness/plan/target_plan.hpp"
#include "harness/report/report.hpp"

#include <algorithm>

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

std::vector<std::string> rerun_options(const RunRequest& request)
{
    std::vector<std::string> words;
    const auto add = [&](const char* flag, const std::vector<std::string>& values) {
        for (const std::string& value : values)
            if (!value.empty())
                words.insert(words.end(), {flag, value});
    };
    add("--plugin", request.plugins);
    add("--preload", request.launching.preload);
    add("--launcher", {request.launching.launcher});
    add("--hostfile", {request.launching.hostfile});
    add("--timeout", {request.timeout ? fmt::format("{}", *request.timeout) : ""});
    return words;
}

/// The cases of an earlier run that failed unexpectedly or could not be judged, as one suite for each target.
std::map<std::string, Suite> failures_of(const Results& earlier)
{
    std::map<std::string, Suite> suites;
    for (const Run& run : earlier.runs) {
        for (const CaseResult& result : run.cases) {
            const bool unmet =
                std::ranges::any_of(run.unmet, [&](const Unmet& it) { return glob_match(it.case_id, result.id); });
            if (result.unexpected() || result.status == Status::error || unmet)
                suites[run.mpi.name].runs.push_back(
                    {"--rerun-failed", {result.id}, {}, {result.np}, result.params, result.env, result.required});
        }
    }
    return suites;
}

/// Takes over the earlier run's targets, and its launch flags where this run gives none.
std::map<std::string, Suite> adopt_failures(RunRequest& request, const Catalogue& catalogue)
{
    const Results earlier = judge_stored({request.rerun_failed}, catalogue);
    std::map<std::string, Suite> suites = failures_of(earlier);
    for (const TargetPlan& target : stored_plan(request.rerun_failed).targets)
        if (const auto suite = suites.find(target.description.mpi.name); suite != suites.end())
            for (const Expectation& expectation : target.expectations)
                if (std::ranges::any_of(suite->second.runs, [&](const SuiteRun& run) {
                        return glob_match(expectation.case_pattern, run.cases[0]) &&
                               expectation.np.value_or(run.np[0]) == run.np[0];
                    }))
                    suite->second.expectations.push_back(expectation);
    if (!request.mpis.empty())
        std::erase_if(suites, [&](const auto& it) { return std::ranges::count(request.mpis, it.first) == 0; });
    if (suites.empty())
        throw UsageError(fmt::format("--rerun-failed {}: nothing failed there", request.rerun_failed));
    request.mpis.clear();
    for (const auto& suite : suites)
        request.mpis.push_back(suite.first);
    const RunRequest given = request;
    const std::vector<std::string>& words = earlier.runs.front().options;
    for (std::size_t i = 0; i + 1 < words.size(); i += 2) {
        if (words[i] == "--plugin" && given.plugins.empty())
            request.plugins.push_back(words[i + 1]);
        else if (words[i] == "--preload" && given.launching.preload.empty())
            request.launching.preload.push_back(words[i + 1]);
        else if (words[i] == "--launcher" && given.launching.launcher.empty())
            request.launching.launcher = words[i + 1];
        else if (words[i] == "--hostfile" && given.launching.hostfile.empty())
            request.launching.hostfile = words[i + 1];
        else if (words[i] == "--timeout" && !given.timeout)
            request.timeout = std::strtod(words[i + 1].c_str(), nullptr);
    }
    return suites;
}

} // namespace

FinishedRun execute_run(RunRequest request)
{
    const Installation installation = installation_of_driver();
    FinishedRun run{.catalogue = Catalogue::load(installation.suites())};
    const auto failures =
        request.rerun_failed.empty() ? std::map<std::string, Suite>{} : adopt_failures(request, run.catalogue);
    const std::vector<Target> targets = find_targets(installation.targets, request.mpis);
    refuse_to_be_a_rank(targets);
    check_launch_options(request.launching);
    for (std::string& plugin : request.plugins)
        plugin = fs::absolute(plugin).lexically_normal().string();
    Selection selection{load_suites(request.suites, !request.cases.empty(), installation.suites()),
                        request.cases,
                        request.np,
                        parse_settings(request.params, "--param"),
                        parse_settings(request.env, "--env"),
                        request.repeat.value_or(1)};
    const Baselines baselines(request.baseline, request.no_baseline, installation.suites());
    RunPlan plan{.options = rerun_options(request), .strict = request.strict};
    if (!request.shard.empty())
        parse_shard(request.shard, plan);

    catch_stop_signals();
    plan.targets = describe_targets(targets, {request.plugins, selection.env, request.launching.preload});
    if (failures.empty())
        plan_targets(plan.targets, targets, selection, baselines, run.catalogue);
    for (std::size_t i = 0; i < targets.size(); ++i) {
        if (!failures.empty()) {
            std::vector<TargetPlan> one{plan.targets[i]};
            selection.suites = {failures.at(targets[i].name)};
            plan_targets(one, {targets[i]}, selection, baselines, run.catalogue);
            plan.targets[i] = one.front();
        }
        Library& library = plan.targets[i].description.mpi;
        library.launcher = launcher_of(targets[i], library.family, request.launching);
    }
    if (plan.shards > 0)
        take_shard(plan);

    const OutputDirectory out(request.out);
    run.out = out.path();
    const int cores = cores_for(plan.targets.front().description.mpi.launcher);
    const Grouping grouping{request.isolate == "case", request.timeout, request.jobs.value_or(cores)};
    run.results = conduct(plan, {targets, request.launching, grouping, out.path(), request.quiet}, run.catalogue);
    try {
        store_results(out.path(), run.results, run.catalogue);
    } catch (const HarnessError& error) {
        run.results.incomplete.emplace_back(error.what());
    }
    return run;
}

void declare_launch_options(Options& options, RunRequest& request)
{
    options.text("--launcher", "COMMAND", request.launching.launcher, "Start ranks with this; {np} is the rank count");
    options.text("--hostfile", "FILE", request.launching.hostfile, "Give this list of hosts to the library's launcher");
    options.text("--wrapper", "COMMAND", request.launching.wrapper, "Run each rank under this, such as valgrind");
    options.texts("--env", "K=V", request.env, "Set a variable in the ranks");
    options.texts("--preload", "LIB", request.launching.preload, "Preload a library into the ranks");
    options.number("--timeout", "SECONDS", 0.001, 1e6, request.timeout, "Time for each case, in place of its own");
}

Action declare_run(Options& options)
{
    const auto request = std::make_shared<RunRequest>();
    options.texts("--mpi", "NAME", request->mpis, "A target to test (default: all)");
    options.texts("--suite", "NAME|FILE", request->suites, "A suite to run (default: standard)");
    options.texts("--case", "GLOB", request->cases, "Cases to run: of the suites, or without --suite of all");
    options.integers("--np", 1, max_ranks, request->np, "Rank counts, in place of each case's own");
    options.texts("--param", "K=V", request->params, "Set a parameter of the cases");
    options.text("--out", "DIR", request->out, "Where records and results go (default: mpitcheck-results)");
    options.integer("--jobs", 1, max_ranks, request->jobs, "Ranks to run at once (default: the usable cores)");
    options.choice("--isolate", {"auto", "case"}, request->isolate, "With 'case', each case gets its own launch");
    declare_launch_options(options, *request);
    options.texts("--plugin", "FILE", request->plugins, "Load a plugin of your own");
    options.text("--baseline", "FILE", request->baseline, "Known findings (default: the shipped ones for the library)");
    options.flag("--no-baseline", request->no_baseline, "Treat every finding as new");
    options.flag("--strict", request->strict, "Also fail on new warnings, and on known findings that are fixed");
    options.text("--shard", "I/N", request->shard, "Run only the Ith of N parts; summarize merges them");
    options.text("--rerun-failed", "DIR", request->rerun_failed, "Run what failed or could not be judged in that run");
    options.integer("--repeat", 1, 100'000, request->repeat, "Run each case this often, and name those that vary");
    options.flag("--quiet", request->quiet, "Show no progress");
    options.exclusive("--baseline", "--no-baseline");
    options.exclusive("--rerun-failed", "--suite");
    return [request] {
        const FinishedRun run = execute_run(*request);
        print(text_report(run.results, run.catalogue));
        return exit_code(run.results);
    };
}

} // namespace mpitcheck
