#include "harness/cli/commands.hpp"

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
    std::string directory, pattern, mpi;
};

int explain(const Request& request)
{
    const Installation installation = installation_of_driver();
    const Catalogue catalogue = Catalogue::load(installation.suites());
    const std::vector<Reproducer> reproducers = load_reproducers(installation.data / "fixtures" / "reproducers");
    const Results results = judge_stored({request.directory}, catalogue);
    std::vector<std::string> libraries, ids, reports;
    std::string uneventful;
    for (const Run& run : results.runs) {
        libraries.push_back(run.mpi.name);
        if (!request.mpi.empty() && run.mpi.name != request.mpi)
            continue;
        std::vector<const CaseResult*> cases;
        for (const CaseResult& result : run.cases) {
            ids.push_back(result.id);
            if (!glob_match(request.pattern, result.id))
                continue;
            cases.push_back(&result);
            uneventful +=
                printable(fmt::format("{}  {}: no finding; {}{}{}", title_of(run.mpi), title_of(result, run),
                                      name_of(result.status), result.reason.empty() ? "" : ": ", result.reason)) +
                '\n';
        }
        for (const Cause& cause : causes_of(cases))
            reports.push_back(explanation(cause, run, catalogue, reproducers));
    }
    if (!request.mpi.empty() && std::ranges::count(libraries, request.mpi) == 0)
        throw UsageError(
            fmt::format("--mpi {}: {} holds runs of {}", request.mpi, request.directory, join(libraries, ", ")));
    if (uneventful.empty())
        throw UsageError(fmt::format("{}: no case matches '{}'{}", request.directory, request.pattern,
                                     suggestion(request.pattern, ids)));
    print(reports.empty() ? uneventful : join(reports, "----\n\n"));
    return exit_ok;
}

} // namespace

Action declare_explain(Options& options)
{
    const auto request = std::make_shared<Request>();
    options.text("DIR", "", request->directory, "An output directory, or a results.json");
    options.text("CASE", "", request->pattern, "A case's id, or a pattern");
    options.require("DIR");
    options.require("CASE");
    options.text("--mpi", "NAME", request->mpi, "Only this library's findings");
    return [request] { return explain(*request); };
}

} // namespace mpitcheck
