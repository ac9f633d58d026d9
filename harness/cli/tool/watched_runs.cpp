#include "harness/cli/tool/watched_runs.hpp"

#include "harness/cli/enquire.hpp"
#include "harness/launch/describe.hpp"
#include "harness/model/environment.hpp"
#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/stopwatch.hpp"
#include "harness/model/text.hpp"
#include "harness/schedule/trials.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

constexpr int usual_ranks = 2;

TargetPlan description_of(const Target& target, const RunRequest& run)
{
    TargetPlan plan = describe_targets({target}, {{}, parse_settings(run.env, "--env"), run.launching.preload}).front();
    if (!plan.trouble.empty())
        throw HarnessError(fmt::format("target {}: {}", target.name, plan.trouble));
    return plan;
}

ToolFiles files_of(const ToolRequest& request)
{
    ToolFiles tool;
    if (!request.library.empty())
        tool.files.emplace_back(request.library);
    if (!request.program.empty())
        tool.files.push_back(find_program(request.program.front()));
    return tool;
}

std::string built_module(const Target& target, const char* name)
{
    const fs::path file = module_path(target.directory, name);
    if (!fs::exists(file))
        throw HarnessError(fmt::format("{} is missing: run make", file.string()));
    return file.string();
}

void preload_first(RunRequest& run, const Names& libraries)
{
    run.launching.preload.insert(run.launching.preload.begin(), libraries.begin(), libraries.end());
}

/// The other ranks end because of the first, by MPI_Abort or an exit.
const ProcessLog* first_to_die(const std::vector<ProcessLog>& logs)
{
    for (const char* how : {"SIG*", "MPI_Abort", "*"})
        for (const ProcessLog& log : logs)
            if (log.death() && glob_match(how, log.death()->actual))
                return &log;
    return nullptr;
}

std::string first_line_in(const fs::path& file)
{
    const std::string output(trim(read_file(file)));
    return output.empty() ? ""
                          : "; its output begins: " + output.substr(0, std::min<std::size_t>(output.find('\n'), 300));
}

} // namespace

Names provider_of(const Target& target)
{
    const fs::path provider = module_path(target.directory, "fixtures/provider");
    return fs::exists(provider) ? Names{built_module(target, "fixtures/variants"), provider.string()} : Names{};
}

WatchedRuns::WatchedRuns(ToolRequest request, Target target)
    : request_(std::move(request)), target_(std::move(target)), plan_(description_of(target_, request_.run)),
      files_(files_of(request_)), faults_(Baselines({}, installation_of_driver().suites()).of(library()), files_)
{
}

void WatchedRuns::start_by_plain_init()
{
    request_.run.env.push_back(fmt::format("{}=1", plain_init_setting));
}

void WatchedRuns::set_parameter(const std::string& name, const std::string& value)
{
    std::erase_if(request_.run.params, [&](const std::string& it) { return it.starts_with(name + "="); });
    request_.run.params.push_back(name + "=" + value);
}

RunRequest WatchedRuns::request_on(const Ground& ground) const
{
    RunRequest run = request_.run;
    if (ground.is_provider) {
        preload_first(run, provider_of(target_));
        run.env.push_back("MPITCHECK_VARIANT=" + join(ground.variants, ","));
    } else {
        for (const auto& [name, value] : faults_.ways_around())
            run.env.push_back(fmt::format("{}={}", name, value));
    }
    preload_first(run, {built_module(target_, watch::watcher_module)});
    if (!request_.library.empty())
        preload_first(run, {request_.library});
    run.params.push_back("tool=" + request_.library);
    return run;
}

Run WatchedRuns::run_cases(const std::string& name, RunRequest run, const Names& cases) const
{
    run.mpis = {target_.name};
    // A tool writes its files where it runs, and some refuse to find those of an earlier launch.
    run.env.push_back(fmt::format("{}=1", own_directory_setting));
    run.out = (fs::path(run.out) / target_.name / name).string();
    Results results = enquire(std::move(run), cases);
    if (!results.incomplete.empty())
        throw HarnessError(results.incomplete.front());
    return std::move(results.runs.front());
}

Run WatchedRuns::cases_without_tool(const std::string& name, const Names& cases) const
{
    RunRequest run = request_.run;
    preload_first(run, {built_module(target_, watch::watcher_module)});
    return run_cases(name, run, cases);
}

Run WatchedRuns::cases_without_watcher(const std::string& name, const Names& cases) const
{
    RunRequest run = request_.run;
    preload_first(run, {request_.library});
    run.params.push_back("tool=" + request_.library);
    return run_cases(name, run, cases);
}

Run WatchedRuns::cases(const std::string& name, const Names& cases, const Ground& ground, Sightings& mistakes)
{
    for (int attempt = 1;; ++attempt) {
        Run run = run_cases(attempt == 1 ? name : fmt::format("{}-{}", name, attempt), request_on(ground), cases);
        if (!take_in(read_watch_logs(run.directory), ground, mistakes))
            return run;
    }
}

LaunchEnd WatchedRuns::launch_program(const Ground& ground, double seconds, const fs::path& directory) const
{
    const RunRequest run = request_on(ground);
    Settings env = parse_settings(run.env, "--env");
    env[watch::directory_setting] = directory.string();
    Names preload = run.launching.preload;
    std::ranges::copy(target_.abi_preload(), std::back_inserter(preload));
    const bool is_sample = request_.program.empty();
    Names words = split_command(run.launching.wrapper, "--wrapper");
    std::ranges::copy(is_sample ? Names{(target_.directory / watch::sample_program).string()} : request_.program,
                      std::back_inserter(words));
    words = rank_command(env, preload, words);
    if (is_sample)
        words.insert(words.begin(), {"env", "--chdir", directory.string()});
    const std::string& launcher = library().launcher;
    const int ranks = request_.np.value_or(usual_ranks);
    fs::create_directories(directory);
    const LaunchEnd end = run_to_end({.words = launch_command(launcher, ranks, words),
                                      .env = launcher_env(target_),
                                      .directory = directory,
                                      .private_tmpdir = !is_srun(launcher),
                                      .ranks = ranks,
                                      .time_limit = seconds});
    if (end.interrupted || !end.trouble.empty())
        throw HarnessError(end.interrupted ? "interrupted" : end.trouble);
    return end;
}

ProgramRun WatchedRuns::program(const Ground& ground, double seconds)
{
    if (!programs_) {
        programs_.emplace(fs::path(request_.run.out) / target_.name / "programs");
        plan_.description.mpi.launcher = working_launcher(target_, plan_, request_.run.launching,
                                                          parse_settings(request_.run.env, "--env"), programs_->path());
    }
    ProgramRun run;
    for (;;) {
        const fs::path directory = programs_->path() / stored::launch_directory(target_.name, ++launches_);
        const Clock::time_point start = Clock::now();
        const LaunchEnd end = launch_program(ground, seconds, directory);
        run.seconds = seconds_since(start);
        const std::vector<ProcessLog> logs = read_watch_logs(directory);
        if (take_in(logs, ground, run.mistakes))
            continue;
        note_ending(logs, end, directory, run);
        return run;
    }
}

void WatchedRuns::note_ending(const std::vector<ProcessLog>& logs, const LaunchEnd& end, const fs::path& directory,
                              ProgramRun& run)
{
    const fs::path output = directory / stored::output;
    if (const ProcessLog* const dead = first_to_die(logs)) {
        const watch::Record& death = *dead->death();
        run.ending[identity_of(death, files_)] = finding_of(death, *dead);
        run.crashed = death.actual.starts_with("SIG");
        run.gave_up = !run.crashed && death.call.empty();
    } else if (end.stalled || end.code != 0 || end.signal != 0) {
        const std::string what =
            end.stalled ? "it did not end in time"
                        : fmt::format("its launcher ended with status {}{}",
                                      end.signal != 0 ? 128 + end.signal : end.code, first_line_in(output));
        run.hung = end.stalled;
        run.ending[end.stalled ? "hang" : "status"] = {.kind = end.stalled ? Kind::timeout : Kind::crash,
                                                       .what = what,
                                                       .rule = survival_rule,
                                                       .output = output.string()};
    }
}

const ToolFinding& WatchedRuns::finding_of(const watch::Record& record, const ProcessLog& log)
{
    const auto [found, is_new] = worded_.try_emplace(identity_of(record, files_));
    if (is_new)
        found->second = files_.finding_of(record, log);
    return found->second;
}

bool WatchedRuns::take_in(const std::vector<ProcessLog>& logs, const Ground& ground, Sightings& mistakes)
{
    for (const ProcessLog& log : logs) {
        for (const watch::Record& record : log.records) {
            if (record.topic == watch::Topic::linked || record.topic == watch::Topic::reached)
                (record.topic == watch::Topic::linked ? linked_ : reached_).insert(record.call);
            if (record.topic == watch::Topic::mistake)
                mistakes.try_emplace(identity_of(record, files_), finding_of(record, log));
        }
    }
    return !ground.is_provider && faults_.learn_from(logs);
}

void WatchedRuns::add_to(ToolVerdict& verdict) const
{
    std::ranges::set_difference(reached_, verdict.wraps.c, std::back_inserter(verdict.mpit_called));
    std::ranges::set_difference(linked_, reached_, std::back_inserter(verdict.mpit_not_called));
    faults_.add_to(verdict);
}

} // namespace mpitcheck
