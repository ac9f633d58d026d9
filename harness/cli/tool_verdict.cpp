#include "harness/cli/tool_verdict.hpp"

#include "harness/cli/enquire.hpp"
#include "harness/model/format.hpp"
#include "harness/model/keys.hpp"
#include "harness/model/text.hpp"
#include "harness/report/causes.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

constexpr const char* tool_rule = "tool.same-results";

Names names_in(const CaseResult& result, const std::string& list)
{
    Names names = split(result.text(list).value_or(""), ' ');
    std::erase(names, "");
    return names;
}

NameLists lists_in(const CaseResult& survey, const std::string& prefix)
{
    return {names_in(survey, prefix + ".c"), names_in(survey, prefix + ".large_count"),
            names_in(survey, prefix + ".fortran"), names_in(survey, prefix + ".other_forms")};
}

/// The controls run under the tool too, so a failure that they excuse may still be caused by the tool.
std::vector<Finding> all_findings(const CaseResult& result)
{
    std::vector<Finding> findings = result.findings;
    findings.insert(findings.end(), result.set_aside.begin(), result.set_aside.end());
    return findings;
}

/// A case has come to its end if it has left its last value.
bool is_whole(const CaseResult& result)
{
    return result.text("unsound") || result.text("called");
}

ToolFailure failure_of(const Finding& finding)
{
    const bool names_function = finding.rule == tool_rule && !finding.subject.empty();
    ToolFailure failure{names_function ? finding.subject : finding.call, finding.kind};
    if (failure.function.starts_with("PMPI_"))
        failure.function.erase(0, 1);
    failure.what = finding.kind == Kind::wrong && finding.call.empty()
                       ? fmt::format("{}, {}", finding.actual, finding.detail)
                       : sentence_of(finding);
    return failure;
}

/// A workload that crashes is played again to find the function, and is itself reported only if none is found. Its
/// timeout is never reported, since a busy machine can cause one.
std::vector<ToolFailure> failures_of(const Run& plain, const Run& under_tool)
{
    std::set<Symptom> of_library;
    for (const CaseResult& result : plain.cases)
        for (const Finding& finding : all_findings(result))
            of_library.insert(symptom_of(finding));
    std::map<std::string, ToolFailure> by_function;
    for (const CaseResult& result : under_tool.cases) {
        std::vector<Finding> findings = all_findings(result);
        std::erase_if(findings, [&](const Finding& it) { return of_library.contains(symptom_of(it)); });
        const bool narrowed = std::ranges::count(findings, tool_rule, &Finding::rule) > 0;
        for (const Finding& finding : findings)
            if (fails(finding.level) || (finding.kind == Kind::crash && !narrowed))
                by_function.try_emplace(failure_of(finding).function, failure_of(finding));
    }
    std::vector<ToolFailure> failures;
    failures.reserve(by_function.size());
    for (const auto& [function, failure] : by_function)
        failures.push_back(failure);
    return failures;
}

void note_unjudged(const Run& run, const char* when, Names& reasons)
{
    std::map<std::string, Names> cases_by_reason;
    for (const CaseResult& result : run.cases) {
        if (result.unplanned)
            continue;
        const std::string part = result.id.substr(result.id.rfind('/') + 1);
        // The failure to start or end MPI is the result of those cases.
        if (!is_whole(result) && !(part.starts_with("init") && !all_findings(result).empty()))
            cases_by_reason[trouble_of(result)].push_back(part);
        for (const std::string& note : result.notes)
            if (note.find("no function can be blamed") != std::string::npos)
                cases_by_reason[note].push_back(part);
    }
    for (const auto& [reason, parts] : cases_by_reason)
        reasons.push_back(fmt::format("{}, {}: {}", join(parts, ", "), when, reason));
}

} // namespace

std::string misfit_of(const Run& survey)
{
    const CaseResult& result = result_of(survey, tool_survey_case);
    const std::optional<std::string> own = result.text("mpi_of_tool"), target = result.text("mpi_of_target");
    if (!own || !target)
        return "it cannot be loaded: " + trouble_of(result);
    if (!own->empty() && own != target)
        return fmt::format("it is linked with {}, and the target with {}", *own, *target);
    const NameLists wraps = lists_in(result, "wraps");
    return wraps.c.empty() && wraps.large_count.empty() && wraps.fortran.empty() ? "it replaces no MPI function" : "";
}

bool needs_plain_init(const Run& survey, const Run& starts_under_tool)
{
    const Names wrapped = names_in(result_of(survey, tool_survey_case), "wraps.c");
    if (std::ranges::count(wrapped, "MPI_Init_thread") == 0)
        return std::ranges::count(wrapped, "MPI_Init") > 0;
    return std::ranges::any_of(starts_under_tool.cases, [](const CaseResult& result) {
        return std::ranges::count(all_findings(result), "MPI_Init_thread", &Finding::call) > 0;
    });
}

std::string unsound_workloads(const Run& plain)
{
    std::string all;
    for (const CaseResult& result : plain.cases)
        all += result.text("unsound").value_or("");
    return all;
}

std::vector<std::string> cases_with_a_control(const Run& plain)
{
    std::vector<std::string> ids;
    for (const CaseResult& result : plain.cases)
        if (is_whole(result))
            ids.push_back(result.id);
    return ids;
}

ToolVerdict judge_tool(const Run& survey, const Run& plain, const Run& under_tool)
{
    const CaseResult& surveyed = result_of(survey, tool_survey_case);
    ToolVerdict verdict{.mpi = plain.mpi,
                        .wraps = lists_in(surveyed, "wraps"),
                        .misses = lists_in(surveyed, "misses"),
                        .fortran_is_known = !names_in(surveyed, "fortran_methods").empty(),
                        .failures = failures_of(plain, under_tool)};
    std::set<std::string> called;
    for (const CaseResult& result : under_tool.cases)
        for (const std::string& function : names_in(result, "called"))
            called.insert(function);
    for (const ToolFailure& failure : verdict.failures)
        if (failure.function.starts_with("MPI_") && failure.function.find(' ') == std::string::npos)
            called.insert(failure.function);
    verdict.called.assign(called.begin(), called.end());
    for (const Names& wrapped : {verdict.wraps.c, verdict.wraps.large_count})
        std::ranges::set_difference(wrapped, called, std::back_inserter(verdict.not_called));
    note_unjudged(plain, "without the tool", verdict.unjudged);
    note_unjudged(under_tool, "under the tool", verdict.unjudged);
    return verdict;
}

} // namespace mpitcheck
