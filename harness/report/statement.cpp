#include "harness/report/statement.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"
#include "harness/report/explain.hpp"
#include "harness/report/verdict_text.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

struct Area {
    const char* title;
    std::vector<std::string> rules; ///< patterns; a rule belongs to the first area that has it
};

const std::vector<Area> areas{{"Start and end", {"init.*"}},         {"Control variables", {"cvar.*"}},
                              {"Performance variables", {"pvar.*"}}, {"Categories", {"category.*"}},
                              {"Events", {"event.*", "source.*"}},   {"Threads", {"threads.*"}},
                              {"Profiling", {"pmpi.*", "abi.*"}},    {"Strings, types, errors", {"*"}}};

std::vector<AreaResult> results_by_area(const RuleTally& must)
{
    std::vector<AreaResult> results;
    for (const Area& area : areas) {
        const auto count = [&](const std::vector<std::string>& ids) -> std::size_t {
            return std::ranges::count_if(ids, [&](const std::string& id) {
                const auto has_it = [&](const Area& it) { return glob_match_any(it.rules, id); };
                return &*std::ranges::find_if(areas, has_it) == &area;
            });
        };
        results.push_back(
            {area.title, count(must.broken), count(must.held), count(must.undecided), count(must.not_exercised)});
    }
    return results;
}

std::string deaths_of(const std::vector<Bug>& bugs)
{
    std::vector<std::string> fatal, warned;
    for (const Bug& bug : bugs) {
        const Finding& finding = bug.finding();
        std::vector<std::string>& calls = bug.weight == Weight::failure ? fatal : warned;
        const std::string& place = finding.call.empty() ? finding.subject : finding.call;
        if (bug.harm == Harm::death && bug.weight != Weight::invalid_argument)
            calls.push_back(place.empty() ? "a process that is outside any call" : printable(place));
    }
    const auto listed = [](const std::vector<std::string>& calls) {
        const std::set<std::string> names(calls.begin(), calls.end());
        return join({names.begin(), names.end()}, ", ");
    };
    std::string text = fatal.empty() ? "No use that the standard requires to work was seen to crash or hang."
                                     : fmt::format("Legal use crashes or hangs, in {}.", listed(fatal));
    if (!warned.empty())
        text += fmt::format(" Among the warnings, it crashes or hangs in {}.", listed(warned));
    return text;
}

std::string offers_of(const Run& run)
{
    if (!run.offers)
        return "This run did not ask which variables and events the library offers. It need not offer any, and then "
               "breaks no rule about them.";
    std::vector<std::string> counts, lacking;
    for (const auto& [prefix, noun] :
         {std::pair{"cvar *", "control variable"}, std::pair{"pvar *", "performance variable"},
          std::pair{"event *", "event type"}}) {
        const std::size_t count = std::ranges::count_if(
            *run.offers, [pattern = prefix](const std::string& it) { return glob_match(pattern, it); });
        counts.push_back(counted(count, noun));
        if (count == 0)
            lacking.push_back(std::string(noun) + "s");
    }
    const std::string text =
        fmt::format("While MPI runs, the library offers {}, {} and {}.", counts[0], counts[1], counts[2]);
    return lacking.empty() ? text
                           : fmt::format("{} The standard allows that, but a tool finds no {} here, and the rules that "
                                         "need one could not be broken.",
                                         text, join(lacking, " or "));
}

std::vector<std::string> what_was_run(const Run& run, const Results& results)
{
    std::vector<std::string> lines = what_was_tested(run);
    if (!run.command.empty()) {
        std::vector<std::string> words{"mpitcheck"};
        std::ranges::copy(run.command, std::back_inserter(words));
        std::ranges::move(flags_of(run.options), std::back_inserter(words));
        lines.push_back("command: " + typed_command(words));
    }
    lines.push_back(case_counts(run));
    lines.push_back(fmt::format("{} ({})", surprises_of(run, results), yardstick_of(run)));
    std::ranges::copy(run.remarks, std::back_inserter(lines));
    return lines;
}

std::vector<std::string> surprises_in(const Run& run, const Results& results)
{
    std::set<std::string> lines;
    for (const CaseResult& result : run.cases) {
        if (result.status == Status::error)
            lines.insert("could not be judged: " + result.reason);
        if (result.status == Status::skip && result.required)
            lines.insert(fmt::format("{} is required, but skipped: {}", result.id, result.reason));
    }
    for (const Unmet& unmet : run.unmet)
        lines.insert(fmt::format("{}: {}: {}", unmet.label, unmet.case_id, unmet.text));
    for (const KnownFinding& entry : run.fixed)
        lines.insert(fmt::format("fixed: {}: {}", entry.rule, entry.actual));
    for (const std::string& reason : results.incomplete)
        lines.insert("incomplete: " + reason);
    return {lines.begin(), lines.end()};
}

BugRow row_of(const Bug& bug, const Run& run, const Catalogue& catalogue)
{
    const Finding& finding = bug.finding();
    const Rule rule = catalogue.get(finding.rule);
    const std::string section = rule.section(run.mpi.standard);
    return {kind_of(bug),
            title_of(bug.lead()),
            statement_of(rule, run, catalogue),
            fmt::format("{}, {}", section.empty() ? "outside the standard" : section, rule.id),
            std::string(trim(fmt::format("{} {}", finding.unconfirmed() ? doubt_of(finding) + "." : reason_of(bug),
                                         history_of(finding)))),
            {finding.upstream.empty() ? "" : "Upstream", finding.upstream}};
}

std::string as_sentence(std::string text)
{
    if (!text.empty())
        text.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(text.front())));
    return text.empty() ? text : text + '.';
}

} // namespace

const char* const statement_preface =
    "mpitcheck tests whether an MPI library gives profilers, tuners and debuggers what the MPI standard promises them. "
    "A must rule is its paraphrase of one requirement; the standard is the authority. A rule is not exercised if the "
    "library lacks the feature, or the run left it out.";

Statement statement_of(const Run& run, const Results& results, const Catalogue& catalogue)
{
    const std::vector<Bug> bugs = bugs_of(run, catalogue);
    Statement statement{title_of(run.mpi),
                        verdict_of(run),
                        {as_sentence(count_of_bugs(bugs)), as_sentence(comparison_with_neighbours(bugs, run)),
                         deaths_of(bugs), offers_of(run), as_sentence(freedoms_of(run)),
                         as_sentence(debugger_verdict_of(run)), as_sentence(transports_of(run))},
                        what_was_run(run, results),
                        results_by_area(run.must),
                        surprises_in(run, results)};
    std::erase(statement.summary, "");
    for (const Bug& bug : bugs) {
        if (bug.weight == Weight::invalid_argument)
            statement.invalid_arguments.push_back(invalid_argument_line(bug));
        else if (bug.weight == Weight::warning)
            statement.warnings.push_back(row_of(bug, run, catalogue));
        else
            (bug.finding().known ? statement.accepted_bugs : statement.new_bugs).push_back(row_of(bug, run, catalogue));
    }
    return statement;
}

} // namespace mpitcheck
