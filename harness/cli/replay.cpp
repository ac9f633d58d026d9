#include "harness/cli/commands.hpp"

#include "harness/cli/replay_summary.hpp"
#include "harness/cli/run.hpp"
#include "harness/judge/verdict.hpp"
#include "harness/model/format.hpp"
#include "harness/model/text.hpp"
#include "harness/report/report.hpp"
#include "harness/traffic/schedule.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <fstream>
#include <iostream>

namespace mpitcheck {
namespace {

constexpr const char* replay_case = "mpiuse-replay/replay/log";
constexpr int max_matrix_ranks = 8192;

struct Request {
    RunRequest run;
    std::vector<std::string> paths;
    std::string mpi;
    std::optional<int> step, np, memory_limit, patience;
    std::optional<double> pace, ticks_per_second;
    bool check = false, json = false, single_thread = false, trace = false;
};

/// Reads and validates, for as many processes as will play the log.
mpiuse::Log checked_log(const Request& request)
{
    const mpiuse::LogOptions options{
        .step = request.step,
        .memory = static_cast<std::uint64_t>(request.memory_limit.value_or(mpiuse::default_memory_mib)) * mebibyte,
        .folding = {request.np.value_or(mpiuse::max_ranks)}};
    try {
        mpiuse::Log log = mpiuse::load_log(request.paths, options);
        mpiuse::check_memory(log, options);
        return log;
    } catch (const mpiuse::LogError& error) {
        throw UsageError(error.what());
    }
}

void check_launch(const Request& request, const mpiuse::Log& log)
{
    for (const std::string& file : log.files)
        if (!fs::is_regular_file(file))
            throw UsageError(file + ": the ranks read the log themselves, so it must be a file and not a pipe");
    // The log of a large run would otherwise swamp a small machine.
    const LaunchOptions& launching = request.run.launching;
    constexpr int harmless = 64;
    if (!request.np && launching.launcher.empty() && launching.hostfile.empty() &&
        log.ranks > std::max(harmless, usable_cores()))
        throw UsageError(
            fmt::format("the log has {0} ranks and this host {1} cores: pass --np {0} to start them all, or "
                        "a smaller number to fold them",
                        log.ranks, usable_cores()));
}

/// Generous, since it only ends a call that hangs: a message that never comes is noticed much sooner.
double time_needed(const Request& request, const mpiuse::Log& log)
{
    constexpr double start = 120, per_step = 1, per_request = 0.005, per_byte = 1e-7;
    const double per_tick = request.pace.value_or(0) / request.ticks_per_second.value_or(log.ticks_per_second());
    double seconds = start + request.patience.value_or(0);
    for (const auto& step : log.steps) {
        std::uint64_t last_tick = 0;
        for (const auto& [rank, own] : step.second) {
            seconds += static_cast<double>(own.requests) * per_request + static_cast<double>(own.bytes) * per_byte;
            for (const mpiuse::Posting& it : own.postings)
                last_tick = std::max(last_tick, it.tick);
        }
        seconds += per_step + static_cast<double>(last_tick) * per_tick;
    }
    return std::min(std::ceil(seconds), 1e6);
}

RunRequest run_for(const Request& request, const mpiuse::Log& log)
{
    RunRequest run = request.run;
    run.mpis = {request.mpi.empty() ? targets_of(run).front().name : request.mpi};
    run.cases = {replay_case};
    run.np = {request.np.value_or(log.ranks)};
    run.quiet = true;
    run.timeout = run.timeout.value_or(time_needed(request, log));

    std::vector<std::string> paths = request.paths;
    for (std::string& path : paths)
        path = fs::canonical(path).string();
    run.params = {"log=" + mpiuse::join_paths(paths)};
    const auto pass = [&](const char* name, const auto& value) {
        if (value)
            run.params.push_back(fmt::format("{}={}", name, +*value));
    };
    pass("step", request.step);
    pass("memory_limit", request.memory_limit);
    pass("patience", request.patience);
    pass("pace", request.pace);
    if (request.ticks_per_second)
        run.params.push_back(fmt::format("ticks_per_second={:.0f}", *request.ticks_per_second));
    if (request.single_thread)
        run.params.emplace_back("single_thread=1");
    if (request.trace)
        run.params.emplace_back("trace=1");
    return run;
}

std::vector<std::string> values_named(const CaseResult& result, const std::string& name)
{
    std::vector<std::string> texts;
    for (const Value& value : result.values)
        if (const auto* text = std::get_if<std::string>(&value.value); value.name == name)
            texts.push_back(text ? *text : show(value.value));
    return texts;
}

/// Joins the processes' tables into `whole`, and adds their rows to the summary.
void join_tables(const std::vector<std::string>& parts, const fs::path& whole, ReplaySummary& summary)
{
    std::ofstream table(whole);
    table << mpiuse::table_header();
    for (const std::string& part : parts) {
        std::ifstream rows(whole.parent_path() / part);
        if (!rows)
            throw HarnessError(fmt::format("cannot read {}", (whole.parent_path() / part).string()));
        for (std::string line; std::getline(rows, line);) {
            if (const std::optional<mpiuse::RequestRow> row = mpiuse::parse_table_line(line)) {
                summary.add(*row);
                table << line << '\n';
            }
        }
    }
    if (!table.flush())
        throw HarnessError(fmt::format("cannot write {}; is the disk full?", whole.string()));
    for (const std::string& part : parts)
        fs::remove(whole.parent_path() / part);
}

int launch(const Request& request, mpiuse::Log log, ReplaySummary& summary)
{
    check_launch(request, log);
    const RunRequest wanted = run_for(request, log);
    const int ranks = std::exchange(log, {}).ranks;
    const FinishedRun run = execute_run(wanted);
    const Run& target = run.results.runs.at(0);
    const auto result = std::ranges::find(target.cases, replay_case, &CaseResult::id);
    const int code = exit_code(run.results);

    const bool ran = result != target.cases.end() && !values_named(*result, "table").empty();
    if (ran) {
        const fs::path directory = run.out / result->launch;
        join_tables(values_named(*result, "table"), directory / "requests.tsv", summary);
        std::string text = fmt::format("{} {}: {} of the log on {} {}, with {} each\n\n{}\nrequests: {}\n",
                                       target.mpi.name, target.mpi.version, counted(ranks, "rank"), result->np,
                                       result->np == 1 ? "process" : "processes",
                                       counted(std::stoul(values_named(*result, "threads").at(0)), "thread"),
                                       summary.text(), (directory / "requests.tsv").string());
        for (const std::string& trace : values_named(*result, "trace"))
            text += fmt::format("timeline: {}\n", (directory / trace).string());
        print(request.json ? summary.json(fmt::format(R"("replayed": true, "processes": {},)", result->np)) : text);
    }
    if (code != exit_ok || !ran || result->status != Status::pass)
        std::cerr << text_report(run.results, run.catalogue, {.verbose = true});
    return code;
}

int replay(const Request& request)
{
    mpiuse::Log log = checked_log(request);
    const int ranks = std::max(log.ranks, request.np.value_or(0));
    if (request.json && ranks > max_matrix_ranks)
        throw UsageError(fmt::format("--json prints full matrices, of at most {} ranks, and these have {}",
                                     max_matrix_ranks, ranks));
    ReplaySummary summary(log, ranks);
    if (!request.check)
        return launch(request, std::move(log), summary);
    summary.add_logged(log);
    print(request.json ? summary.json(R"("replayed": false,)")
                       : fmt::format("The log can be replayed: {}, {}.\n\n{}", counted(log.ranks, "rank"),
                                     counted(log.steps.size(), "step"), summary.text()));
    return exit_ok;
}

} // namespace

Action declare_replay(Options& options)
{
    const auto request = std::make_shared<Request>();
    options.texts("PATH", "", request->paths, "Logs of SWIFT or of profile --log: files, or directories");
    options.require("PATH");
    options.text("--mpi", "NAME", request->mpi, "The target to replay on (default: the first)");
    options.integer("--step", 0, INT_MAX, request->step, "Only this step");
    options.integer("--np", 1, mpiuse::max_ranks, request->np, "Processes; fewer than the log has ranks fold them");
    options.text("--out", "DIR", request->run.out, "Where records and tables go (default: mpitcheck-results)");
    options.flag("--check", request->check, "Only validate the log, and launch nothing");
    options.flag("--json", request->json, "Print totals and matrices of each step as JSON");
    options.flag("--trace", request->trace, "Write a timeline for Perfetto");
    options.number("--pace", "FACTOR", 0, 1e6, request->pace, "Post at the logged times, scaled (default: full speed)");
    options.number("--ticks-per-second", "HZ", 1, 1e15, request->ticks_per_second,
                   "The clock of a SWIFT log, for --pace");
    options.flag("--single-thread", request->single_thread, "Inject and poll on one thread");
    options.integer("--memory-limit", 1, INT_MAX, request->memory_limit,
                    fmt::format("MiB of buffers for each process (default: {})", mpiuse::default_memory_mib));
    options.integer("--patience", 1, 1'000'000, request->patience,
                    "Seconds without progress until a message counts as lost (default: 10)");
    declare_launch_options(options, request->run);
    return [request] { return replay(*request); };
}

} // namespace mpitcheck
