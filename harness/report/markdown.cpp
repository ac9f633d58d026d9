#include "harness/report/report.hpp"
#include "harness/report/statement.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

using markdown::literal;
using Rows = std::vector<std::vector<std::string>>;

/// GitHub refuses a job summary of more than 1 MiB.
constexpr std::size_t size_limit = 900'000;

std::vector<std::string> literals(std::vector<std::string> texts)
{
    std::ranges::transform(texts, texts.begin(), [](const std::string& text) { return literal(text); });
    return texts;
}

std::string list(const char* heading, const std::vector<std::string>& items)
{
    return items.empty() ? "" : fmt::format("### {}\n\n- {}\n\n", heading, join(literals(items), "\n- "));
}

std::string area_table(const Statement& statement)
{
    Rows rows;
    for (const AreaResult& area : statement.areas)
        rows.push_back({area.title, std::to_string(area.broken), std::to_string(area.held),
                        std::to_string(area.not_exercised) +
                            (area.undecided > 0 ? fmt::format(", and {} undecided", area.undecided) : "")});
    return "### The must rules of each area\n\n" + markdown::table({"Area", "Broken", "Held", "Not exercised"}, rows);
}

std::string reason_of(const BugRow& bug)
{
    return std::string(trim(literal(bug.reason) + " " + literal(bug.upstream)));
}

std::string bug_table(const char* heading, const std::vector<BugRow>& bugs)
{
    const bool has_reasons = std::ranges::any_of(bugs, [](const BugRow& it) { return !reason_of(it).empty(); });
    std::vector<std::string> heads{"Kind", "What happens", "Rule"};
    if (has_reasons)
        heads.emplace_back("Reason");
    Rows rows;
    for (const BugRow& bug : bugs) {
        rows.push_back({bug.kind, literal(bug.title), fmt::format("{} ({})", literal(bug.rule), literal(bug.section)),
                        reason_of(bug)});
        rows.back().resize(heads.size());
    }
    return rows.empty() ? "" : fmt::format("### {}\n\n{}", heading, markdown::table(heads, rows));
}

std::string text_of(const Statement& statement)
{
    std::vector<std::string> warnings;
    warnings.reserve(statement.warnings.size());
    for (const BugRow& bug : statement.warnings)
        warnings.emplace_back(
            trim(fmt::format("{} ({}). {}", literal(bug.title), literal(bug.section), reason_of(bug))));
    return fmt::format("## {0}\n\n**{0}: {1}.**\n\n{2}\n\n", literal(statement.library), literal(statement.verdict),
                       join(literals(statement.summary), "\n\n")) +
           list("What was tested", statement.tested) + area_table(statement) +
           list("Not as expected", statement.surprises) + bug_table("New bugs", statement.new_bugs) +
           bug_table("Accepted bugs", statement.accepted_bugs) +
           markdown::folded_list(about_warnings(warnings.size()), warnings) +
           markdown::folded_list(about_invalid_arguments(statement.invalid_arguments.size()),
                                 literals(statement.invalid_arguments));
}

} // namespace

std::string markdown_report(const Results& results, const Catalogue& catalogue)
{
    Rows overview;
    std::string statements;
    for (const Run& run : results.runs) {
        const Statement statement = statement_of(run, results, catalogue);
        overview.push_back(literals({statement.library, statement.verdict, statement.summary.front()}));
        statements += text_of(statement);
    }
    std::string text = fmt::format("# mpitcheck results\n\n{}\n\n", statement_preface) +
                       (overview.size() > 1 ? markdown::table({"Library", "Verdict", "In short"}, overview) : "") +
                       statements;
    if (text.size() > size_limit)
        text =
            text.substr(0, text.rfind('\n', size_limit)) + "\n\nThe rest is cut off; the HTML report has it all.\n\n";
    text.pop_back();
    return text;
}

} // namespace mpitcheck
