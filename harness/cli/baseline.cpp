#include "harness/cli/commands.hpp"

#include "harness/judge/known.hpp"
#include "harness/judge/stored_run.hpp"
#include "harness/model/error.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"
#include "harness/plan/baseline_file.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

struct Request {
    std::string directory, mpi, update;
};

const Run& chosen_run(const Results& results, const Request& request)
{
    std::vector<std::string> names;
    for (const Run& run : results.runs) {
        if (run.mpi.name == request.mpi || (request.mpi.empty() && results.runs.size() == 1))
            return run;
        names.push_back(run.mpi.name);
    }
    throw UsageError(request.directory + " holds runs of " + join(names, ", ") +
                     ", and a baseline is for one library: choose it with --mpi");
}

int print_baseline(const Request& request)
{
    const fs::path shipped = installation_of_driver().suites();
    const Results results = judge_stored({request.directory}, Catalogue::load(shipped));
    const Run& run = chosen_run(results, request);
    if (std::ranges::all_of(run.cases, [](const CaseResult& it) { return it.status == Status::error; }))
        throw HarnessError(request.directory + ": no case could be judged, so there is nothing to make a baseline of");
    const Baselines earlier(request.update, request.update.empty(), shipped);
    earlier.require_use({run.mpi});
    print(format_baseline(draft_baseline(run, earlier.of(run.mpi))));
    return exit_ok;
}

} // namespace

Action declare_baseline(Options& options)
{
    const auto request = std::make_shared<Request>();
    options.text("DIR", "", request->directory, "An output directory, or a results.json");
    options.require("DIR");
    options.text("--mpi", "NAME", request->mpi, "The target, if the run had several");
    options.text("--update", "FILE", request->update, "Start from this baseline, keeping its entries unless fixed");
    return [request] { return print_baseline(*request); };
}

} // namespace mpitcheck
