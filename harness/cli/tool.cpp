// mpitcheck tool: which names a preloadable PMPI tool replaces, and whether calls still work under it.
#include "harness/cli/commands.hpp"

#include "harness/cli/enquire.hpp"
#include "harness/cli/tool_verdict.hpp"
#include "harness/model/environment.hpp"
#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

struct Request {
    RunRequest run;
    std::string library;
    bool json = false;
};

/// No pattern selects these, since they are auxiliary.
const Names start_cases{"pmpi/tool/init", "pmpi/tool/init_thread"};
const Names call_cases{"pmpi/tool/messages",    "pmpi/tool/collectives",   "pmpi/tool/one_sided",
                       "pmpi/tool/files",       "pmpi/tool/objects",       "pmpi/tool/datatypes",
                       "pmpi/tool/environment", "pmpi/tool/tool_interface"};

/// One of the runs on a target. With --out, it is kept in TARGET/`name`.
Run run_on(const std::string& target, const char* name, RunRequest run, const std::vector<std::string>& cases)
{
    run.mpis = {target};
    // A tool writes its files where it runs, and some refuse to find those of an earlier launch.
    run.env.push_back(fmt::format("{}=1", own_directory_setting));
    if (!run.out.empty())
        run.out = (fs::path(run.out) / target / name).string();
    Results results = enquire(std::move(run), cases);
    if (!results.incomplete.empty())
        throw HarnessError(results.incomplete.front());
    return std::move(results.runs.front());
}

RunRequest with_tool(const Request& request)
{
    RunRequest run = request.run;
    run.launching.preload.insert(run.launching.preload.begin(), request.library);
    run.params.push_back("tool=" + request.library);
    return run;
}

ToolVerdict try_tool(Request request, const Run& survey)
{
    const std::string& target = survey.mpi.name;
    Run plain = run_on(target, "start-plain", request.run, start_cases);
    Run under_tool = run_on(target, "start-tool", with_tool(request), start_cases);
    if (needs_plain_init(survey, under_tool))
        request.run.env.push_back(fmt::format("{}=1", plain_init_setting));

    const Run plain_calls = run_on(target, "calls-plain", request.run, call_cases);
    std::ranges::copy(plain_calls.cases, std::back_inserter(plain.cases));
    if (const Names cases = cases_with_a_control(plain_calls); !cases.empty()) {
        request.run.params.push_back("unsound=" + unsound_workloads(plain_calls));
        std::ranges::copy(run_on(target, "calls-tool", with_tool(request), cases).cases,
                          std::back_inserter(under_tool.cases));
    }
    return judge_tool(survey, plain, under_tool);
}

/// Of the targets that the tool suits. One that the user has named must.
std::vector<Run> surveys_for(const Request& request)
{
    std::vector<Run> surveys;
    std::vector<std::string> misfits;
    for (const Target& target : targets_of(request.run)) {
        Run survey = run_on(target.name, "survey", with_tool(request), {tool_survey_case});
        const CaseResult& result = result_of(survey, tool_survey_case);
        // The worker has loaded it, so it is the launch that fails.
        if (result.id == tool_survey_case && result.status == Status::error)
            throw HarnessError(fmt::format("target {}: {}", target.name, trouble_of(result)));
        if (const std::string misfit = misfit_of(survey); misfit.empty())
            surveys.push_back(std::move(survey));
        else
            misfits.push_back(fmt::format("{} does not suit the target {}: {}", request.library, target.name, misfit));
    }
    if (surveys.empty() || (!misfits.empty() && !request.run.mpis.empty()))
        throw UsageError(join(misfits, "\n"));
    for (const std::string& misfit : misfits)
        fmt::print(stderr, "mpitcheck: left out: {}\n", printable(misfit));
    return surveys;
}

int check_tool(Request request)
{
    if (!fs::is_regular_file(request.library))
        throw UsageError(fmt::format("{}: no such file; name the tool's shared library", request.library));
    request.library = fs::absolute(request.library).lexically_normal().string();
    const std::string name = printable(fs::path(request.library).filename().string());
    std::vector<ToolVerdict> verdicts;
    for (const Run& survey : surveys_for(request)) {
        verdicts.push_back(try_tool(request, survey));
        if (!request.json)
            print((verdicts.size() > 1 ? "\n" : "") + tool_report_text(name, verdicts.back()));
    }
    if (request.json)
        print(tool_report_json(request.library, verdicts));
    if (std::ranges::any_of(verdicts, [](const ToolVerdict& it) { return !it.failures.empty(); }))
        return exit_unexpected;
    const auto is_judged = [](const ToolVerdict& it) { return it.unjudged.empty() && it.wrapped_and_called() > 0; };
    return std::ranges::all_of(verdicts, is_judged) ? exit_ok : exit_unjudged;
}

} // namespace

Action declare_tool(Options& options)
{
    const auto request = std::make_shared<Request>();
    options.text("LIBRARY", "", request->library, "The tool, a shared library that can be preloaded");
    options.require("LIBRARY");
    options.texts("--mpi", "NAME", request->run.mpis, "A target to try it on (default: all that it suits)");
    options.flag("--json", request->json, "Print JSON");
    options.text("--out", "DIR", request->run.out, "Keep the records, the output and the tool's own files here");
    declare_launch_options(options, request->run);
    return [request] { return check_tool(*request); };
}

} // namespace mpitcheck
