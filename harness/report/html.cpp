#include "harness/report/html_parts.hpp"
#include "harness/report/standing.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <algorithm>

namespace mpitcheck {

std::string html::escaped(std::string_view text)
{
    std::string safe;
    for (const char letter : printable(text)) {
        if (std::string_view("<>&\"'").find(letter) == std::string_view::npos)
            safe += letter;
        else
            safe += fmt::format("&#{};", static_cast<int>(letter));
    }
    return safe;
}

namespace {

using html::escaped;

constexpr std::size_t cases_shown = 8;

/// A sign and a word, so that no standing depends on its colour.
std::string label_of(const RuleCell& cell)
{
    constexpr std::array labels{"&#x2717; broken", "! warned", "&#x2713; held", "? not run", "n/a"};
    const bool fresh = std::ranges::any_of(cell.causes, [](const Cause& it) { return !it.finding->known; });
    return labels.at(static_cast<std::size_t>(cell.standing)) + std::string(fresh ? " (new)" : "");
}

std::string column_heads(const Results& results, const char* first)
{
    std::string text = fmt::format("<thead><tr><th scope=col>{}", first);
    for (const Run& run : results.runs)
        text += "<th scope=col>" + escaped(title_of(run.mpi));
    return text + "</thead>\n";
}

template <class Names>
std::string menu(const char* id, const char* label, const Names& names)
{
    std::string text = fmt::format("<label>{} <select id={}><option value=''>all", label, id);
    for (const auto& name : names)
        text += fmt::format("<option value='{0}'>{0}", escaped(name));
    return text + "</select></label>";
}

std::string filters(const std::vector<RuleRow>& rows)
{
    std::set<std::string> areas;
    for (const RuleRow& row : rows)
        areas.insert(row.area());
    return "<form id=filters><label>Search <input id=search type=search></label>" + menu("area", "Area", areas) +
           menu("level", "Level", std::array{"must", "should", "robustness", "extension"}) +
           menu("status", "Status", names_of(Standing{})) +
           "<label><input id=differs type=checkbox> Differs between libraries</label>"
           "<output id=shown aria-live=polite></output></form>\n";
}

/// What the dialog shows for a cell.
std::string evidence(const RuleCell& cell, const Run& run, const Catalogue& catalogue,
                     const std::vector<Reproducer>& reproducers)
{
    std::string text;
    const std::vector<Bug> bugs = bugs_of(cell.causes, catalogue);
    for (const Bug& bug : bugs) {
        text += fmt::format("<details{}><summary>{}</summary><pre>", bugs.size() == 1 ? " open" : "",
                            escaped(title_of(bug.lead())));
        const std::string whole =
            as_plain_text(explanation(bug, run, catalogue, untried_program(bug, run, reproducers)));
        for (const std::string& line : split(whole, '\n'))
            text += escaped(line) + '\n';
        text += "</pre></details>";
    }
    if (!cell.causes.empty())
        return text;
    if (cell.cases.empty())
        return "<p>No case of this run checks the rule.</p>";
    for (std::size_t i = 0; i < std::min(cell.cases.size(), cases_shown); ++i) {
        const CaseResult& result = *cell.cases[i];
        text += "<li>" + escaped(fmt::format("{}: {}{}{}", result.id, name_of(result.status),
                                             result.reason.empty() ? "" : ", ", result.reason));
    }
    if (cell.cases.size() > cases_shown)
        text += fmt::format("<li>and {} more", cell.cases.size() - cases_shown);
    return "<ul>" + text + "</ul>";
}

std::string rule_matrix(const Results& results, const Catalogue& catalogue, const std::vector<Reproducer>& reproducers)
{
    const std::vector<RuleRow> rows = rule_rows(results, catalogue);
    std::string text = "<section id=rules><h2>Rules</h2><p>Arrow keys move between cells, and Enter opens one. Only "
                       "<i>must</i> rules decide a verdict.</p>" +
                       filters(rows) + "<table id=matrix>" + column_heads(results, "Rule") + "<tbody>";
    for (const RuleRow& row : rows) {
        text +=
            fmt::format("<tr data-area='{}' data-level={}{}><th scope=row><code>{}</code> <i>{}</i><small>{}</small>",
                        escaped(row.area()), name_of(row.rule.level), row.differs() ? " data-differs" : "",
                        escaped(row.rule.id), name_of(row.rule.level), escaped(row.rule.text));
        for (std::size_t i = 0; i < row.cells.size(); ++i) {
            const RuleCell& cell = row.cells[i];
            text +=
                fmt::format("<td data-status='{}'><button tabindex=-1>{}</button><template>{}</template>",
                            name_of(cell.standing), label_of(cell),
                            cell.standing == Standing::inapplicable
                                ? "<p>The rule is not part of the version that this library claims, or of this run.</p>"
                                : evidence(cell, results.runs[i], catalogue, reproducers));
        }
        text += '\n';
    }
    return text + "</tbody></table></section>\n<dialog id=evidence aria-labelledby=about><form method=dialog>"
                  "<h2 id=about></h2><button>Close</button></form><div id=findings></div></dialog>\n";
}

std::string misuse_table(const Results& results)
{
    std::map<std::string, std::vector<std::string>> rows;
    for (std::size_t i = 0; i < results.runs.size(); ++i) {
        for (const CaseResult& result : results.runs[i].cases) {
            std::string outcome = misuse_outcome(result);
            if (outcome.empty())
                continue;
            if (outcome.starts_with("MPI_T_ERR_"))
                outcome.erase(0, std::string_view("MPI_T_ERR_").size());
            std::vector<std::string>& cells = rows[result.id];
            cells.resize(results.runs.size(), "<td>not run");
            cells[i] = (result.findings.empty() ? "<td>" : "<td data-status=warned>! ") + escaped(outcome);
        }
    }
    if (rows.empty())
        return "";
    std::string text = "<section id=misuse><h2>Error classes</h2><p>What each library does with an invalid call, "
                       "without the prefix <code>MPI_T_ERR_</code>. The standard leaves most of these undefined; "
                       "! marks an outcome other than the code that its table suggests.</p><table>" +
                       column_heads(results, "Misuse");
    for (const auto& [id, cells] : rows)
        text += fmt::format("<tr><th scope=row><code>{}</code>{}\n", escaped(id), join(cells, ""));
    return text + "</table></section>\n";
}

} // namespace

std::string html_page(const Results& results, const Catalogue& catalogue, const std::vector<Reproducer>& reproducers,
                      const std::vector<MatrixSet>& profiles)
{
    const bool judged = !results.runs.empty();
    const std::string misuse = misuse_table(results);
    const std::string traffic = html::heat_maps(results, profiles);
    const std::string links = std::string(judged ? "<a href=#rules>Rules</a>" : "") +
                              (misuse.empty() ? "" : "<a href=#misuse>Error classes</a>") +
                              (traffic.empty() ? "" : "<a href=#traffic>Traffic matrices</a>");
    return fmt::format(
        "<!DOCTYPE html>\n<html lang=en><meta charset=utf-8><meta http-equiv=Content-Security-Policy content=\""
        "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">"
        "<meta name=viewport content='width=device-width, initial-scale=1'><title>mpitcheck results</title>\n"
        "<style>{}</style>\n<header><h1>mpitcheck results</h1><nav>{}</nav></header><main>\n{}{}{}</main>\n{}</html>\n",
        html::style, links,
        judged ? html::statements(results, catalogue) + rule_matrix(results, catalogue, reproducers) : "", misuse,
        traffic, judged ? fmt::format("<script>{}</script>\n", html::script) : "");
}

} // namespace mpitcheck
