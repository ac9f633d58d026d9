// Makes the calls of the cases `pmpi/tool/*` without a tool, and then under it.
#include "harness/cli/tool/checks.hpp"

#include "harness/cli/enquire.hpp"
#include "harness/cli/tool/pmpi_verdict.hpp"
#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

/// No pattern selects these, since they are auxiliary.
constexpr const char* survey_case = "pmpi/tool/survey";
constexpr const char* between_groups_case = "pmpi/tool/intercommunicators";
const std::map<std::string, std::string> start_cases{{"MPI_Init", "pmpi/tool/init"},
                                                     {"MPI_Init_thread", "pmpi/tool/init_thread"}};
const Names call_cases{"pmpi/tool/messages",  "pmpi/tool/collectives", between_groups_case,
                       "pmpi/tool/one_sided", "pmpi/tool/files",       "pmpi/tool/objects",
                       "pmpi/tool/datatypes", "pmpi/tool/environment", "pmpi/tool/tool_interface"};
const Names fortran_cases{"pmpi/tool/fortran_mpif_h", "pmpi/tool/fortran_mpi", "pmpi/tool/fortran_mpi_f08"};

bool wraps(const ToolVerdict& verdict, const std::string& function)
{
    return std::ranges::count(verdict.wraps.c, function) > 0;
}

/// The function that starts MPI past a tool which wraps the other; empty if it wraps both or neither.
std::string missed_start(const ToolVerdict& verdict)
{
    if (wraps(verdict, "MPI_Init") == wraps(verdict, "MPI_Init_thread"))
        return "";
    return wraps(verdict, "MPI_Init") ? "MPI_Init_thread" : "MPI_Init";
}

bool wraps_only_start_and_end(const ToolVerdict& verdict)
{
    return verdict.wraps.large_count.empty() &&
           std::ranges::includes(Names{"MPI_Finalize", "MPI_Init", "MPI_Init_thread"}, verdict.wraps.c);
}

/// An entry that may come by chance is about the state of a process, and not about one play.
std::string plays_that_kill(const Baseline& baseline)
{
    Names patterns;
    for (const KnownFinding& entry : baseline.known)
        if (entry.rule == "pmpi.workload.ends" && !entry.subject.empty() && entry.needs.empty() && !entry.flaky)
            patterns.push_back(entry.subject);
    return join(patterns, "\n");
}

void append(Run& all, const Run& more)
{
    std::ranges::copy(more.cases, std::back_inserter(all.cases));
}

Run watched(WatchedRuns& runs, const char* name, const Names& cases, Collector& found, const std::string& excuse = "")
{
    Sightings mistakes;
    Run run = runs.cases(name, cases, {}, mistakes);
    found.add(mistakes, {}, "", excuse);
    return run;
}

bool has_findings(const CaseResult& result)
{
    return !all_findings(result).empty();
}

/// These cases need their control only where they fail.
void try_alone(WatchedRuns& runs, const std::string& name, const Names& cases, Run& plain, Run& under_tool,
               Collector& found, const std::string& excuse = "")
{
    const Run run = watched(runs, (name + "-tool").c_str(), cases, found, excuse);
    append(under_tool, run);
    if (std::ranges::any_of(run.cases, has_findings))
        append(plain, runs.cases_without_tool(name + "-plain", cases));
}

void try_starts(WatchedRuns& runs, Run& plain, Run& under_tool, Collector& found)
{
    const std::string missed = missed_start(found.verdict());
    Names cases;
    for (const auto& [function, id] : start_cases)
        if (function != missed)
            cases.push_back(id);
    try_alone(runs, "start", cases, plain, under_tool, found);
    if (!missed.empty())
        try_alone(runs, "missed-start", {start_cases.at(missed)}, plain, under_tool, found,
                  fmt::format("that is in a program which starts with {}, past the tool", missed));
    const bool spoils_init_thread = std::ranges::any_of(under_tool.cases, [](const CaseResult& result) {
        return std::ranges::count(all_findings(result), "MPI_Init_thread", &Finding::call) > 0;
    });
    if (spoils_init_thread && missed != "MPI_Init_thread")
        runs.start_by_plain_init();
}

} // namespace

std::string survey_tool(WatchedRuns& runs, Collector& found)
{
    // The watcher has functions that the library may lack, so it stays away if it can.
    Run run = runs.cases_without_watcher("survey", {survey_case});
    if (!result_of(run, survey_case).text("mpi_of_tool")) {
        // A tool may use MPI_T as it is loaded, and die of that.
        const ProgramRun sample = runs.program({}, time_for_program(runs.request()));
        run = watched(runs, "survey-watched", {survey_case}, found);
        if (!result_of(run, survey_case).text("mpi_of_tool") && runs.uses_mpit({}) && sample.crashed) {
            found.add(sample.mistakes);
            found.add(sample.ending);
            return "";
        }
    }
    const CaseResult& survey = result_of(run, survey_case);
    // The worker has loaded it, so it is the launch that fails.
    if (survey.id == survey_case && survey.status == Status::error)
        throw HarnessError(fmt::format("target {}: {}", runs.target().name, trouble_of(survey)));
    add_survey(survey, found.verdict());
    if (missed_start(found.verdict()) == "MPI_Init_thread")
        runs.start_by_plain_init();
    return misfit_of(survey);
}

Names check_wrappers(WatchedRuns& runs, Collector& found)
{
    ToolVerdict& verdict = found.verdict();
    Run plain, under_tool;
    try_starts(runs, plain, under_tool, found);

    runs.set_parameter("wrapped", join(verdict.wraps.c, " ") + " " + join(verdict.wraps.large_count, " ") + " " +
                                      join(verdict.fortran_not_called, " "));
    runs.set_parameter("fatal", plays_that_kill(runs.baseline()));
    Names cases = call_cases;
    // It takes a launch of its own.
    if (wraps_only_start_and_end(verdict))
        std::erase(cases, between_groups_case);
    const Run plain_calls = runs.cases_without_tool("calls-plain", cases);
    append(plain, plain_calls);
    Names controlled;
    std::string sound;
    for (const CaseResult& result : plain_calls.cases) {
        if (is_whole(result))
            controlled.push_back(result.id);
        sound += result.text("sound").value_or("");
    }
    runs.set_parameter("sound", sound);
    if (!controlled.empty())
        append(under_tool, watched(runs, "calls-tool", controlled, found));
    // A Fortran program starts MPI past a tool that wraps only the C function.
    const bool sees_fortran_start = std::ranges::count(verdict.fortran_not_called, "MPI_Init") > 0 ||
                                    (!wraps(verdict, "MPI_Init") && !wraps(verdict, "MPI_Init_thread"));
    if (!verdict.wraps.fortran.empty() && verdict.fortran_is_known)
        try_alone(runs, "fortran", fortran_cases, plain, under_tool, found,
                  sees_fortran_start ? "" : "that is in a Fortran program, whose MPI_Init the tool does not wrap");
    judge_wrappers(plain, under_tool, runs.files(), verdict);

    // Further runs are only to reach the tool's code.
    runs.set_parameter("wrapped", "");
    Names ordinary = split(sound, '>');
    std::erase_if(ordinary, [](const std::string& play) { return play.ends_with(" with large counts"); });
    runs.set_parameter("sound", join(ordinary, ">"));
    Names unspoiled;
    for (const CaseResult& result : under_tool.cases) {
        const auto is_wrapped = [&](const std::string& function) { return wraps(verdict, function); };
        const bool reaches_tool =
            std::ranges::count(controlled, result.id) > 0
                ? result.id != between_groups_case && std::ranges::any_of(names_in(result, "called"), is_wrapped)
                : result.id == fortran_cases.front() && is_whole(result) && sees_fortran_start;
        if (reaches_tool && !has_findings(result))
            unspoiled.push_back(result.id);
    }
    return unspoiled;
}

} // namespace mpitcheck
