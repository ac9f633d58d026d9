#include "harness/cli/commands.hpp"

#include "harness/cli/stored_profile.hpp"
#include "harness/judge/stored_run.hpp"
#include "harness/judge/verdict.hpp"
#include "harness/model/error.hpp"
#include "harness/model/layout.hpp"
#include "harness/plan/baseline_file.hpp"
#include "harness/plan/suite.hpp"
#include "harness/report/report.hpp"

namespace mpitcheck {
namespace {

struct Request {
    std::vector<std::string> directories, suites;
    std::string baseline, format = "text";
    bool no_baseline = false, strict = false;
};

int summarize(const Request& request)
{
    const fs::path shipped = installation_of_driver().suites();
    const Catalogue catalogue = Catalogue::load(shipped);
    const Baselines baselines(request.baseline, request.baseline.empty(), shipped);
    Criteria criteria{.baseline_file = request.baseline.empty() ? "" : fs::absolute(request.baseline).string(),
                      .strict = request.strict};
    if (!request.baseline.empty() || request.no_baseline)
        criteria.baseline = [&](const Library& library) { return baselines.of(library); };
    for (const std::string& name : request.suites) {
        Suite suite = load_suite(name, shipped);
        criteria.expectations = criteria.expectations.value_or(std::vector<Expectation>{});
        std::ranges::move(suite.expectations, std::back_inserter(*criteria.expectations));
        for (const SuiteRun& run : suite.runs)
            if (run.required)
                criteria.required.emplace_back(run.cases, run.exclude);
    }
    std::vector<fs::path> runs;
    std::vector<MatrixSet> profiles;
    for (const std::string& path : request.directories) {
        if (std::optional<MatrixSet> profile = stored_profile(path); !profile)
            runs.emplace_back(path);
        else if (request.format == "html")
            profiles.push_back(std::move(*profile));
        else
            throw UsageError(path + ": is a profile, which only --format html shows");
    }
    const Results results = judge_stored(runs, catalogue, criteria);
    std::vector<Library> libraries;
    std::vector<std::string> cited;
    for (const Run& run : results.runs) {
        libraries.push_back(run.mpi);
        for (const CaseResult& result : run.cases)
            cited.insert(cited.end(), result.rules.begin(), result.rules.end());
    }
    baselines.require_use(libraries);
    for (const Library& library : libraries)
        check_rule_ids(baselines.of(library), catalogue, cited);
    const fs::path reproducers = installation_of_driver().data / "fixtures" / "reproducers";
    print(request.format == "html" ? html_page(results, catalogue, load_reproducers(reproducers), profiles)
                                   : report(request.format, results, catalogue));
    return runs.empty() ? exit_ok : exit_code(results);
}

} // namespace

Action declare_summarize(Options& options)
{
    const auto request = std::make_shared<Request>();
    options.texts("DIR", "", request->directories, "Output directories or results.json files; for html, also profiles");
    options.require("DIR");
    options.texts("--suite", "NAME|FILE", request->suites, "Take the expectations from this suite, not the run's");
    options.text("--baseline", "FILE", request->baseline, "Take the known findings from this file, not the run's");
    options.flag("--no-baseline", request->no_baseline, "Treat every finding as new");
    options.flag("--strict", request->strict, "Also fail on new warnings, and on known findings that are fixed");
    std::vector<std::string> formats = report_formats();
    formats.emplace_back("html");
    options.choice("--format", formats, request->format, "The report to print (default: text)");
    options.exclusive("--baseline", "--no-baseline");
    return [request] { return summarize(*request); };
}

} // namespace mpitcheck
