#include "harness/cli/commands.hpp"

#include "harness/cli/run.hpp"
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
    BaselineChoice baselines;
    TextStyle style;
    std::string format = "text";
    bool strict = false;
};

int summarize(const Request& request)
{
    const fs::path shipped = installation_of_driver().suites();
    Catalogue catalogue = Catalogue::load(shipped);
    const Baselines named({.named = request.baselines.named, .none = true}, shipped);
    const Baselines added({.none = true, .added = request.baselines.added}, shipped);
    RunOptions files;
    request.baselines.note_in(files);
    Criteria criteria{.baseline_file = files.baseline, .added_files = files.added_baselines, .strict = request.strict};
    if (!request.baselines.named.empty() || request.baselines.none)
        criteria.baseline = [&](const Library& it) { return for_abi(named.of(it), it.has_standard_abi()); };
    if (!request.baselines.added.empty())
        criteria.added = [&](const Library& it) { return for_abi(added.of(it), it.has_standard_abi()); };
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
    std::string text;
    for (const std::string& path : request.directories) {
        if (const std::optional<StoredProfile> profile = stored_profile(path); !profile)
            runs.emplace_back(path);
        else if (request.format == "html")
            profiles.push_back(matrices_of(*profile));
        else if (request.format == "text")
            text += profile_text(*profile);
        else
            throw UsageError(path + ": is a profile, which only --format text and html show");
    }
    const Results results = judge_stored(runs, catalogue, criteria);
    std::vector<Library> libraries;
    std::vector<std::string> cited;
    for (const Run& run : results.runs) {
        libraries.push_back(run.mpi);
        for (const CaseResult& result : run.cases)
            cited.insert(cited.end(), result.rules.begin(), result.rules.end());
    }
    for (const Baselines* baselines : {&named, &added}) {
        baselines->require_use(libraries);
        baselines->check_rule_ids(catalogue, cited);
    }
    const fs::path reproducers = installation_of_driver().data / "fixtures" / "reproducers";
    if (request.format == "html")
        print(html_page(results, catalogue, load_reproducers(reproducers), profiles));
    else if (request.format == "text")
        print(text + text_report(results, catalogue, request.style));
    else
        print(report(request.format, results, catalogue));
    return runs.empty() ? exit_ok : exit_code(results);
}

} // namespace

Action declare_summarize(Options& options)
{
    const auto request = std::make_shared<Request>();
    options.texts("DIR", "", request->directories, "Output directories, results.json files or profiles");
    options.require("DIR");
    options.texts("--suite", "NAME|FILE", request->suites, "Take the expectations from this suite, not the run's");
    declare_baseline_options(options, request->baselines, "the run's own");
    options.flag("--strict", request->strict, "Also fail on new warnings, and on known findings that are fixed");
    std::vector<std::string> formats = report_formats();
    formats.insert(formats.end(), {"html", "text"});
    options.choice("--format", formats, request->format, "The report to print (default: text)");
    declare_style_options(options, request->style);
    return [request] { return summarize(*request); };
}

} // namespace mpitcheck
