#include "harness/report/causes.hpp"
#include "harness/report/measured.hpp"
#include "harness/report/report.hpp"
#include "harness/report/verdict_text.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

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

bool is_always_listed(const Finding& finding, bool strict)
{
    return is_unexpected(finding, strict) || (finding.undecided && !finding.known);
}

/// The blocks of the report, by kind. What makes a run fail is always listed, and the rest only if it is verbose.
class Blocks {
public:
    explicit Blocks(const TextStyle& style) : style_(style) {}

    void add_findings(const Run& run, const Catalogue& catalogue)
    {
        for (const Cause& cause : causes_of(run)) {
            const Finding& finding = *cause.finding;
            const bool unexpected = is_unexpected(finding, run.options.strict);
            if (!is_always_listed(finding, run.options.strict) && !style_.verbose)
                continue;
            const CaseResult& first = *cause.cases.front();
            std::vector<std::string> lines = describe(cause, catalogue);
            lines.push_back("rerun: " + rerun_command(first, run));
            const std::string heading = fmt::format("{}  {}  ({})", title_of(run.mpi), title_of(first, run),
                                                    standing_of(finding, run, catalogue));
            if (unexpected)
                failures_ += block(label_of(finding), Colour::red, heading, lines);
            else if (finding.known)
                known_ += block(label_of(finding), Colour::cyan, heading, lines);
            else
                warnings_ += block(label_of(finding), Colour::yellow, heading, lines);
        }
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
        return failures_ + errors_ + notices_ + warnings_ + known_ + skips_ + (skips_.empty() ? "" : "\n");
    }

private:
    std::string block(const std::string& label, Colour colour, const std::string& heading,
                      const std::vector<std::string>& lines) const
    {
        return fmt::format("{} {}\n{}\n", painted(fmt::format("{:<5}", label), colour, style_), printable(heading),
                           indented(lines));
    }

    TextStyle style_;
    std::string failures_, errors_, notices_, warnings_, known_, skips_;
};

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

/// What only a verbose report lists; empty if there is nothing of that kind.
std::string unlisted_counts(const Run& run)
{
    std::size_t known = 0;
    std::size_t warnings = 0;
    for (const Cause& cause : causes_of(run))
        if (!is_always_listed(*cause.finding, run.options.strict))
            ++(cause.finding->known ? known : warnings);
    const std::size_t skips = !run.has_judged_a_case() ? 0 : std::ranges::count_if(run.cases, [](const CaseResult& it) {
        return it.status == Status::skip && !it.required;
    });
    std::vector<std::string> parts;
    for (const auto& [count, noun] :
         {std::pair{warnings, "new warning"}, std::pair{known, "known finding"},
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

std::string verdict(const Run& run, const Results& results, const TextStyle& style)
{
    std::vector<std::string> lines;
    lines.reserve(run.remarks.size());
    for (const std::string& remark : run.remarks)
        lines.push_back("note: " + remark);
    if (style.verbose) {
        std::ranges::move(what_was_tested(run), std::back_inserter(lines));
        lines.push_back(run.must.broken.empty() ? "" : "breaks " + join(run.must.broken, ", "));
        lines.push_back(cause_count_of(run));
    }
    lines.push_back(fmt::format("other rules: {} broken, {} held, {} not exercised{}", run.other.broken.size(),
                                run.other.held.size(), run.other.not_exercised.size(), undecided_of(run.other)));
    lines.push_back(debugger_verdict_of(run));
    lines.push_back(freedoms_of(run));
    lines.push_back(case_counts(run));
    std::ranges::move(bandwidth_lines(run, style.verbose), std::back_inserter(lines));
    lines.push_back(style.verbose ? "" : unlisted_counts(run));
    std::erase(lines, "");
    const std::string surprises = surprises_of(run, results);
    const Colour colour = run.unexpected_count(results.strict) > 0 ? Colour::red
                          : surprises == nothing_unexpected        ? Colour::green
                                                                   : Colour::magenta;
    const std::string yardstick = !run.options.against.empty() ? "against " + run.options.against
                                  : run.baseline.empty()       ? "no baseline"
                                                               : "baseline " + run.baseline;
    return fmt::format("{}: {}\n{}      {} ({}{})\n", title_of(run.mpi), verdict_of(run), indented(lines),
                       painted(surprises, colour, style), printable(yardstick), results.strict ? ", strict" : "");
}

/// What happened, and under that the command that explains it; or several, if it breaks several rules.
std::string new_causes(const Run& run, const Results& results, const TextStyle& style)
{
    std::vector<std::string> sentences;
    std::map<std::string, std::vector<std::string>> commands;
    for (const Cause& cause : causes_of(run)) {
        if (!is_unexpected(*cause.finding, results.strict))
            continue;
        Finding brief = *cause.finding;
        brief.detail.clear();
        const std::string sentence =
            sentence_of(brief) + (cause.subjects.empty() ? "" : ", on " + printable(subjects_of(cause)));
        if (!commands.contains(sentence))
            sentences.push_back(sentence);
        commands[sentence].push_back(explain_command(cause, run, results));
    }
    std::string text;
    for (const std::string& sentence : sentences)
        text += fmt::format("{} {}: {}\n{}", painted("new  ", Colour::red, style), title_of(run.mpi), sentence,
                            indented(commands[sentence]));
    return text;
}

} // namespace

std::string text_report(const Results& results, const Catalogue& catalogue, const TextStyle& style)
{
    Blocks blocks(style);
    std::string subjects, verdicts, causes;
    for (const Run& run : results.runs) {
        blocks.add_findings(run, catalogue);
        blocks.add_unmet(run);
        blocks.add_reasons(run, style.verbose || !run.has_judged_a_case());
        blocks.add_flaky(run);
        if (style.verbose || results.strict)
            blocks.add_fixed(run);
        subjects += checks_by_subject(run, catalogue, style);
        verdicts += verdict(run, results, style);
        causes += new_causes(run, results, style);
    }
    for (const std::string& pattern : results.unmatched_subjects())
        verdicts += printable(fmt::format("incomplete: nothing was checked under --subject {}; `mpitcheck vars` lists "
                                          "the names that there are",
                                          pattern)) +
                    '\n';
    for (const std::string& reason : results.incomplete)
        verdicts += "incomplete: " + printable(reason) + '\n';
    return blocks.text() + subjects + verdicts + (causes.empty() ? "" : '\n' + causes);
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
