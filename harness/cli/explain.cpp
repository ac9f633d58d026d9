#include "harness/cli/commands.hpp"

#include "harness/cli/bug_files.hpp"
#include "harness/cli/reproducers.hpp"
#include "harness/cli/tool/verdict.hpp"
#include "harness/judge/stored_run.hpp"
#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"
#include "harness/report/explain.hpp"
#include "harness/report/report.hpp"
#include "harness/report/verdict_text.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

struct Request {
    std::string directory, pattern, mpi, level, reproducers, bugs;
    bool only_new = false;
};

/// What is asked for of one library.
struct Chosen {
    const Run* run;
    std::vector<Bug> reported; ///< in full
    std::vector<Bug> others;   ///< only in the index
};

/// Those of the cases that the pattern matches, or else of the rules.
std::vector<Cause> matching_causes(const Run& run, const std::string& pattern)
{
    std::vector<const CaseResult*> cases;
    for (const CaseResult& result : run.cases)
        if (glob_match(pattern, result.id))
            cases.push_back(&result);
    if (!cases.empty())
        return causes_of(cases);
    std::vector<Cause> causes = causes_of(run);
    std::erase_if(causes, [&](const Cause& cause) { return !fits(pattern, cause.finding->rule); });
    return causes;
}

Chosen choose(const Run& run, const Request& request, const Catalogue& catalogue)
{
    const bool only_new = request.only_new || (request.pattern.empty() && request.bugs.empty());
    const auto is_left_out = [&](const Cause& cause) {
        return (only_new && cause.finding->known) || !fits(request.level, name_of(cause.finding->level));
    };
    std::vector<Cause> causes = matching_causes(run, request.pattern);
    std::erase_if(causes, is_left_out);
    // What else a bug does is worth a line, even if the pattern leaves it out.
    std::vector<Cause> all = request.pattern.empty() ? std::vector<Cause>() : causes_of(run);
    std::erase_if(all, is_left_out);
    Chosen chosen{&run};
    for (Bug& bug : bugs_of(causes, catalogue)) {
        const Finding& finding = bug.finding();
        std::ranges::copy_if(all, std::back_inserter(bug.causes),
                             [&](const Cause& it) { return finding.bug != 0 && it.finding->bug == finding.bug; });
        const bool is_wanted = finding.failing() || finding.undecided || run.is_new_failure(finding) ||
                               run.options.strict || !request.pattern.empty() || !request.level.empty() ||
                               !request.reproducers.empty();
        (is_wanted ? chosen.reported : chosen.others).push_back(std::move(bug));
    }
    return chosen;
}

/// What to say if the pattern has no finding. Throws UsageError if it is neither a case nor a rule.
std::string nothing_found(const std::vector<const Run*>& runs, const Request& request, const Catalogue& catalogue)
{
    const std::string of_level = request.level.empty() ? "" : " of level " + request.level;
    if (request.pattern.empty())
        return fmt::format("nothing unexpected{}; name a case or a rule to see the known findings\n", of_level);
    std::string text;
    std::vector<std::string> names;
    for (const Run* run : runs) {
        for (const CaseResult& result : run->cases) {
            names.push_back(result.id);
            if (glob_match(request.pattern, result.id))
                text += printable(fmt::format("{}  {}: no finding{}; {}{}{}", title_of(run->mpi),
                                              title_of(result, *run), of_level, name_of(result.status),
                                              result.reason.empty() ? "" : ": ", result.reason)) +
                        '\n';
        }
    }
    for (const Rule& rule : catalogue.rules()) {
        names.push_back(rule.id);
        if (text.empty() && glob_match(request.pattern, rule.id))
            return fmt::format("{}: no finding{}\n", printable(request.pattern), of_level);
    }
    if (text.empty())
        throw UsageError(fmt::format("{}: no case matches '{}', and no rule{}", request.directory, request.pattern,
                                     suggestion(request.pattern, names)));
    return text;
}

/// "mpich-init-reinit", and "mpich-init-reinit-2" for another bug under that rule.
std::string program_name(const Run& run, const Finding& finding, std::map<std::string, int>& uses)
{
    std::string name = run.mpi.name + "-" + finding.rule;
    std::ranges::replace_if(
        name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-'; }, '-');
    const int use = ++uses[name];
    return use == 1 ? name : fmt::format("{}-{}", name, use);
}

std::vector<std::string> words_of(const Request& request)
{
    std::vector<std::string> words{"mpitcheck", "explain", request.directory};
    if (!request.pattern.empty())
        words.push_back(request.pattern);
    if (!request.mpi.empty())
        words.insert(words.end(), {"--mpi", request.mpi});
    if (!request.level.empty())
        words.insert(words.end(), {"--level", request.level});
    if (request.only_new)
        words.emplace_back("--only-new");
    return words;
}

/// One that is not there yet, since the shell would empty it before the draft is made.
std::string name_for_baseline(const Run& run)
{
    std::string name = fmt::format("accepted-{}.toml", run.mpi.name);
    for (int number = 2; fs::exists(name); ++number)
        name = fmt::format("accepted-{}-{}.toml", run.mpi.name, number);
    return name;
}

std::vector<const Run*> chosen_runs(const Results& results, const Request& request)
{
    std::vector<std::string> libraries;
    std::vector<const Run*> runs;
    for (const Run& run : results.runs) {
        libraries.push_back(run.mpi.name);
        if (request.mpi.empty() || run.mpi.name == request.mpi)
            runs.push_back(&run);
    }
    if (!request.mpi.empty() && runs.empty())
        throw UsageError(
            fmt::format("--mpi {}: {} holds runs of {}", request.mpi, request.directory, join(libraries, ", ")));
    return runs;
}

void make_directory(const char* flag, const std::string& directory)
{
    std::error_code error;
    fs::create_directories(directory, error);
    if (error)
        throw UsageError(fmt::format("{} {}: {}", flag, directory, error.message()));
    catch_stop_signals();
}

/// What kept the run from being green, and is no finding.
std::string other_surprises(const std::vector<Chosen>& libraries, const Results& results, const Request& request)
{
    std::string text;
    if (!request.pattern.empty())
        return text;
    for (const Chosen& chosen : libraries)
        text += text_of_other_surprises(*chosen.run);
    for (const std::string& reason : results.incomplete)
        text += "incomplete: " + printable(reason) + "\n\n";
    return text;
}

std::size_t count_of_reported(const std::vector<Chosen>& libraries)
{
    std::size_t count = 0;
    for (const Chosen& chosen : libraries)
        count += chosen.reported.size();
    return count;
}

std::string index_of(const std::vector<Chosen>& libraries)
{
    std::vector<Section> sections;
    int number = 0;
    for (const auto& [run, reported, others] : libraries) {
        Section& section =
            sections.emplace_back(Section{"What mpitcheck found in " + title_of(run->mpi),
                                          {{count_of_bugs(reported)}, {comparison_with_neighbours(reported, *run)}}});
        for (const Bug& bug : reported)
            section.code.push_back(fmt::format("{:>2}. {:<10}  {}", ++number, kind_of(bug), title_of(bug.lead())));
        const std::size_t invalid = std::ranges::count(others, Weight::invalid_argument, &Bug::weight);
        if (others.size() > invalid)
            section.code.push_back(about_warnings(others.size() - invalid) + "; --level should explains them");
        if (invalid > 0)
            section.code.push_back(about_invalid_arguments(invalid) + "; --level robustness explains them");
    }
    return as_plain_text(sections);
}

Program make_program(ReproducerMaker& maker, const Bug& bug, const std::string& name,
                     const std::vector<Reproducer>& shipped)
{
    if (stop_requested())
        throw HarnessError("interrupted");
    return maker.make(bug, name, shipped);
}

void write_bug_files(const std::vector<Chosen>& libraries, const std::string& remarks, const Request& request,
                     const Catalogue& catalogue, const std::vector<Reproducer>& shipped)
{
    make_directory("--bugs", request.bugs);
    BugFiles files(request.bugs, count_of_reported(libraries));
    for (const auto& [run, reported, others] : libraries) {
        ReproducerMaker maker(*run, catalogue, request.bugs);
        for (const Bug& bug : reported) {
            const std::string name = files.next_name(bug);
            const Program program = make_program(maker, bug, name, shipped);
            files.add(bug, *run, catalogue, program);
            print(printable(fmt::format("{}.md: {}", (fs::path(request.bugs) / name).string(), program.outcome)) +
                  '\n');
        }
        files.end_library(*run, reported, others);
    }
    files.write_index(remarks);
    print(printable(fmt::format("{}: the index of {}", (fs::path(request.bugs) / "README.md").string(),
                                counted(count_of_reported(libraries), "bug"))) +
          '\n');
}

/// Returns what to end with: how to go on, and what came of each program.
std::string print_bugs(const std::vector<Chosen>& libraries, const Request& request, const Catalogue& catalogue,
                       const std::vector<Reproducer>& shipped)
{
    std::map<std::string, int> uses;
    std::string outcomes, acceptance;
    int number = 0;
    for (const auto& [run, reported, others] : libraries) {
        std::optional<ReproducerMaker> maker;
        if (!request.reproducers.empty() && !reported.empty())
            maker.emplace(*run, catalogue, request.reproducers);
        if (std::ranges::any_of(reported, [](const Bug& bug) { return !bug.finding().known; }))
            acceptance += how_to_accept(*run, name_for_baseline(*run));
        for (const Bug& bug : reported) {
            const std::string name = program_name(*run, bug.finding(), uses);
            const Program program =
                maker ? make_program(*maker, bug, name, shipped) : untried_program(bug, *run, shipped);
            const fs::path file = fs::path(request.reproducers) / program.file;
            if (maker && !program.source.empty())
                replace_file(file, program.source);
            if (maker)
                outcomes +=
                    printable(fmt::format("{}: {}", program.source.empty() ? name : file.string(), program.outcome)) +
                    '\n';
            print(fmt::format("---- {}. {}\n\n{}", ++number, title_of(bug.lead()),
                              as_plain_text(explanation(bug, *run, catalogue, program))));
        }
    }
    return outcomes.empty() ? how_to_make_programs(words_of(request)) + acceptance : acceptance + outcomes;
}

/// For the directory of `tool --out`.
int explain_tool(const Request& request, const Catalogue& catalogue)
{
    if (!request.bugs.empty() || !request.reproducers.empty() || !request.level.empty())
        throw UsageError(request.directory +
                         " holds the check of a tool; --bugs, --reproducers and --level are for runs");
    const ToolReport report = read_tool_report(fs::path(request.directory) / stored_tool_report);
    Names texts;
    for (const ToolVerdict& verdict : report.targets)
        if (request.mpi.empty() || verdict.mpi.name == request.mpi)
            texts.push_back(explanation_text(report, verdict, request.pattern, request.directory, catalogue));
    if (texts.empty())
        throw UsageError(fmt::format("--mpi {}: {} holds no check on that target", request.mpi, request.directory));
    print(join(texts, "\n"));
    return exit_ok;
}

int explain(const Request& request)
{
    const Installation installation = installation_of_driver();
    Catalogue catalogue = Catalogue::load(installation.suites());
    if (fs::exists(fs::path(request.directory) / stored_tool_report))
        return explain_tool(request, catalogue);
    const std::vector<Reproducer> shipped = load_reproducers(installation.data / "fixtures" / "reproducers");
    const Results results = judge_stored({request.directory}, catalogue);
    const std::vector<const Run*> runs = chosen_runs(results, request);
    std::vector<Chosen> libraries;
    libraries.reserve(runs.size());
    for (const Run* run : runs)
        libraries.push_back(choose(*run, request, catalogue));
    const std::string remarks = other_surprises(libraries, results, request);
    const bool has_bugs = count_of_reported(libraries) > 0;
    const std::string nothing = has_bugs ? "" : nothing_found(runs, request, catalogue);
    if (!request.reproducers.empty())
        make_directory("--reproducers", request.reproducers);
    if (!request.bugs.empty()) {
        write_bug_files(libraries, remarks, request, catalogue, shipped);
    } else if (has_bugs) {
        print(index_of(libraries));
        const std::string ending = print_bugs(libraries, request, catalogue, shipped);
        print("----\n\n" + remarks + ending);
    } else {
        print(index_of(libraries) + (remarks.empty() ? nothing : remarks));
    }
    return exit_ok;
}

} // namespace

Action declare_explain(Options& options)
{
    const auto request = std::make_shared<Request>();
    options.text("DIR", "", request->directory, "An output directory, also that of `tool`, or a results.json");
    options.text("CASE", "", request->pattern,
                 "The id of a case or a rule, or a pattern (default: all that is unexpected)");
    options.require("DIR");
    options.text("--mpi", "NAME", request->mpi, "Only this library's findings");
    options.flag("--only-new", request->only_new, "Leave out the findings that a baseline knows");
    options.choice("--level", {"must", "extension", "should", "robustness"}, request->level,
                   "Only the findings of that level");
    options.text("--reproducers", "OUTDIR", request->reproducers, "Write a C program for each bug there, and try it");
    options.text("--bugs", "OUTDIR", request->bugs, "Write an index there, and a report and a program for each bug");
    options.exclusive("--bugs", "--reproducers");
    return [request] { return explain(*request); };
}

} // namespace mpitcheck
