#include "harness/report/causes.hpp"
#include "harness/report/report.hpp"
#include "harness/report/verdict_text.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <algorithm>
#include <cctype>

namespace mpitcheck {
namespace {

/// GitHub refuses a job summary of more than 1 MiB.
constexpr std::size_t size_limit = 900'000;
constexpr std::size_t cell_limit = 300;

/// Text that stays text in a table cell, whatever it holds.
std::string literal(const std::string& raw)
{
    const std::string text = printable(raw.size() > cell_limit ? raw.substr(0, cell_limit) + "..." : raw);
    const auto in_word = [&](std::size_t at) {
        return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
    };
    std::string safe;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const bool starts_link = text.compare(i, 3, "://") == 0 || (i >= 3 && text.compare(i - 3, 4, "www.") == 0);
        if (std::string_view("\\`*[]<>|&~#@$").find(text[i]) != std::string_view::npos || starts_link ||
            (text[i] == '_' && !(in_word(i - 1) && in_word(i + 1))))
            safe += '\\';
        safe += text[i] == '\n' || text[i] == '\t' ? ' ' : text[i];
    }
    return safe;
}

std::string row(std::vector<std::string> cells)
{
    std::ranges::transform(cells, cells.begin(), literal);
    return "| " + join(cells, " | ") + " |\n";
}

std::string table(const std::vector<std::string>& heads, const std::string& rows)
{
    return row(heads) + "|" + join(std::vector<std::string>(heads.size(), "---"), "|") + "|\n" + rows + '\n';
}

std::string verdicts(const Results& results)
{
    std::string rows;
    for (const Run& run : results.runs)
        rows += row({title_of(run.mpi), verdict_of(run), std::to_string(run.cases.size()),
                     std::to_string(std::ranges::count(run.cases, Status::skip, &CaseResult::status)),
                     std::to_string(std::ranges::count(run.cases, Status::error, &CaseResult::status)),
                     std::to_string(run.unexpected_count(results.strict))});
    return table({"Library", "Verdict", "Cases", "Skipped", "Errors", "Unexpected"}, rows);
}

std::string outcome_of(const Cause& cause)
{
    // The detail and the subjects vary between machines, and belong to `explain`.
    Finding finding = *cause.finding;
    finding.detail.clear();
    return sentence_of(finding);
}

std::string surprises(const Results& results)
{
    std::string rows;
    for (const Run& run : results.runs) {
        const std::string library = title_of(run.mpi);
        for (const Cause& cause : causes_of(run))
            if ((cause.finding->failing() || results.strict) && !cause.finding->known)
                rows += row({library, title_of(*cause.cases.front(), run),
                             fmt::format("{}: {}", cause.finding->rule, outcome_of(cause))});
        for (const Unmet& unmet : run.unmet)
            rows += row({library, unmet.case_id, unmet.label + ": " + unmet.text});
        std::set<std::string> errors;
        for (const CaseResult& result : run.cases) {
            if (result.status == Status::error && errors.insert(result.reason).second)
                rows += row({library, title_of(result, run), "could not be judged: " + result.reason});
            if (result.status == Status::skip && result.required)
                rows += row({library, title_of(result, run), "required, but skipped: " + result.reason});
        }
        for (const KnownFinding& entry : run.fixed)
            rows += row({library, entry.case_pattern, fmt::format("fixed: {}: {}", entry.rule, entry.actual)});
    }
    return rows.empty() ? "" : "## Not as the baselines expect\n\n" + table({"Library", "Case", "What"}, rows);
}

std::string findings(const Run& run, const Catalogue& catalogue)
{
    // Causes under one rule that a baseline gives one reason for are one row.
    std::map<std::tuple<Level, std::string, std::string>, std::vector<Cause>> groups;
    std::set<std::string> warned;
    for (const Cause& cause : causes_of(run)) {
        const Finding& finding = *cause.finding;
        if (finding.failing())
            groups[{finding.level, finding.rule, finding.known ? finding.reason : outcome_of(cause)}].push_back(cause);
        else
            warned.insert(finding.rule);
    }
    std::string rows;
    for (const auto& [key, causes] : groups) {
        const Finding& finding = *causes.front().finding;
        const std::string section = catalogue.get(finding.rule).section(run.mpi.standard);
        rows += row(
            {finding.rule, section.empty() ? "extension" : section,
             outcome_of(causes.front()) + (causes.size() > 1 ? fmt::format(", and {} more", causes.size() - 1) : ""),
             finding.known ? finding.reason : "new", causes.front().cases.front()->id});
    }
    std::string text = fmt::format("## {}\n\n", literal(title_of(run.mpi)));
    if (const std::string causes = cause_count_of(run); !causes.empty())
        text += fmt::format("The broken must rules have {}.\n\n", literal(causes));
    if (const std::string debuggers = debugger_verdict_of(run); !debuggers.empty())
        text += fmt::format("Rules of the {}.\n\n", debuggers);
    text +=
        rows.empty() ? "No case found a failure.\n\n" : table({"Rule", "Section", "Finding", "Cause", "Case"}, rows);
    if (!warned.empty()) {
        std::vector<std::string> names(warned.size());
        std::ranges::transform(warned, names.begin(), literal);
        text += fmt::format("Warnings, which break no requirement: {}.\n\n", join(names, ", "));
    }
    return text;
}

} // namespace

std::string markdown_report(const Results& results, const Catalogue& catalogue)
{
    std::string text = "# mpitcheck results\n\n" + verdicts(results);
    for (const std::string& reason : results.incomplete)
        text += fmt::format("**Incomplete:** {}\n\n", literal(reason));
    text += surprises(results);
    for (const Run& run : results.runs)
        text += findings(run, catalogue);
    if (text.size() > size_limit)
        text =
            text.substr(0, text.rfind('\n', size_limit)) + "\n\nThe rest is cut off; the HTML report has it all.\n\n";
    text.pop_back();
    return text;
}

} // namespace mpitcheck
