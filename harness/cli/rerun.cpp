#include "harness/cli/rerun.hpp"

#include "harness/judge/stored_run.hpp"
#include "harness/model/environment.hpp"
#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

Suite failures_of(const Run& run, bool strict)
{
    Suite suite;
    for (const CaseResult& result : run.cases) {
        const bool unmet =
            std::ranges::any_of(run.unmet, [&](const Unmet& it) { return glob_match(it.case_id, result.id); });
        const bool undecided =
            std::ranges::any_of(result.findings, [](const Finding& it) { return it.undecided && !it.known; });
        if (!result.unexpected(strict) && result.status != Status::error && !unmet && !undecided)
            continue;
        Settings env = result.env;
        env.insert(run.options.inherited.begin(), run.options.inherited.end());
        suite.runs.push_back({"--rerun-failed", {result.id}, {}, {result.np}, result.params, env, result.required});
    }
    return suite;
}

void add_expectations(Suite& suite, const TargetPlan& target)
{
    for (const Expectation& expectation : target.expectations) {
        const auto concerns = [&](const SuiteRun& run) {
            return glob_match(expectation.case_pattern, run.cases.front()) &&
                   expectation.np.value_or(run.np.front()) == run.np.front();
        };
        if (std::ranges::any_of(suite.runs, concerns))
            suite.expectations.push_back(expectation);
    }
}

template <class Setting>
void unless_given(Setting& setting, const Setting& earlier)
{
    if (setting == Setting{})
        setting = earlier;
}

void adopt_options(RunRequest& request, const RunOptions& earlier)
{
    unless_given(request.plugins, earlier.plugins);
    unless_given(request.launching.preload, earlier.preload);
    if (request.launching.abi_library.empty() && request.launching.prefix.empty()) {
        request.launching.abi_library = earlier.abi_library;
        request.launching.prefix = earlier.prefix;
    }
    unless_given(request.launching.launcher, earlier.launcher);
    unless_given(request.launching.hostfile, earlier.hostfile);
    unless_given(request.launching.wrapper, earlier.wrapper);
    unless_given(request.against, earlier.against);
    unless_given(request.timeout, earlier.timeout);
    unless_given(request.jobs, earlier.jobs);
    unless_given(request.repeat, earlier.repeat);
    unless_given(request.isolate, std::string(earlier.isolate ? "case" : ""));
    unless_given(request.strict, earlier.strict);
    unless_given(request.subjects, earlier.subjects);
    unless_given(request.baselines.added, earlier.added_baselines);
    if (request.baselines.named.empty() && !request.baselines.none) {
        request.baselines.named = earlier.baseline;
        request.baselines.none = earlier.no_baseline;
    }
}

} // namespace

void spare_origin(RunRequest& request, const std::string& origin, const char* flag)
{
    if (const std::string name = rerun_directory(stored::default_directory, origin); name != stored::default_directory)
        unless_given(request.out, name);
    if (!request.out.empty() && fs::exists(request.out) && fs::equivalent(request.out, origin))
        throw UsageError(fmt::format("--out {}: that would overwrite the run that {} reads; name another directory",
                                     request.out, flag));
}

RunOptions options_of(const RunRequest& request)
{
    RunOptions options{.plugins = request.plugins,
                       .preload = request.launching.preload,
                       .subjects = request.subjects,
                       .launcher = request.launching.launcher,
                       .hostfile = request.launching.hostfile,
                       .wrapper = request.launching.wrapper,
                       .abi_library = request.launching.abi_library,
                       .prefix = request.launching.prefix,
                       .against =
                           request.against.empty() ? "" : fs::absolute(request.against).lexically_normal().string(),
                       .inherited = inherited_settings(),
                       .timeout = request.timeout,
                       .jobs = request.jobs,
                       .repeat = request.repeat,
                       .isolate = request.isolate == "case",
                       .strict = request.strict};
    request.baselines.note_in(options);
    return options;
}

void require_same_libraries(const RunRequest& request, const RunPlan& plan, Catalogue& catalogue)
{
    if (request.rerun_failed.empty() || !request.launching.prefix.empty() || !request.launching.abi_library.empty())
        return;
    const Results earlier = judge_stored({request.rerun_failed}, catalogue);
    for (const Run& run : earlier.runs)
        for (const TargetPlan& target : plan.targets)
            if (const Library& now = target.description.mpi;
                now.name == run.mpi.name && !run.mpi.built_for.empty() && !now.path.empty() && now.built_for.empty())
                throw UsageError(fmt::format(
                    "--rerun-failed {}: that run tested {}, and now {} is loaded; choose the library with --prefix",
                    request.rerun_failed, run.mpi.path, now.path));
}

std::map<std::string, Suite> adopt_failures(RunRequest& request, Catalogue& catalogue)
{
    const Results earlier = judge_stored({request.rerun_failed}, catalogue);
    std::map<std::string, Suite> suites;
    std::set<std::string> added_baselines;
    const Run* model = nullptr;
    for (const Run& run : earlier.runs) {
        Suite suite = failures_of(run, earlier.strict);
        if (suite.runs.empty() || (!request.mpis.empty() && std::ranges::count(request.mpis, run.mpi.name) == 0))
            continue;
        suites[run.mpi.name] = std::move(suite);
        // The runs differ only in which of the user's baselines were for their library.
        added_baselines.insert(run.options.added_baselines.begin(), run.options.added_baselines.end());
        if (!model || !run.options.baseline.empty())
            model = &run;
    }
    if (!model)
        throw UsageError(fmt::format("--rerun-failed {}: nothing failed there", request.rerun_failed));
    for (const TargetPlan& target : stored_plan(model->directory).targets)
        if (const auto suite = suites.find(target.description.mpi.name); suite != suites.end())
            add_expectations(suite->second, target);
    request.mpis.clear();
    for (const auto& suite : suites)
        request.mpis.push_back(suite.first);
    RunOptions options = model->options;
    options.added_baselines.assign(added_baselines.begin(), added_baselines.end());
    adopt_options(request, options);
    // The cases have it already. But it may also decide which library is asked for its name and its cases.
    const Settings& env = suites.at(model->mpi.name).runs.front().env;
    if (const auto path = env.find("LD_LIBRARY_PATH"); path != env.end())
        request.env.insert(request.env.begin(), "LD_LIBRARY_PATH=" + path->second);
    spare_origin(request, model->directory, "--rerun-failed");
    return suites;
}

} // namespace mpitcheck
