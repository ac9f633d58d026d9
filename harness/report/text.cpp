#include "harness/report/causes.hpp"
#include "harness/report/report.hpp"
#include "harness/report/verdict_text.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

/// The report's parts in order of print, the most urgent last.
struct Sections {
    std::string skips, warnings, known, notices, errors, failures, verdicts;
};

std::string block(const std::string& label, const std::string& heading, const std::vector<std::string>& lines)
{
    std::string text = fmt::format("{:<5} {}\n", label, printable(heading));
    for (const std::string& line : lines)
        text += fmt::format("      {}\n", printable(line));
    return text + '\n';
}

std::string label_of(const Finding& finding)
{
    if (!finding.failing())
        return "WARN";
    if (finding.known)
        return "KNOWN";
    return finding.kind == Kind::crash ? "CRASH" : finding.kind == Kind::timeout ? "TIMEOUT" : "FAIL";
}

void add_findings(Sections& sections, const Run& run, const Catalogue& catalogue)
{
    for (const Cause& cause : causes_of(run)) {
        const Finding& finding = *cause.finding;
        if (finding.known && !finding.failing())
            continue;
        const CaseResult& first = *cause.cases.front();
        std::vector<std::string> lines = describe(cause, catalogue);
        lines.push_back("rerun: " + rerun_command(first, run));
        const std::string heading =
            fmt::format("{}  {}  ({})", title_of(run.mpi), title_of(first, run), standing_of(finding, run, catalogue));
        (!finding.failing() ? sections.warnings
         : finding.known    ? sections.known
                            : sections.failures) += block(label_of(finding), heading, lines);
    }
}

void add_reasons(Sections& sections, const Run& run)
{
    std::map<std::tuple<Status, bool, std::string>, std::vector<const CaseResult*>> groups;
    for (const CaseResult& result : run.cases)
        if (result.status == Status::skip || result.status == Status::error)
            groups[{result.status, result.required, result.reason}].push_back(&result);
    for (const auto& [key, cases] : groups) {
        const auto& [status, required, reason] = key;
        const std::string heading = fmt::format("{}  {}{}", title_of(run.mpi), title_of(*cases.front(), run),
                                                cases.size() > 1 ? fmt::format(" and {} more", cases.size() - 1) : "");
        std::vector<std::string> lines{reason};
        if (status == Status::error && !cases.front()->launch.empty())
            lines.push_back("records and output: " + cases.front()->launch);
        if (status == Status::error)
            sections.errors += block("ERROR", heading, lines);
        else if (required)
            sections.failures += block("FAIL", heading + "  (required, but skipped)", lines);
        else
            sections.skips += printable(fmt::format("skip  {}: {}", heading, reason)) + '\n';
    }
}

void add_notices(Sections& sections, const Run& run)
{
    std::map<std::string, std::map<Status, std::size_t>> repeats;
    for (const CaseResult& result : run.cases)
        ++repeats[rerun_command(result, run)][result.status];
    for (const auto& [command, statuses] : repeats) {
        std::vector<std::string> counts;
        for (const auto& [status, count] : statuses)
            counts.push_back(fmt::format("{} {}", count, name_of(status)));
        if (statuses.size() > 1)
            sections.notices += block("FLAKY", title_of(run.mpi) + "  " + join(counts, ", "), {"rerun: " + command});
    }
    for (const KnownFinding& entry : run.fixed)
        sections.notices +=
            block("FIXED", fmt::format("{}  {}", title_of(run.mpi), entry.rule),
                  {fmt::format("'{}' no longer shows; remove the entry at {}", entry.actual, entry.where)});
    for (const Unmet& unmet : run.unmet)
        sections.failures +=
            block("UNMET", fmt::format("{}  {}  ({})", title_of(run.mpi), unmet.case_id, unmet.where), {unmet.text});
}

std::string case_counts(const Run& run)
{
    std::vector<std::string> parts;
    for (const char* name : names_of(Status{})) {
        const auto has_status = [&](const CaseResult& result) { return name_of(result.status) == name; };
        const auto count = std::ranges::count_if(run.cases, has_status);
        const auto known =
            std::ranges::count_if(run.cases, [&](const CaseResult& it) { return has_status(it) && it.known; });
        if (count > 0)
            parts.push_back(fmt::format("{} {}{}", count, name, known > 0 ? fmt::format(" ({} known)", known) : ""));
    }
    return counted(run.cases.size(), "case") + (parts.empty() ? "" : ": " + join(parts, ", "));
}

std::string verdict(const Run& run, const Results& results)
{
    std::vector<std::string> lines;
    if (!run.must.broken.empty())
        lines.push_back("breaks " + join(run.must.broken, ", "));
    if (const std::string causes = cause_count_of(run); !causes.empty())
        lines.push_back(causes);
    lines.push_back(fmt::format("other rules: {} broken, {} held, {} not exercised", run.other.broken.size(),
                                run.other.held.size(), run.other.not_exercised.size()));
    lines.push_back(case_counts(run));
    lines.push_back(fmt::format("{} ({}{})", surprises_of(run, results),
                                run.baseline.empty() ? "no baseline" : "baseline " + run.baseline,
                                results.strict ? ", strict" : ""));
    std::string text = fmt::format("{}: {}\n", title_of(run.mpi), verdict_of(run));
    for (const std::string& line : lines)
        text += "      " + printable(line) + '\n';
    return text;
}

} // namespace

std::string text_report(const Results& results, const Catalogue& catalogue)
{
    Sections sections;
    for (const Run& run : results.runs) {
        add_reasons(sections, run);
        add_findings(sections, run, catalogue);
        add_notices(sections, run);
        sections.verdicts += verdict(run, results);
    }
    for (const std::string& reason : results.incomplete)
        sections.verdicts += "incomplete: " + printable(reason) + '\n';
    return sections.skips + (sections.skips.empty() ? "" : "\n") + sections.warnings + sections.known +
           sections.notices + sections.errors + sections.failures + sections.verdicts;
}

std::string text_of_findings(const Run& run, const Catalogue& catalogue)
{
    Sections sections;
    add_findings(sections, run, catalogue);
    return sections.warnings + sections.known + sections.failures;
}

} // namespace mpitcheck
