#include "harness/cli/commands.hpp"

#include "harness/judge/draft.hpp"
#include "harness/judge/stored_run.hpp"
#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"
#include "harness/plan/baseline_file.hpp"
#include "harness/plan/baseline_text.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

struct Request {
    std::string directory, mpi, update, out;
    bool only_new = false;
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

/// The baseline that the run had, or else the shipped ones.
Baseline known_of(const Run& run, const Request& request, const fs::path& shipped)
{
    if (fs::exists(fs::path(request.directory) / stored::plan))
        for (const TargetPlan& target : stored_plan(request.directory).targets)
            if (target.description.mpi.name == run.mpi.name && !target.baseline.file.empty())
                return target.baseline;
    return Baselines({}, shipped).of(run.mpi);
}

int print_baseline(const Request& request)
{
    std::error_code ignored;
    if (!request.update.empty() && fs::equivalent(request.update, "/dev/stdout", ignored))
        throw UsageError(
            fmt::format("--update {0}: the output is redirected to that very file, and `>` makes the shell empty it "
                        "first. Restore it, and update it in place with --update {0} --out {0}",
                        request.update));
    if (fs::exists(request.out) && !fs::equivalent(request.out, request.update, ignored) && !fs::is_empty(request.out))
        throw UsageError(fmt::format(
            "--out {0}: it exists, and its reasons would be lost; add --update {0} to keep them", request.out));
    const fs::path shipped = installation_of_driver().suites();
    Catalogue catalogue = Catalogue::load(shipped);
    const Results results = judge_stored({request.directory}, catalogue);
    const Run& run = chosen_run(results, request);
    if (std::ranges::all_of(run.cases, [](const CaseResult& it) { return it.status == Status::error; }))
        throw HarnessError(request.directory + ": no case could be judged, so there is nothing to make a baseline of");
    const Baselines earlier({.named = request.update, .none = true}, shipped);
    earlier.require_use({run.mpi});
    const Baseline draft =
        draft_baseline(run, {earlier.of(run.mpi), known_of(run, request, shipped), request.only_new});
    const std::string text = request.update.empty()
                                 ? format_baseline(draft)
                                 : update_baseline_text(read_file(request.update), earlier.of(run.mpi), draft);
    if (request.out.empty())
        print(text);
    else
        replace_file(fs::weakly_canonical(request.out), text);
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
    options.text("--out", "FILE", request->out, "Write it there, which may be the file of --update");
    options.flag("--only-new", request->only_new, "Leave out what is known already; the result is for --add-baseline");
    return [request] { return print_baseline(*request); };
}

} // namespace mpitcheck
