#include "harness/cli/commands.hpp"

#include "harness/cli/reproducers.hpp"
#include "harness/judge/stored_run.hpp"
#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"
#include "harness/report/explain.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

struct Request {
    std::string directory, pattern, mpi, reproducers;
};

/// Those of the cases that the pattern matches, or else of the rules; without a pattern, those that no baseline knows.
std::vector<Cause> chosen_causes(const Run& run, const std::string& pattern)
{
    std::vector<const CaseResult*> cases;
    for (const CaseResult& result : run.cases)
        if (glob_match(pattern, result.id))
            cases.push_back(&result);
    if (!cases.empty())
        return causes_of(cases);
    std::vector<Cause> causes = causes_of(run);
    std::erase_if(causes, [&](const Cause& cause) {
        return pattern.empty() ? cause.finding->known : !glob_match(pattern, cause.finding->rule);
    });
    std::stable_partition(causes.begin(), causes.end(), [](const Cause& cause) { return cause.finding->failing(); });
    return causes;
}

/// What to say if the pattern has no finding. Throws UsageError if it is neither a case nor a rule.
std::string nothing_found(const std::vector<const Run*>& runs, const Request& request, const Catalogue& catalogue)
{
    if (request.pattern.empty())
        return "no finding that a baseline does not know; name a case or a rule to see the known ones\n";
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
    std::string summary;
    bool found = false;
    for (const Run* run : runs) {
        std::optional<ReproducerMaker> maker;
        for (const Cause& cause : chosen_causes(*run, request.pattern)) {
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
    print(!found ? nothing_found(runs, request, catalogue) : summary.empty() ? "" : "----\n\n" + summary);
    return exit_ok;
}

} // namespace

Action declare_explain(Options& options)
{
    const auto request = std::make_shared<Request>();
    options.text("DIR", "", request->directory, "An output directory, or a results.json");
    options.text("CASE", "", request->pattern, "The id of a case or a rule, or a pattern (default: all that is new)");
    options.require("DIR");
    options.text("--mpi", "NAME", request->mpi, "Only this library's findings");
    options.text("--reproducers", "OUTDIR", request->reproducers, "Write a C program for each cause there, and try it");
    return [request] { return explain(*request); };
}

} // namespace mpitcheck
