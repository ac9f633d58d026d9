// What the page opens with, for a reader who does not know the rules.
#include "harness/report/html_parts.hpp"
#include "harness/report/statement.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <algorithm>

namespace mpitcheck::html {
namespace {

std::string linked(const Line& line)
{
    if (!is_web_address(line.link))
        return escaped(trim(line.text + " " + line.link));
    return fmt::format("<a href='{}'>{}</a>", escaped(line.link), escaped(line.text));
}

const char* class_of(const Statement& statement)
{
    if (statement.verdict.starts_with("conforms"))
        return "conforms";
    return statement.verdict.starts_with("does not") ? "fails" : "open";
}

std::string bar(const AreaResult& area)
{
    const std::size_t unchecked = area.not_exercised + area.undecided;
    if (area.broken + area.held + unchecked == 0)
        return "<td class=area><small>no rules</small>";
    std::vector<std::string> counts;
    for (const auto& [count, words] :
         {std::pair{area.broken, "<b>{} broken</b>"}, std::pair{area.held, "{} held"},
          std::pair{area.undecided, "{} undecided"}, std::pair{area.not_exercised, "{} not exercised"}})
        if (count > 0)
            counts.push_back(fmt::format(fmt::runtime(words), count));
    return fmt::format(
        "<td class=area><div class=bar aria-hidden=true><i class=broken style='flex:{}'></i>"
        "<i class=held style='flex:{}'></i><i class=unchecked style='flex:{}'></i></div><small>{}</small>",
        area.broken, area.held, unchecked, join(counts, "<br>"));
}

std::string area_heads(const Statement& statement)
{
    std::string text;
    for (const AreaResult& area : statement.areas)
        text += "<th scope=col class=area>" + area.title;
    return text;
}

std::string bars(const Statement& statement)
{
    std::string text;
    for (const AreaResult& area : statement.areas)
        text += bar(area);
    return text;
}

std::string overview(const std::vector<Statement>& statements)
{
    std::string text =
        "<section id=overview><table class=areas><thead><tr><th scope=col class=library>Library and verdict"
        "<th scope=col>In short" +
        area_heads(statements.front()) + "</thead>\n";
    for (const Statement& statement : statements) {
        const std::string& verdict = statement.verdict;
        text += fmt::format("<tr><th scope=row><a href=#library{}>{}</a><span class={}>{}</span><td>{}{}\n",
                            &statement - statements.data() + 1, escaped(statement.library), class_of(statement),
                            escaped(verdict.substr(0, verdict.rfind(": ", verdict.rfind(" must rule")))),
                            escaped(statement.summary.front()), bars(statement));
    }
    return text + "</table></section>\n";
}

std::string list(const std::vector<std::string>& items)
{
    std::string text;
    for (const std::string& item : items)
        text += "<li>" + escaped(item);
    return "<ul>" + text + "</ul>";
}

std::string bug_table(const std::vector<BugRow>& bugs)
{
    const bool has_reasons =
        std::ranges::any_of(bugs, [](const BugRow& it) { return !it.reason.empty() || !it.upstream.link.empty(); });
    std::string text =
        "<table class=bugs><thead><tr><th scope=col class=kind>Kind<th scope=col>What happens<th scope=col>Rule";
    text += has_reasons ? "<th scope=col>Reason</thead>\n" : "</thead>\n";
    for (const BugRow& bug : bugs) {
        text += fmt::format("<tr><td>{}<td>{}<td>{}<small>{}</small>", bug.kind, escaped(bug.title), linked(bug.rule),
                            escaped(bug.section));
        text += has_reasons ? fmt::format("<td>{} {}\n", escaped(bug.reason), linked(bug.upstream)) : "\n";
    }
    return text + "</table>";
}

std::string text_of(const Statement& statement, std::size_t number)
{
    std::string text =
        fmt::format("<section class=statement id=library{0}><h2>{1}</h2><p class='verdict {2}'>{1}: {3}.</p>", number,
                    escaped(statement.library), class_of(statement), escaped(statement.verdict));
    for (const std::string& sentence : statement.summary)
        text += fmt::format("<p>{}</p>", escaped(sentence));
    text += "<h3>What was tested</h3>" + list(statement.tested);
    text += fmt::format("<h3>The must rules of each area</h3><table class=areas><thead><tr>{}</thead><tr>{}</table>\n",
                        area_heads(statement), bars(statement));
    if (!statement.surprises.empty())
        text += "<h3>Not as expected</h3>" + list(statement.surprises);
    if (!statement.new_bugs.empty())
        text += "<h3>New bugs</h3>" + bug_table(statement.new_bugs);
    if (!statement.accepted_bugs.empty())
        text += "<h3>Accepted bugs</h3>" + bug_table(statement.accepted_bugs);
    if (!statement.warnings.empty())
        text += fmt::format("<details><summary>{}</summary>{}</details>", about_warnings(statement.warnings.size()),
                            bug_table(statement.warnings));
    if (!statement.invalid_arguments.empty())
        text +=
            fmt::format("<details><summary>{}</summary>{}</details>",
                        about_invalid_arguments(statement.invalid_arguments.size()), list(statement.invalid_arguments));
    return text + "</section>\n";
}

} // namespace

std::string statements(const Results& results, const Catalogue& catalogue)
{
    std::vector<Statement> all;
    std::string text;
    for (const Run& run : results.runs) {
        all.push_back(statement_of(run, results, catalogue));
        text += text_of(all.back(), all.size());
    }
    return fmt::format("<p>{}</p>\n{}{}", statement_preface, all.size() > 1 ? overview(all) : "", text);
}

} // namespace mpitcheck::html
