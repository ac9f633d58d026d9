#include "harness/cli/tool/pmpi_verdict.hpp"

#include "harness/cli/enquire.hpp"
#include "harness/model/format.hpp"
#include "harness/model/keys.hpp"
#include "harness/model/text.hpp"
#include "harness/report/causes.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

NameLists lists_in(const CaseResult& survey, const std::string& prefix)
{
    return {names_in(survey, prefix + ".c"), names_in(survey, prefix + ".large_count"),
            names_in(survey, prefix + ".fortran"), names_in(survey, prefix + ".other_forms")};
}

/// A subject may also be a workload, and a call may be an exit handler.
std::string function_of(const Finding& finding)
{
    for (std::string name : {finding.rule == same_results_rule ? finding.subject : "", finding.call}) {
        if (name.starts_with("PMPI_"))
            name.erase(0, 1);
        if (name.starts_with("MPI_") && name.find(' ') == std::string::npos)
            return name;
    }
    return "";
}

ToolFinding failure_of(const Finding& finding, const CaseResult& result, const ToolFiles& tool)
{
    ToolFinding failure{.function = function_of(finding), .kind = finding.kind, .rule = same_results_rule};
    failure.what = finding.kind == Kind::wrong && finding.call.empty()
                       ? fmt::format("{}, {}", finding.actual, finding.detail)
                       : sentence_of(finding);
    if (finding.kind != Kind::wrong && !finding.subject.empty() && finding.subject != failure.function)
        failure.what += fmt::format(", in '{}'", finding.subject);
    failure.location = tool.location_in(finding);
    failure.backtrace = finding.backtrace;
    failure.output = result.source + "/" + result.launch + "/" + stored::output;
    return failure;
}

/// A workload that crashes is played again to find the function, and is itself reported only if none is found. Its
/// timeout is never reported, since a busy machine can cause one.
std::vector<ToolFinding> failures_of(const Run& plain, const Run& under_tool, const ToolFiles& tool)
{
    std::set<Symptom> of_library;
    for (const CaseResult& result : plain.cases)
        for (const Finding& finding : all_findings(result))
            of_library.insert(symptom_of(finding));
    std::map<std::string, ToolFinding> by_function;
    for (const CaseResult& result : under_tool.cases) {
        std::vector<Finding> findings = all_findings(result);
        std::erase_if(findings, [&](const Finding& it) { return of_library.contains(symptom_of(it)); });
        const bool narrowed = std::ranges::count(findings, same_results_rule, &Finding::rule) > 0;
        for (const Finding& finding : findings) {
            if (!fails(finding.level) && (finding.kind != Kind::crash || narrowed))
                continue;
            ToolFinding failure = failure_of(finding, result, tool);
            // The play that first died says with which arguments.
            const auto first = std::ranges::find_if(findings, [&](const Finding& it) {
                return it.rule != same_results_rule && it.kind == finding.kind && it.call == finding.call;
            });
            if (finding.kind != Kind::wrong && finding.subject == failure.function && first != findings.end())
                failure.what += fmt::format(", in '{}'", first->subject);
            by_function.try_emplace(failure.function, failure);
        }
    }
    // What cannot be pinned on a function is likely to follow from one that can.
    if (by_function.size() > 1)
        by_function.erase("");
    std::vector<ToolFinding> failures;
    failures.reserve(by_function.size());
    for (const auto& [function, failure] : by_function)
        failures.push_back(failure);
    return failures;
}

void note_unjudged(const Run& run, const char* when, Names& reasons)
{
    std::map<std::string, Names> cases_by_reason;
    for (const CaseResult& result : run.cases) {
        const std::string part = result.id.substr(result.id.rfind('/') + 1);
        // A target need not have every support method of Fortran.
        if (result.unplanned || (part.starts_with("fortran") && result.status == Status::skip))
            continue;
        // The failure to start or end MPI is the result of those cases.
        const bool starts_mpi = part.starts_with("init") || part.starts_with("fortran");
        if (!is_whole(result) && !(starts_mpi && !all_findings(result).empty()))
            cases_by_reason[trouble_of(result)].push_back(part);
        for (const std::string& note : result.notes)
            if (glob_match_any({"*no function can be blamed*", "*of that kind were left out"}, note))
                cases_by_reason[note].push_back(part);
    }
    for (const auto& [reason, parts] : cases_by_reason)
        reasons.push_back(fmt::format("{}, {}: {}", join(parts, ", "), when, reason));
}

std::set<std::string> names_in_all(const Run& run, const std::string& value)
{
    std::set<std::string> all;
    for (const CaseResult& result : run.cases)
        for (const std::string& name : names_in(result, value))
            all.insert(name);
    return all;
}

} // namespace

Names names_in(const CaseResult& result, const std::string& value)
{
    Names names = split(result.text(value).value_or(""), ' ');
    std::erase(names, "");
    return names;
}

std::vector<Finding> all_findings(const CaseResult& result)
{
    std::vector<Finding> findings = result.findings;
    findings.insert(findings.end(), result.set_aside.begin(), result.set_aside.end());
    return findings;
}

bool is_whole(const CaseResult& result)
{
    return result.text("sound") || result.text("called") || result.text("called_from_fortran");
}

std::string misfit_of(const CaseResult& survey)
{
    const std::optional<std::string> own = survey.text("mpi_of_tool"), target = survey.text("mpi_of_target");
    if (!own || !target)
        return "it cannot be loaded: " + trouble_of(survey);
    return own->empty() || own == target ? ""
                                         : fmt::format("it is linked with {}, and the target with {}", *own, *target);
}

void add_survey(const CaseResult& survey, ToolVerdict& verdict)
{
    verdict.wraps = lists_in(survey, "wraps");
    verdict.misses = lists_in(survey, "misses");
    verdict.fortran_is_known = !names_in(survey, "fortran_methods").empty();
    verdict.fortran_not_called = names_in(survey, "wraps.in_fortran");
}

void judge_wrappers(const Run& plain, const Run& under_tool, const ToolFiles& tool, ToolVerdict& verdict)
{
    std::set<std::string> called = names_in_all(under_tool, "called");
    std::set<std::string> from_fortran = names_in_all(under_tool, "called_from_fortran");
    for (const ToolFinding& failure : failures_of(plain, under_tool, tool)) {
        verdict.failures.push_back(failure);
        called.insert(failure.function);
        from_fortran.insert(failure.function);
    }
    called.erase("");
    verdict.called.assign(called.begin(), called.end());
    for (const Names& wrapped : {verdict.wraps.c, verdict.wraps.large_count})
        std::ranges::set_difference(wrapped, called, std::back_inserter(verdict.not_called));
    verdict.fortran_was_called =
        std::erase_if(verdict.fortran_not_called, [&](const std::string& it) { return from_fortran.contains(it); }) > 0;
    note_unjudged(plain, "without the tool", verdict.unjudged);
    note_unjudged(under_tool, "under the tool", verdict.unjudged);
}

} // namespace mpitcheck
