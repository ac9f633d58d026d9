// The answer of `mpitcheck tool` for people.
#include "harness/cli/tool/verdict.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"
#include "harness/report/causes.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

constexpr std::size_t frames_in_answer = 12, lines_of_output = 15;

/// "Wraps 2 C functions", and the names below it. Nothing for an empty list.
std::string listed(const char* verb, const Names& names, const char* noun, const char* remark = "")
{
    constexpr std::size_t width = 116;
    if (names.empty())
        return "";
    std::string text = fmt::format("  {} {}{}:\n", verb, counted(names.size(), noun), remark);
    std::string line;
    for (const std::string& name : names) {
        if (line.size() + name.size() >= width)
            text += "   " + std::exchange(line, "") + "\n";
        line += " " + name;
    }
    return text + "   " + line + "\n";
}

std::string indented(Names lines)
{
    std::erase(lines, "");
    std::string text;
    for (const std::string& line : lines)
        text += "      " + printable(line) + "\n";
    return text;
}

/// The catalogue gives no place in the standard for a rule that is outside the verdict on a library.
Rule with_its_place(Rule rule)
{
    rule.level = Level::must;
    return rule;
}

std::string line_of_rule(const ToolFinding& finding, const Library& mpi, const Catalogue& catalogue)
{
    const Rule* const rule = catalogue.find(finding.rule);
    const std::string section = rule ? with_its_place(*rule).section(mpi.standard) : "";
    return finding.rule.empty() ? "" : fmt::format("rule: {}{}", finding.rule, section.empty() ? "" : ", " + section);
}

std::string line_of_trigger(const ToolFinding& finding)
{
    const std::string place = !finding.on_provider       ? ""
                              : finding.variants.empty() ? " (on the reference provider)"
                                                         : " (MPITCHECK_VARIANT=" + join(finding.variants, ",") + ")";
    if (finding.trigger.empty())
        return finding.on_provider ? "it shows on the reference provider, which has every kind of variable" : "";
    return fmt::format("it does not survive {}{}", finding.trigger, place);
}

std::string line_of(const char* label, const std::string& text)
{
    return text.empty() ? "" : label + text;
}

/// `who` is the tool or the library.
std::string block_of(const char* label, const std::string& who, const ToolFinding& finding, const Library& mpi,
                     const Catalogue& catalogue, std::size_t frames)
{
    Names lines{finding.what,
                line_of("at ", finding.location),
                finding.earlier,
                line_of_trigger(finding),
                line_of("known: ", finding.reason),
                line_of("the way around it: ", finding.way_around),
                line_of("upstream: ", finding.upstream),
                finding.rule == same_results_rule ? "" : line_of_rule(finding, mpi, catalogue)};
    for (std::size_t i = 0; i < std::min(frames, finding.backtrace.size()); ++i)
        lines.push_back(fmt::format("  #{} {}", i, finding.backtrace[i]));
    return printable(trim(fmt::format("{}  {}  {}", label, who, finding.function))) + "\n" + indented(lines);
}

/// One unchecked code often leads to many mistakes.
bool has_same_cause(const ToolFinding& one, const ToolFinding& other)
{
    return one.kind == Kind::wrong && one.rule == other.rule && !one.earlier.empty() && one.earlier == other.earlier &&
           one.variants == other.variants;
}

std::string blocks_of(const char* label, const std::string& who, std::vector<ToolFinding> findings, const Library& mpi,
                      const Catalogue& catalogue)
{
    std::string text;
    while (!findings.empty()) {
        const ToolFinding first = findings.front();
        findings.erase(findings.begin());
        text += block_of(label, who, first, mpi, catalogue, frames_in_answer);
        for (const ToolFinding& other : findings)
            if (has_same_cause(first, other))
                text += indented({fmt::format("likewise {} at {}", other.function, other.location)});
        std::erase_if(findings, [&](const ToolFinding& other) { return has_same_cause(first, other); });
    }
    return text;
}

std::string lists_of_names(const ToolVerdict& verdict)
{
    const NameLists &wraps = verdict.wraps, &misses = verdict.misses;
    std::string text = listed("Wraps", wraps.c, "C function") + listed("Wraps", wraps.large_count, "large-count form") +
                       listed("Wraps", wraps.fortran, "Fortran name");
    text += listed("Misses", misses.c, "C function", " that it wraps under another name") +
            listed("Misses", misses.large_count, "large-count form") +
            listed("Misses", misses.other_forms, "other form", " (blocking, nonblocking or persistent)") +
            listed("Misses", misses.fortran, "Fortran name");
    if (!verdict.fortran_is_known && !text.empty())
        text += "  The target has no Fortran bindings, so the Fortran names that the tool misses are not known.\n";
    text += listed("Not called:", verdict.not_called, "function", " that it wraps") +
            listed("Not called from Fortran:", verdict.fortran_not_called, "function", " that it wraps there") +
            listed("Calls", verdict.mpit_called, "function", " of MPI_T") +
            listed("Never reached:", verdict.mpit_not_called, "function", " of MPI_T that its code calls");
    return verdict.provider.empty() ? text : text + "  " + verdict.provider + "\n";
}

std::string conclusion_on_mpit(const std::string& tool, const ToolVerdict& verdict)
{
    const auto is_of_mpit = [](const ToolFinding& it) { return it.rule != same_results_rule; };
    if (const std::size_t mistakes = std::ranges::count_if(verdict.failures, is_of_mpit); mistakes > 0)
        return fmt::format("{} goes wrong with MPI_T in {}\n", tool, counted(mistakes, "place"));
    if (verdict.mpit_called.empty() || !verdict.unjudged.empty())
        return "";
    const std::string on_provider = verdict.variants.empty()
                                        ? ""
                                        : ", on the library or on the reference provider and " +
                                              counted(verdict.variants.size(), "variant") + " of it";
    return fmt::format("{} makes no mistake with MPI_T{}{}\n", tool, on_provider,
                       verdict.warnings.empty() ? "" : "; " + counted(verdict.warnings.size(), "warning"));
}

std::string conclusion_on_pmpi(const std::string& tool, const ToolVerdict& verdict)
{
    Names spoiled;
    for (const ToolFinding& failure : verdict.failures)
        if (failure.rule == same_results_rule && std::ranges::count(spoiled, failure.function) == 0)
            spoiled.push_back(failure.function);
    const bool has_unnamed = std::erase(spoiled, "") > 0;
    if (!spoiled.empty())
        return fmt::format("{} spoils {}: {}\n", tool, counted(spoiled.size(), "function"), join(spoiled, ", "));
    if (has_unnamed)
        return fmt::format("{} spoils the program, though no single function is to blame\n", tool);
    if (!verdict.failures.empty())
        return "";
    if (verdict.wrapped_and_called() == 0)
        return verdict.fortran_was_called ? tool + " spoils none of the Fortran calls\n" : "";
    return fmt::format("{} spoils none of the {} that were called, of which it wraps {}\n", tool,
                       counted(verdict.called.size(), "function"), verdict.wrapped_and_called());
}

std::string lines_of_unjudged(const ToolVerdict& verdict)
{
    std::string text;
    for (const std::string& reason : verdict.unjudged)
        text += fmt::format("Not judged: {}\n", printable(reason));
    return text;
}

std::string end_of_output(const fs::path& file)
{
    if (!fs::is_regular_file(file))
        return "";
    Names lines = split(trim(read_file(file)), '\n');
    if (lines.empty())
        return "";
    lines.erase(lines.begin(), lines.end() - static_cast<std::ptrdiff_t>(std::min(lines.size(), lines_of_output)));
    for (std::string& line : lines)
        line.insert(0, "  | ");
    return indented({"the end of " + file.string() + ":"}) + indented(lines);
}

} // namespace

std::string ToolReport::name() const
{
    return printable(fs::path(tool).filename().string());
}

std::string verdict_text(const ToolReport& report, const ToolVerdict& verdict, const Catalogue& catalogue)
{
    const std::string tool = report.name();
    std::string text = fmt::format("{} over {}\n{}\n", tool, title_of(verdict.mpi), lists_of_names(verdict));
    text += blocks_of("LIBRARY", title_of(verdict.mpi), verdict.library_faults, verdict.mpi, catalogue) +
            blocks_of("WARN", tool, verdict.warnings, verdict.mpi, catalogue) +
            blocks_of("FAIL", tool, verdict.failures, verdict.mpi, catalogue) + lines_of_unjudged(verdict);
    if (!verdict.library_faults.empty())
        text += fmt::format("{} meets {} of the library, and is not to blame\n", tool,
                            counted(verdict.library_faults.size(), "fault"));
    text += conclusion_on_mpit(tool, verdict) + conclusion_on_pmpi(tool, verdict);
    if (verdict.failures.empty() && !verdict.unjudged.empty())
        text += fmt::format("{} gets no pass: not all could be judged\n", tool);
    return text;
}

std::string explanation_text(const ToolReport& report, const ToolVerdict& verdict, const std::string& pattern,
                             const fs::path& directory, const Catalogue& catalogue)
{
    std::string text;
    const auto explain = [&](const char* label, const std::string& who, const std::vector<ToolFinding>& findings) {
        for (const ToolFinding& finding : findings) {
            if (!fits(pattern, finding.rule) && !fits(pattern, finding.function))
                continue;
            const Rule rule = with_its_place(catalogue.get(finding.rule));
            text += block_of(label, who, finding, verdict.mpi, catalogue, finding.backtrace.size()) +
                    indented({line_of("the rule says: ", rule.text), catalogue.page_of(rule, verdict.mpi.standard)}) +
                    (finding.output.empty() ? "" : end_of_output(directory / finding.output)) + "\n";
        }
    };
    explain("FAIL", report.name(), verdict.failures);
    explain("WARN", report.name(), verdict.warnings);
    explain("LIBRARY", title_of(verdict.mpi), verdict.library_faults);
    return fmt::format("{} over {}\n\n{}{}", report.name(), title_of(verdict.mpi), text.empty() ? "no finding\n" : text,
                       lines_of_unjudged(verdict));
}

} // namespace mpitcheck
