// mpitcheck tool: checks the wrappers of a preloadable tool, and the use of MPI_T by a tool or a program.
#include "harness/cli/commands.hpp"

#include "harness/cli/enquire.hpp"
#include "harness/cli/tool/checks.hpp"
#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/text.hpp"
#include "harness/schedule/trials.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

struct Request : ToolRequest {
    bool json = false, provider = false;
};

/// The names that m4/find-targets knows.
bool is_mpi_library(const std::string& name)
{
    std::vector<std::string> patterns{"libmpi.so*", "libmpich.so*"};
    for (const char* ending : {"abi", "ibm", "amd", "aocc", "cray", "gnu", "intel", "nvidia"})
        patterns.push_back(fmt::format("libmpi*_{}*.so*", ending));
    return glob_match_any(patterns, name);
}

/// The MPI library that the loader finds for the program, as its name and its path; empty if there is none, as for a
/// script.
std::pair<std::string, fs::path> mpi_of_program(const Request& request, const Target& target)
{
    const TemporaryDirectory directory;
    const Names words{"ldd", find_program(request.program.front()).string()};
    run_to_end(
        {rank_command(parse_settings(request.run.env, "--env"), {}, words), launcher_env(target), directory.path()});
    for (const std::string& line : split(read_file(directory.path() / stored::output), '\n')) {
        const std::size_t arrow = line.find(" => ");
        const std::string name(trim(line.substr(0, arrow)));
        if (arrow != std::string::npos && (name == target.soname || is_mpi_library(name)))
            return {name, line.substr(arrow + 4, line.rfind(" (") - arrow - 4)};
    }
    return {};
}

std::string misfit_of_program(const Request& request, const Target& target, bool is_only_choice)
{
    const auto [name, path] = mpi_of_program(request, target);
    if (name.empty())
        return is_only_choice ? "" : "it is not linked with an MPI library; say with --mpi which one it uses";
    std::error_code missing;
    const bool suits =
        target.abi_library.empty() ? fs::equivalent(path, target.library, missing) : name == target.soname;
    return suits ? ""
                 : fmt::format("it is linked with {} ({}), and the target with {}", name, path.string(),
                               target.library.string());
}

bool wraps_nothing(const ToolVerdict& verdict)
{
    return verdict.wraps.c.empty() && verdict.wraps.large_count.empty() && verdict.wraps.fortran.empty();
}

/// Opening and closing is all that many tools do until they are switched on.
void note_what_was_never_reached(const Request& request, ToolVerdict& verdict)
{
    const bool only_opens = std::ranges::all_of(verdict.mpit_called, [](const std::string& function) {
        return function == "MPI_T_init_thread" || function == "MPI_T_finalize";
    });
    if (only_opens && !verdict.mpit_not_called.empty())
        verdict.unjudged.emplace_back(
            "its code for MPI_T was never reached; --env can switch it on, or a program after -- "
            "can lead to it");
    else if (verdict.mpit_called.empty() && !request.program.empty())
        verdict.unjudged.emplace_back("no call of MPI_T was made");
    else if (verdict.mpit_called.empty() && verdict.wrapped_and_called() == 0 && !verdict.fortran_was_called)
        verdict.unjudged.emplace_back("no call went through it");
}

/// Returns why the tool does not suit the target; empty if it does.
std::string check_on(const Request& request, const Target& target, const Catalogue& catalogue, ToolVerdict& verdict)
{
    WatchedRuns runs(request, target);
    Collector found(verdict, catalogue);
    verdict.mpi = runs.library();
    if (std::string misfit = request.program.empty() ? survey_tool(runs, found) : ""; !misfit.empty())
        return misfit;
    if (verdict.failures.empty() || !wraps_nothing(verdict)) {
        const ProgramRun on_library = runs.program({}, time_for_program(request));
        found.add(on_library.mistakes);
        const Names cases = wraps_nothing(verdict) ? Names{} : check_wrappers(runs, found);
        if (request.program.empty() && wraps_nothing(verdict) && !runs.uses_mpit(verdict.wraps.c))
            return "it replaces no MPI function, and calls none of MPI_T";
        if (runs.uses_mpit(verdict.wraps.c))
            check_use_of_mpit(runs, on_library, cases, found);
        else if (!request.program.empty())
            judge_ending_on_library(on_library, request, found);
    }
    runs.add_to(verdict);
    note_what_was_never_reached(request, verdict);
    return "";
}

/// Stored, a path is relative to the directory of the answer, so that this can be moved.
void settle_outputs(ToolVerdict& verdict, const std::string& out)
{
    for (std::vector<ToolFinding>* findings : {&verdict.failures, &verdict.warnings, &verdict.library_faults})
        for (ToolFinding& finding : *findings)
            finding.output = out.empty() || finding.output.empty() ? "" : fs::relative(finding.output, out).string();
}

/// Throws UsageError if the file is something else.
void remove_earlier_report(const fs::path& file)
{
    if (std::error_code unreadable; fs::exists(file, unreadable)) {
        read_tool_report(file);
        fs::remove(file);
    }
}

int print_provider(const Request& request)
{
    for (const Target& target : targets_of(request.run)) {
        if (const Names libraries = provider_of(target); !libraries.empty()) {
            print(join(libraries, ":") + "\n");
            return exit_ok;
        }
    }
    throw UsageError("--provider: it takes a target of the MPICH family or the standard ABI, with MPI 4.0 or later");
}

void check_request(Request& request)
{
    if (request.library.empty() && request.program.empty())
        throw UsageError("name the tool's shared library, or a program after --");
    if (request.program.empty() && request.np)
        throw UsageError("--np is for a program, which comes after --");
    if (!request.program.empty())
        find_program(request.program.front());
    if (!request.library.empty() && !fs::is_regular_file(request.library))
        throw UsageError(fmt::format("{}: no such file; name the tool's shared library", request.library));
    if (!request.library.empty())
        request.library = fs::absolute(request.library).lexically_normal().string();
    check_launch_options(request.run.launching);
}

int check_tool(Request request)
{
    if (request.provider)
        return print_provider(request);
    check_request(request);
    const std::vector<Target> targets = targets_of(request.run);
    refuse_to_be_a_rank(targets);
    catch_stop_signals();
    const Catalogue catalogue = Catalogue::load(installation_of_driver().suites());
    const std::string kept = request.run.out;
    std::optional<TemporaryDirectory> scratch;
    if (kept.empty())
        request.run.out = scratch.emplace(scratch_patterns()).path();
    else
        remove_earlier_report(fs::path(kept) / stored_tool_report);

    ToolReport report{request.library.empty() ? request.program.front() : request.library, request.program};
    Names misfits;
    for (const Target& target : targets) {
        ToolVerdict verdict;
        std::string misfit = request.program.empty()
                                 ? ""
                                 : misfit_of_program(request, target, targets.size() == 1 || !request.run.mpis.empty());
        if (misfit.empty())
            misfit = check_on(request, target, catalogue, verdict);
        if (!misfit.empty()) {
            misfits.push_back(fmt::format("{} does not suit the target {}: {}", report.tool, target.name, misfit));
            continue;
        }
        settle_outputs(verdict, kept);
        report.targets.push_back(verdict);
        if (!request.json)
            print((report.targets.size() > 1 ? "\n" : "") + verdict_text(report, verdict, catalogue));
    }
    if (report.targets.empty() || (!misfits.empty() && !request.run.mpis.empty()))
        throw UsageError(join(misfits, "\n"));
    for (const std::string& misfit : misfits)
        fmt::print(stderr, "mpitcheck: left out: {}\n", printable(misfit));
    if (!kept.empty())
        replace_file(fs::path(kept) / stored_tool_report, tool_report_json(report));
    if (request.json)
        print(tool_report_json(report));
    if (std::ranges::any_of(report.targets, [](const ToolVerdict& it) { return !it.failures.empty(); }))
        return exit_unexpected;
    const bool is_judged =
        std::ranges::all_of(report.targets, [](const ToolVerdict& it) { return it.unjudged.empty(); });
    return is_judged ? exit_ok : exit_unjudged;
}

} // namespace

Action declare_tool(Options& options)
{
    const auto request = std::make_shared<Request>();
    options.text("LIBRARY", "", request->library, "The tool, a shared library that can be preloaded");
    options.words_after_dashes(request->program);
    options.texts("--mpi", "NAME", request->run.mpis, "A target to try it on (default: all that it suits)");
    options.integer("--np", 1, 1'000'000, request->np, "The ranks of a program that is named after -- (default: 2)");
    options.flag("--json", request->json, "Print JSON");
    options.text("--out", "DIR", request->run.out, "Keep the records, the output and the tool's own files here");
    options.flag("--provider", request->provider, "Only print the paths of the reference provider, for LD_PRELOAD");
    declare_launch_options(options, request->run);
    return [request] { return check_tool(*request); };
}

} // namespace mpitcheck
