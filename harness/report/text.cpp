#include "harness/report/bugs.hpp"
#include "harness/report/measured.hpp"
#include "harness/report/report.hpp"
#include "harness/report/verdict_text.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <algorithm>
#include <numeric>

namespace mpitcheck {
namespace {

constexpr std::size_t signs_shown = 8;

/// The codes of a terminal.
enum class Colour { red = 31, green = 32, yellow = 33, magenta = 35, cyan = 36 };

std::string painted(const std::string& text, Colour colour, const TextStyle& style)
{
    return style.colour ? fmt::format("\033[1;{}m{}\033[0m", static_cast<int>(colour), text) : text;
}

std::string indented(const std::vector<std::string>& lines)
{
    std::string text;
    for (const std::string& line : lines)
        text += fmt::format("      {}\n", printable(line));
    return text;
}

std::string label_of(const Finding& finding)
{
    if (!finding.failing())
        return "WARN";
    if (finding.known)
        return "KNOWN";
    return finding.kind == Kind::crash ? "CRASH" : finding.kind == Kind::timeout ? "TIMEOUT" : "FAIL";
}

/// Whether it makes the run fail.
bool is_unexpected(const Finding& finding, bool strict)
{
    return !finding.known && (finding.failing() || strict);
}

/// A bug that is partly new is in two of these, so that what is known of it hides nothing.
struct SortedBugs {
    std::vector<Bug> unexpected, undecided, warnings, known;
};

SortedBugs sorted_bugs(const Run& run, const Catalogue& catalogue)
{
    std::vector<Cause> unexpected, undecided, warnings, known;
    std::set<int> failing;
    const std::vector<Cause> causes = causes_of(run);
    for (const Cause& cause : causes)
        if (is_unexpected(*cause.finding, run.options.strict) && cause.finding->bug != 0)
            failing.insert(cause.finding->bug);
    for (const Cause& cause : causes) {
        const Finding& finding = *cause.finding;
        if (finding.known)
            known.push_back(cause);
        else if (is_unexpected(finding, run.options.strict) || failing.contains(finding.bug))
            unexpected.push_back(cause);
        else
            (finding.undecided ? undecided : warnings).push_back(cause);
    }
    return {bugs_of(unexpected, catalogue), bugs_of(undecided, catalogue), bugs_of(warnings, catalogue),
            bugs_of(known, catalogue)};
}

std::vector<std::string> lines_of(const Bug& bug, const Run& run, const Catalogue& catalogue)
{
    std::vector<std::string> lines = describe(bug.lead(), catalogue);
    for (std::size_t i = 1; i < std::min(bug.causes.size(), signs_shown + 1); ++i)
        lines.push_back(fmt::format("also: {} [{}]", title_of(bug.causes[i]), bug.causes[i].finding->rule));
    if (bug.causes.size() > signs_shown + 1)
        lines.push_back(fmt::format("and {} more of the kind", bug.causes.size() - signs_shown - 1));
    lines.emplace_back(trim(history_of(bug.finding()) + " " + bug.finding().upstream));
    lines.push_back("rerun: " + rerun_command(*bug.lead().cases.front(), run));
    std::erase(lines, "");
    return lines;
}

/// The blocks of the report, by kind. What makes a run fail is always listed, and the rest only if it is verbose.
class Blocks {
public:
    explicit Blocks(const TextStyle& style) : style_(style) {}

    void add_findings(const Run& run, const Catalogue& catalogue)
    {
        const auto block_of = [&](const Bug& bug, Colour colour) {
            const std::string heading =
                fmt::format("{}  {}  ({})", title_of(run.mpi), title_of(*bug.lead().cases.front(), run),
                            standing_of(bug.finding(), run, catalogue));
            return block(label_of(bug.finding()), colour, heading, lines_of(bug, run, catalogue));
        };
        const SortedBugs bugs = sorted_bugs(run, catalogue);
        for (const Bug& bug : bugs.unexpected)
            failures_ += block_of(bug, Colour::red);
        for (const Bug& bug : bugs.undecided)
            warnings_ += block_of(bug, Colour::yellow);
        if (!style_.verbose)
            return;
        std::vector<std::string> invalid_arguments;
        for (const std::vector<Bug>* list : {&bugs.warnings, &bugs.known}) {
            for (const Bug& bug : *list) {
                if (bug.weight == Weight::invalid_argument)
                    invalid_arguments.push_back(invalid_argument_line(bug) + (bug.finding().known ? " (known)" : ""));
                else if (bug.finding().known)
                    known_ += block_of(bug, Colour::cyan);
                else
                    warnings_ += block_of(bug, Colour::yellow);
            }
        }
        if (!invalid_arguments.empty())
            invalid_ +=
                block("WARN", Colour::yellow,
                      title_of(run.mpi) + "  " + about_invalid_arguments(invalid_arguments.size()), invalid_arguments);
    }

    void add_reasons(const Run& run, bool with_skips)
    {
        std::map<std::tuple<Status, bool, std::string>, std::vector<const CaseResult*>> groups;
        for (const CaseResult& result : run.cases)
            if (result.status == Status::skip || result.status == Status::error)
                groups[{result.status, result.required, result.reason}].push_back(&result);
        for (const auto& [key, cases] : groups) {
            const auto& [status, required, reason] = key;
            const std::string heading =
                fmt::format("{}  {}{}", title_of(run.mpi), title_of(*cases.front(), run),
                            cases.size() > 1 ? fmt::format(" and {} more", cases.size() - 1) : "");
            std::vector<std::string> lines{reason};
            if (status == Status::error && !cases.front()->launch.empty())
                lines.push_back("records and output: " + cases.front()->launch);
            if (status == Status::error)
                errors_ += block("ERROR", Colour::magenta, heading, lines);
            else if (required)
                failures_ += block("FAIL", Colour::red, heading + "  (required, but skipped)", lines);
            else if (with_skips)
                skips_ += printable(fmt::format("skip  {}: {}", heading, reason)) + '\n';
        }
    }

    void add_unmet(const Run& run)
    {
        for (const Unmet& unmet : run.unmet)
            failures_ += block(unmet.label == Unmet::expectation ? "UNMET" : "WORSE", Colour::red,
                               fmt::format("{}  {}  ({})", title_of(run.mpi), unmet.case_id, unmet.where),
                               {unmet.label == Unmet::expectation ? unmet.text : unmet.label + ": " + unmet.text});
    }

    void add_fixed(const Run& run)
    {
        for (const KnownFinding& entry : run.fixed)
            notices_ += block("FIXED", Colour::green, fmt::format("{}  {}", title_of(run.mpi), entry.rule),
                              {fmt::format("'{}' no longer shows; remove the entry at {}", entry.actual, entry.where)});
    }

    void add_flaky(const Run& run)
    {
        std::map<std::string, std::map<Status, std::size_t>> repeats;
        for (const CaseResult& result : run.cases)
            ++repeats[rerun_command(result, run)][result.status];
        for (const auto& [command, statuses] : repeats) {
            std::vector<std::string> counts;
            for (const auto& [status, count] : statuses)
                counts.push_back(fmt::format("{} {}", count, name_of(status)));
            if (statuses.size() > 1)
                notices_ += block("FLAKY", Colour::yellow, title_of(run.mpi) + "  " + join(counts, ", "),
                                  {"rerun: " + command});
        }
    }

    std::string text() const
    {
        return failures_ + errors_ + notices_ + warnings_ + known_ + invalid_ + skips_ + (skips_.empty() ? "" : "\n");
    }

private:
    std::string block(const std::string& label, Colour colour, const std::string& heading,
                      const std::vector<std::string>& lines) const
    {
        return fmt::format("{} {}\n{}\n", painted(fmt::format("{:<5}", label), colour, style_), printable(heading),
                           indented(lines));
    }

    TextStyle style_;
    std::string failures_, errors_, notices_, warnings_, known_, invalid_, skips_;
};

/// What only a verbose report lists; empty if there is nothing of that kind.
std::string unlisted_counts(const Run& run, const SortedBugs& bugs)
{
    const std::size_t skips = !run.has_judged_a_case() ? 0 : std::ranges::count_if(run.cases, [](const CaseResult& it) {
        return it.status == Status::skip && !it.required;
    });
    const auto causes_in = [](const std::vector<Bug>& list) {
        return std::accumulate(list.begin(), list.end(), std::size_t{0},
                               [](std::size_t sum, const Bug& bug) { return sum + bug.causes.size(); });
    };
    std::vector<std::string> parts;
    for (const auto& [count, noun] :
         {std::pair{causes_in(bugs.warnings), "new warning"}, std::pair{causes_in(bugs.known), "known finding"},
          std::pair{run.options.strict ? 0 : run.fixed.size(), "fixed finding"}, std::pair{skips, "skip"}})
        if (count > 0)
            parts.push_back(counted(count, noun));
    if (parts.empty())
        return "";
    return fmt::format("not listed: {}; to list them: mpitcheck summarize {} --verbose", join(parts, ", "),
                       shell_quote(run.cases.front().source));
}

std::string checks_by_subject(const Run& run, const Catalogue& catalogue, const TextStyle& style)
{
    std::string text;
    for (const auto& [name, rules] : run.rules_by_subject()) {
        std::vector<std::string> lines;
        for (const auto& [standing, ids] : {std::pair{"broken", rules.broken}, std::pair{"held", rules.held}}) {
            if (!style.verbose && !ids.empty())
                lines.push_back(fmt::format("{}: {}", standing, join(ids, ", ")));
            for (const std::string& id : style.verbose ? ids : std::vector<std::string>())
                lines.push_back(fmt::format("{:<6} {}: {}", standing, id, catalogue.get(id).text));
        }
        text += fmt::format("{}  {}: {} checked\n{}", title_of(run.mpi), printable(name),
                            counted(rules.held.size() + rules.broken.size(), "rule"), indented(lines));
    }
    return text.empty() ? "" : text + '\n';
}

std::string verdict(const Run& run, const Results& results, const Catalogue& catalogue, const TextStyle& style)
{
    const std::vector<Bug> bugs = bugs_of(run, catalogue);
    std::vector<std::string> lines{count_of_bugs(bugs), comparison_with_neighbours(bugs, run)};
    for (const std::string& remark : run.remarks)
        lines.push_back("note: " + remark);
    if (style.verbose) {
        std::ranges::move(what_was_tested(run), std::back_inserter(lines));
        lines.push_back(run.must.broken.empty() ? "" : "breaks " + join(run.must.broken, ", "));
    }
    lines.push_back(fmt::format("other rules: {} broken, {} held, {} not exercised{}", run.other.broken.size(),
                                run.other.held.size(), run.other.not_exercised.size(), undecided_of(run.other)));
    lines.push_back(debugger_verdict_of(run));
    lines.push_back(transports_of(run));
    lines.push_back(freedoms_of(run));
    lines.push_back(case_counts(run));
    std::ranges::move(bandwidth_lines(run, style.verbose), std::back_inserter(lines));
    lines.push_back(style.verbose ? "" : unlisted_counts(run, sorted_bugs(run, catalogue)));
    std::erase(lines, "");
    const std::string surprises = surprises_of(run, results);
    const Colour colour = run.unexpected_count(results.strict) > 0 ? Colour::red
                          : surprises == nothing_unexpected        ? Colour::green
                                                                   : Colour::magenta;
    return fmt::format("{}: {}\n{}      {} ({}{})\n", title_of(run.mpi), verdict_of(run), indented(lines),
                       painted(surprises, colour, style), yardstick_of(run), results.strict ? ", strict" : "");
}

/// What happened, and under that the command that explains it.
std::string new_bugs(const Run& run, const Results& results, const Catalogue& catalogue, const TextStyle& style)
{
    std::string text;
    for (const Bug& bug : sorted_bugs(run, catalogue).unexpected) {
        const std::string& neighbour = bug.finding().neighbour;
        text += fmt::format("{} {}: {}{}\n{}", painted("new  ", Colour::red, style), title_of(run.mpi),
                            title_of(bug.lead()), neighbour.empty() ? "" : printable(" (as in " + neighbour + ")"),
                            indented({explain_command(bug.lead(), run, results)}));
    }
    return text;
}

} // namespace

std::string text_report(const Results& results, const Catalogue& catalogue, const TextStyle& style)
{
    Blocks blocks(style);
    std::string subjects, verdicts, news;
    for (const Run& run : results.runs) {
        blocks.add_findings(run, catalogue);
        blocks.add_unmet(run);
        blocks.add_reasons(run, style.verbose || !run.has_judged_a_case());
        blocks.add_flaky(run);
        if (style.verbose || results.strict)
            blocks.add_fixed(run);
        subjects += checks_by_subject(run, catalogue, style);
        verdicts += verdict(run, results, catalogue, style);
        news += new_bugs(run, results, catalogue, style);
    }
    for (const std::string& pattern : results.unmatched_subjects())
        verdicts += printable(fmt::format("incomplete: nothing was checked under --subject {}; `mpitcheck vars` lists "
                                          "the names that there are",
                                          pattern)) +
                    '\n';
    for (const std::string& reason : results.incomplete)
        verdicts += "incomplete: " + printable(reason) + '\n';
    return blocks.text() + subjects + verdicts + (news.empty() ? "" : '\n' + news);
}

std::string text_of_findings(const Run& run, const Catalogue& catalogue, const TextStyle& style)
{
    Blocks blocks(style);
    blocks.add_findings(run, catalogue);
    return blocks.text();
}

std::string text_of_other_surprises(const Run& run)
{
    Blocks blocks({});
    blocks.add_unmet(run);
    blocks.add_reasons(run, false);
    if (run.options.strict)
        blocks.add_fixed(run);
    return blocks.text();
}

} // namespace mpitcheck
