#include "harness/cli/commands.hpp"

#include "harness/cli/reproducers.hpp"
#include "harness/judge/stored_run.hpp"
#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"
#include "harness/report/explain.hpp"
#include "harness/report/report.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

struct Request {
    std::string directory, pattern, mpi, reproducers;
    bool only_new = false;
};

/// Those of the cases that the pattern matches, or else of the rules; without a pattern, those that no baseline knows.
std::vector<Cause> chosen_causes(const Run& run, const Request& request)
{
    std::vector<const CaseResult*> cases;
    for (const CaseResult& result : run.cases)
        if (glob_match(request.pattern, result.id))
            cases.push_back(&result);
    std::vector<Cause> causes = cases.empty() ? causes_of(run) : causes_of(cases);
    std::erase_if(causes, [&](const Cause& cause) {
        const bool matches =
            !cases.empty() || request.pattern.empty() || glob_match(request.pattern, cause.finding->rule);
        return !matches || (cause.finding->known && (request.only_new || request.pattern.empty()));
    });
    std::ranges::stable_sort(
        causes, {}, [](const Cause& cause) { return std::pair(cause.finding->known, !cause.finding->failing()); });
    return causes;
}

/// What to say if the pattern has no finding. Throws UsageError if it is neither a case nor a rule.
std::string nothing_found(const std::vector<const Run*>& runs, const Request& request, const Catalogue& catalogue)
{
    if (request.pattern.empty())
        return "nothing unexpected; name a case or a rule to see the known findings\n";
    std::string text;
    std::vector<std::string> names;
    for (const Run* run : runs) {
        for (const CaseResult& result : run->cases) {
            names.push_back(result.id);
            if (glob_match(request.pattern, result.id))
                text +=
                    printable(fmt::format("{}  {}: no finding; {}{}{}", title_of(run->mpi), title_of(result, *run),
                                          name_of(result.status), result.reason.empty() ? "" : ": ", result.reason)) +
                    '\n';
        }
    }
    for (const Rule& rule : catalogue.rules()) {
        names.push_back(rule.id);
        if (text.empty() && glob_match(request.pattern, rule.id))
            return printable(request.pattern) + ": no finding\n";
    }
    if (text.empty())
        throw UsageError(fmt::format("{}: no case matches '{}', and no rule{}", request.directory, request.pattern,
                                     suggestion(request.pattern, names)));
    return text;
}

/// "mpich-init-reinit", and "mpich-init-reinit-2" for another cause under that rule.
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

int explain(const Request& request)
{
    const Installation installation = installation_of_driver();
    const Catalogue catalogue = Catalogue::load(installation.suites());
    const std::vector<Reproducer> shipped = load_reproducers(installation.data / "fixtures" / "reproducers");
    const Results results = judge_stored({request.directory}, catalogue);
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
    if (std::error_code error; !request.reproducers.empty()) {
        fs::create_directories(request.reproducers, error);
        if (error)
            throw UsageError(fmt::format("--reproducers {}: {}", request.reproducers, error.message()));
        catch_stop_signals();
    }
    std::map<std::string, int> uses;
    std::string summary, acceptance, others;
    bool found = false;
    for (const Run* run : runs) {
        std::optional<ReproducerMaker> maker;
        const std::vector<Cause> causes = chosen_causes(*run, request);
        if (!causes.empty() && !causes.front().finding->known)
            acceptance += how_to_accept(*run, name_for_baseline(*run));
        others += request.pattern.empty() ? text_of_other_surprises(*run) : "";
        for (const Cause& cause : causes) {
            if (stop_requested())
                throw HarnessError("interrupted");
            if (!request.reproducers.empty() && !maker)
                maker.emplace(*run, catalogue, request.reproducers);
            std::optional<Generated> made;
            if (maker) {
                const std::string name = program_name(*run, *cause.finding, uses);
                made = maker->make(cause, name);
                summary +=
                    printable(fmt::format("{}: {}", made->file.empty() ? name : made->file.string(), made->outcome)) +
                    '\n';
            }
            print((std::exchange(found, true) ? "----\n\n" : "") + explanation(cause, *run, catalogue, shipped, made));
        }
    }
    for (const std::string& reason : request.pattern.empty() ? results.incomplete : std::vector<std::string>())
        others += "incomplete: " + printable(reason) + "\n\n";
    if (!found)
        print(others.empty() ? nothing_found(runs, request, catalogue) : others);
    else if (summary.empty())
        print("----\n\n" + others + how_to_make_programs(words_of(request)) + acceptance);
    else
        print("----\n\n" + others + acceptance + summary);
    return exit_ok;
}

} // namespace

Action declare_explain(Options& options)
{
    const auto request = std::make_shared<Request>();
    options.text("DIR", "", request->directory, "An output directory, or a results.json");
    options.text("CASE", "", request->pattern,
                 "The id of a case or a rule, or a pattern (default: all that is unexpected)");
    options.require("DIR");
    options.text("--mpi", "NAME", request->mpi, "Only this library's findings");
    options.flag("--only-new", request->only_new, "Leave out the findings that a baseline knows");
    options.text("--reproducers", "OUTDIR", request->reproducers, "Write a C program for each cause there, and try it");
    return [request] { return explain(*request); };
}

} // namespace mpitcheck
