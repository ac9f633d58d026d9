#include "harness/report/explain.hpp"

#include "harness/model/environment.hpp"
#include "harness/model/format.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"
#include "harness/report/trail.hpp"
#include "harness/report/verdict_text.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

constexpr std::size_t names_shown = 12;

std::vector<std::string> first_of(std::vector<std::string> names)
{
    if (const std::size_t count = names.size(); count > names_shown) {
        names.resize(names_shown);
        names.push_back(fmt::format("and {} more", count - names_shown));
    }
    return names;
}

Section what_happens(const Bug& bug, const Run& run)
{
    const Finding& finding = bug.finding();
    const bool is_death = finding.kind != Kind::wrong;
    Section section{"What happens", {{fmt::format("{}: {}", title_of(run.mpi), sentence_of(finding))}}};
    const auto add = [&](const char* label, const std::string& text, const std::string& link = "") {
        if (!text.empty())
            section.prose.push_back({fmt::format("{}: {}", label, text), link});
    };
    add("Expected", is_death ? "the call returns" : finding.expected);
    add("Got", finding.kind == Kind::timeout ? "a hang" : finding.actual);
    add("Output", finding.output + (finding.state.empty() ? "" : ", in the state: " + finding.state));
    add("Affects",
        join(first_of(bug.lead().subjects), ", ") + (finding.general ? ", and every other that was tried" : ""));
    add("The process had called", calls_before(finding));
    if (const int np = bug.lead().cases.front()->np; np > 1 && !finding.ranks.empty())
        add("Seen", fmt::format("on rank {} of {}", rank_ranges(finding.ranks), np));
    if (const std::string tools = tools_around(run.mpi); !tools.empty())
        add("It ran", tools + ", so the fault may be that tool's and not the library's");
    if (finding.unconfirmed())
        section.prose.push_back({doubt_of(finding)});
    add(finding.known ? "Known" : "Likely cause", reason_of(bug));
    section.prose.push_back({history_of(finding)});
    if (!finding.upstream.empty())
        section.prose.push_back({"The upstream issue or fix", finding.upstream});
    return section;
}

/// The catalogue cites the manual's list of readings by number, which a reader of a report does not have.
std::string without_citations(std::string text)
{
    for (std::size_t at = 0; (at = text.find(" (reading ")) != std::string::npos;)
        text.erase(at, text.find(')', at) + 1 - at);
    return text;
}

Section rule_section(const Finding& finding, const Run& run, const Catalogue& catalogue)
{
    const Rule rule = catalogue.get(finding.rule);
    const std::string place = rule.section(run.mpi.standard);
    std::string source = "This check is outside the MPI standard.";
    if (!place.empty())
        source = fmt::format("This paraphrases {}{}, which is the authority.", place,
                             place.ends_with(rule.title) ? "" : fmt::format(" ({})", rule.title));
    if (place.starts_with("MPI-3.0") || place.starts_with("MPI-4.0"))
        source += " The link leads to the same section of the next edition, since this one has no web pages.";
    if (!fails(finding.level))
        source += " The outcome breaks no requirement, and is only a warning.";
    return {"Rule",
            {statement_of(rule, run, catalogue),
             {source},
             {rule.expect.empty() ? "" : "Accepted: " + without_citations(rule.expect)},
             {fmt::format("Its name in mpitcheck: {} ({})", rule.id, standing_of(finding, run, catalogue))}}};
}

Section other_signs(const Bug& bug)
{
    std::vector<std::string> titles;
    for (const Cause& cause : bug.causes)
        if (const std::string title = title_of(cause); std::ranges::count(titles, title) == 0)
            titles.push_back(title);
    titles.erase(titles.begin());
    return {.heading = "What looks like the same bug", .code = first_of(titles)};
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

void add_reruns(std::vector<Section>& sections, const Cause& cause, const Run& run, bool with_gdb)
{
    const Finding& finding = *cause.finding;
    const CaseResult& result = *cause.cases.front();
    RunOptions alone = run.options;
    alone.isolate = alone.no_baseline = true;
    alone.baseline.clear();
    alone.against.clear();
    alone.added_baselines.clear();
    sections.push_back(
        {.heading = "Rerun it alone", .code = {rerun_command(result, run, alone, stored::default_directory)}});
    if (!with_gdb)
        return;
    RunOptions debugged = alone;
    debugged.wrapper += (alone.wrapper.empty() ? "" : " ") + gdb_command(finding);
    std::string heading = "Rerun it under gdb";
    if (finding.kind == Kind::wrong && !finding.position.empty()) {
        debugged.inherited[stop_setting] = finding.position;
        heading += ", which stops at the failing call";
    } else if (finding.kind == Kind::wrong && !finding.call.empty()) {
        heading += ", which stops at the first call of " + finding.call;
    }
    const std::string out = "under-gdb";
    sections.push_back(
        {.heading = heading,
         .code = {rerun_command(result, run, debugged, out),
                  fmt::format("cat {}/launches/*/*/output.log", shell_quote(rerun_directory(out, run.directory)))}});
}

} // namespace

std::vector<Section> explanation(const Bug& bug, const Run& run, const Catalogue& catalogue, const Program& program)
{
    const Finding& finding = bug.finding();
    std::vector<std::string> cases, frames;
    for (const CaseResult* result : bug.lead().cases)
        cases.push_back(title_of(*result, run));
    for (const std::string& frame : finding.backtrace)
        frames.push_back(fmt::format("#{} {}", frames.size(), frame));
    std::vector<Section> sections{what_happens(bug, run),
                                  rule_section(finding, run, catalogue),
                                  {.heading = "Calls that led to it, oldest first", .code = calls_that_matter(finding)},
                                  {.heading = "Last call of each rank", .code = finding.last_calls},
                                  {.heading = "Backtrace", .code = frames},
                                  {"Reproducer", {{program.outcome}}, program.commands},
                                  {.heading = program.file, .code = split(trim(program.source), '\n')},
                                  other_signs(bug),
                                  {.heading = "Library and build", .code = what_was_tested(run)},
                                  {"Found by",
                                   {{"mpitcheck, a test suite for the tool interfaces of MPI, in these of its cases:"}},
                                   first_of(cases)}};
    // A case of the debugger interfaces is a debugger itself, and a process can have only one.
    add_reruns(sections, bug.lead(), run,
               !program.shows && bug.harm != Harm::header && !catalogue.get(finding.rule).concerns_debuggers());
    return sections;
}

Program untried_program(const Bug& bug, const Run& run, const std::vector<Reproducer>& reproducers)
{
    const Reproducer* shipped = reproducer_of(bug, reproducers);
    return shipped ? shipped_program(*shipped, fs::path(shipped->file).stem().string(), about_program(bug.lead(), run))
                   : Program();
}

std::string about_program(const Cause& cause, const Run& run)
{
    return fmt::format("{}: {} [{}]", title_of(run.mpi), title_of(cause), cause.finding->rule);
}

Line statement_of(const Rule& rule, const Run& run, const Catalogue& catalogue)
{
    return {rule.text, catalogue.page_of(rule, run.mpi.standard)};
}

std::string how_to_make_programs(const std::vector<std::string>& explain_words)
{
    const std::string command = shell_join(explain_words);
    return as_plain_text(
        {{.heading = "Make a C program of each", .code = {command + " --reproducers reproducers"}},
         {.heading = "Write a report and a program for each, for a bug tracker", .code = {command + " --bugs bugs"}}});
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
    return as_plain_text(
        {{.heading = "Accept all that is new on " + title_of(run.mpi) + " for now, so that it fails no run",
          .code = {fmt::format("{} > {}", draft, shell_quote(file)), shell_join(again)}}});
}

} // namespace mpitcheck
