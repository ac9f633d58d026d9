#include "harness/report/explain.hpp"

#include "harness/model/environment.hpp"
#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"
#include "harness/report/verdict_text.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

constexpr std::size_t names_shown = 12;

/// Nothing if there are no lines.
std::string section(const std::string& heading, const std::vector<std::string>& lines)
{
    std::string body;
    for (const std::string& line : lines)
        body += line.empty() ? "\n" : "    " + printable(line) + '\n';
    return body.empty() ? "" : fmt::format("{}:\n\n{}\n", heading, body);
}

std::vector<std::string> first_of(std::vector<std::string> names)
{
    if (const std::size_t count = names.size(); count > names_shown) {
        names.resize(names_shown);
        names.push_back(fmt::format("and {} more", count - names_shown));
    }
    return names;
}

std::vector<std::string> rule_lines(const Finding& finding, const Run& run, const Catalogue& catalogue)
{
    const Rule rule = catalogue.get(finding.rule);
    std::vector<std::string> lines{
        fmt::format("{} ({})", rule.id, standing_of(finding, run, catalogue)), rule.text,
        rule.expect.empty() ? "" : "Accepted: " + rule.expect,
        rule.level == Level::extension
            ? "This check is outside the MPI standard."
            : fmt::format("This is a paraphrase of the section \"{}\"; the standard is the authority.", rule.title)};
    std::erase(lines, "");
    return lines;
}

std::string reproducer_sections(const Reproducer& reproducer)
{
    const std::string program = fs::path(reproducer.file).stem().string();
    if (reproducer.file.ends_with(".F90"))
        return section("Stand-alone reproducer", split(trim(reproducer.source), '\n')) +
               section("The first command succeeds, and the second fails",
                       {"mpifort " + reproducer.file, "mpifort -DTWIN " + reproducer.file});
    const std::string launch =
        fmt::format("mpiexec -n {} {}{}", reproducer.ranks, reproducer.words.front().starts_with("./") ? "" : "env ",
                    join(reproducer.words, " "));
    return section("Stand-alone reproducer, which exits 0 on a library without the fault",
                   split(trim(reproducer.source), '\n')) +
           section("Build and run it", {fmt::format("mpicc {} -o {}", reproducer.file, program), launch});
}

/// Lets the rank run until it dies, or up to the call that gave a wrong result, and prints where it is.
std::string gdb_command(const Finding& finding)
{
    std::vector<std::string> commands{"run"};
    if (finding.kind == Kind::wrong && !finding.position.empty())
        commands = {fmt::format("tbreak {}", stop_function), "run", "tbreak " + finding.call, "continue"};
    else if (finding.kind == Kind::wrong && !finding.call.empty())
        commands = {"set breakpoint pending on", "tbreak " + finding.call, "run"};
    // With `continue`, the rank writes its own records. Without `quit`, gdb fails if the program has ended already.
    commands.insert(commands.end(), {"backtrace", "continue", "quit"});
    std::string line = "gdb -q -batch";
    for (const std::string& command : commands)
        line += command.find(' ') == std::string::npos ? " -ex " + command : fmt::format(R"( -ex "{}")", command);
    return line + " --args";
}

std::string rerun_sections(const Cause& cause, const Run& run, const Rule& rule)
{
    const Finding& finding = *cause.finding;
    const CaseResult& result = *cause.cases.front();
    RunOptions alone = run.options;
    alone.isolate = alone.no_baseline = true;
    alone.baseline.clear();
    alone.against.clear();
    alone.added_baselines.clear();
    std::string rerun = section("Rerun it alone", {rerun_command(result, run, alone, stored::default_directory)});
    // Such a case is a debugger itself, and a process can have only one.
    if (rule.concerns_debuggers())
        return rerun;
    RunOptions debugged = alone;
    debugged.wrapper += (alone.wrapper.empty() ? "" : " ") + gdb_command(finding);
    std::string heading = "Rerun it under gdb";
    if (finding.kind == Kind::wrong && !finding.position.empty()) {
        debugged.inherited[stop_setting] = finding.position;
        heading += ", which stops at the failing call";
    } else if (finding.kind == Kind::wrong && !finding.call.empty()) {
        heading += ", which stops at the first call of " + printable(finding.call);
    }
    const std::string out = "under-gdb";
    return rerun + section(heading, {rerun_command(result, run, debugged, out),
                                     fmt::format("cat {}/launches/*/*/output.log",
                                                 shell_quote(rerun_directory(out, run.directory)))});
}

} // namespace

std::vector<Reproducer> load_reproducers(const fs::path& directory)
{
    const fs::path index = directory / "index.tsv";
    std::vector<Reproducer> reproducers;
    if (!fs::exists(index))
        return reproducers;
    const std::vector<std::string> lines = split(trim(read_file(index)), '\n');
    for (std::size_t i = 1; i < lines.size(); ++i) {
        const std::vector<std::string> cells = split(lines[i], '\t');
        const std::vector<std::string> words = cells.size() == 6 ? split(cells[5], ' ') : std::vector<std::string>{};
        const auto program = std::ranges::find_if(words, [](const std::string& it) { return it.starts_with("./"); });
        if (program == words.end())
            throw UsageError(fmt::format("{}:{}: expected rule, call, actual, case, ranks and a command with ./PROGRAM",
                                         index.string(), i + 1));
        std::string file = program->substr(2);
        file += fs::exists(directory / (file + ".F90")) ? ".F90" : ".c";
        reproducers.push_back(
            {file, read_file(directory / file), cells[0], cells[1], cells[2], cells[3], cells[4], words});
    }
    return reproducers;
}

const Reproducer* reproducer_of(const Cause& cause, const std::vector<Reproducer>& reproducers)
{
    const Finding& finding = *cause.finding;
    const auto found = std::ranges::find_if(reproducers, [&](const Reproducer& it) {
        return (glob_match(it.rule, finding.rule) || released_rule_id(it.rule) == finding.rule) &&
               glob_match(it.call, finding.call) && glob_match(it.actual, finding.actual) &&
               glob_match(it.case_pattern, cause.cases.front()->id);
    });
    return found == reproducers.end() ? nullptr : &*found;
}

std::string explanation(const Cause& cause, const Run& run, const Catalogue& catalogue,
                        const std::vector<Reproducer>& reproducers, const std::optional<Generated>& generated)
{
    const Finding& finding = *cause.finding;
    std::vector<std::string> cases, frames;
    for (const CaseResult* result : cause.cases)
        cases.push_back(title_of(*result, run));
    for (const std::string& frame : finding.backtrace)
        frames.push_back(fmt::format("#{} {}", frames.size(), frame));
    std::vector<std::string> outcome{fmt::format("{}: {}", title_of(run.mpi), sentence_of(finding))};
    if (!finding.ranks.empty())
        outcome.push_back(fmt::format("on rank {} of {}", rank_ranges(finding.ranks), cause.cases.front()->np));
    if (const std::string tools = tools_around(run.mpi); !tools.empty())
        outcome.push_back(tools + ", so the fault may be that tool's and not the library's");
    if (finding.unconfirmed())
        outcome.push_back(doubt_of(finding));
    if (!finding.reason.empty())
        outcome.push_back("known: " + finding.reason);

    std::string programs;
    if (generated)
        programs = section("Generated reproducer", {generated->outcome}) +
                   section(printable(generated->file.string()), split(trim(generated->source), '\n'));
    if (const Reproducer* shipped = reproducer_of(cause, reproducers); shipped && !(generated && generated->shows))
        programs += reproducer_sections(*shipped);
    return section("What happens", outcome) + section("Rule", rule_lines(finding, run, catalogue)) +
           section("Affects", first_of(cause.subjects)) + section("Found by", first_of(cases)) +
           section("Calls that led to it, oldest first", finding.trail) +
           section("Last call of each rank", finding.last_calls) + section("Backtrace", frames) +
           section("Library and build", what_was_tested(run)) + programs +
           rerun_sections(cause, run, catalogue.get(finding.rule));
}

std::string how_to_make_programs(const std::vector<std::string>& explain_words)
{
    return section("Make a C program of each", {shell_join(explain_words) + " --reproducers reproducers"});
}

std::string how_to_accept(const Run& run, const std::string& file)
{
    const std::string& source = run.cases.front().source;
    std::vector<std::string> again{"mpitcheck", "summarize", source, "--add-baseline", file};
    if (!run.command.empty()) {
        again = {"mpitcheck"};
        std::ranges::copy(run.command, std::back_inserter(again));
        again.insert(again.end(), {"--mpi", run.mpi.name});
        std::ranges::move(flags_of(run.options), std::back_inserter(again));
        again.insert(again.end(),
                     {"--add-baseline", file, "--out", rerun_directory(stored::default_directory, run.directory)});
    }
    const std::string draft = shell_join({"mpitcheck", "baseline", source, "--mpi", run.mpi.name, "--only-new"});
    return section("Accept all that is new on " + title_of(run.mpi) + " for now, so that it fails no run",
                   {fmt::format("{} > {}", draft, shell_quote(file)), shell_join(again)});
}

} // namespace mpitcheck
