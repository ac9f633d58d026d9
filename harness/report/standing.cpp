#include "harness/report/standing.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

std::map<std::string, RuleCell> cells_of(const Run& run)
{
    std::map<std::string, RuleCell> cells;
    for (const RuleTally* tally : {&run.must, &run.other, &run.debugger}) {
        for (const std::string& id : tally->not_exercised)
            cells[id].standing = Standing::unexercised;
        for (const std::string& id : tally->held)
            cells[id].standing = Standing::held;
    }
    for (const Cause& cause : causes_of(run)) {
        RuleCell& cell = cells[cause.finding->rule];
        cell.standing = std::min(cell.standing, cause.finding->failing() ? Standing::broken : Standing::warned);
        cell.causes.push_back(cause);
    }
    for (const CaseResult& result : run.cases) {
        std::set<std::string> ids(result.rules.begin(), result.rules.end());
        for (const auto& checked : result.exercised)
            ids.insert(checked.first);
        for (const std::string& id : ids)
            cells[id].cases.push_back(&result);
    }
    return cells;
}

} // namespace

bool RuleRow::differs() const
{
    std::set<Standing> seen;
    for (const RuleCell& cell : cells)
        if (cell.standing <= Standing::held)
            seen.insert(cell.standing);
    return seen.size() > 1;
}

std::vector<RuleRow> rule_rows(const Results& results, const Catalogue& catalogue)
{
    std::vector<std::map<std::string, RuleCell>> columns(results.runs.size());
    std::ranges::transform(results.runs, columns.begin(), cells_of);
    std::vector<Rule> rules = catalogue.rules();
    std::set<std::string> own;
    for (const auto& column : columns)
        for (const auto& cell : column)
            if (!catalogue.find(cell.first) && own.insert(cell.first).second)
                rules.push_back(catalogue.get(cell.first));

    std::vector<RuleRow> rows;
    for (const Rule& rule : rules) {
        RuleRow row{rule};
        for (auto& column : columns) {
            RuleCell& cell = row.cells.emplace_back(std::move(column[rule.id]));
            // The tallies leave out an extension's rule whose cases all skipped.
            if (cell.standing == Standing::inapplicable && rule.level == Level::extension && !cell.cases.empty())
                cell.standing = Standing::unexercised;
        }
        if (std::ranges::any_of(row.cells, [](const RuleCell& it) { return it.standing != Standing::inapplicable; }))
            rows.push_back(std::move(row));
    }
    return rows;
}

std::string misuse_outcome(const CaseResult& result)
{
    if (const std::optional<std::string> name = result.text("error_class"))
        return *name;
    if (result.invalid_call)
        for (const Finding& finding : result.findings)
            if (finding.kind != Kind::wrong)
                return finding.kind == Kind::timeout ? "hang" : finding.actual;
    return "";
}

} // namespace mpitcheck
