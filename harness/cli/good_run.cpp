#include "harness/cli/good_run.hpp"

#include "harness/cli/rerun.hpp"
#include "harness/judge/stored_run.hpp"
#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

/// Each target must have a run of its name. If there is one of each, they are a pair whatever their names.
void pair_with_targets(Results& good, const std::vector<Target>& targets, const std::string& path)
{
    if (good.runs.size() == 1 && targets.size() == 1)
        good.runs.front().mpi.name = targets.front().name;
    std::vector<std::string> names;
    names.reserve(good.runs.size());
    for (const Run& run : good.runs)
        names.push_back(run.mpi.name);
    for (const Target& target : targets)
        if (std::ranges::count(names, target.name) == 0)
            throw UsageError(
                fmt::format("--against {}: holds runs of {}, and none of {}; choose the targets with --mpi", path,
                            join(names, ", "), target.name));
}

} // namespace

Results read_good_run(RunRequest& request, const std::vector<Target>& targets, Catalogue& catalogue)
{
    if (request.against.empty())
        return {};
    Results good = judge_stored({request.against}, catalogue);
    if (!good.incomplete.empty())
        throw UsageError(
            fmt::format("--against {}: that is no whole run: {}", request.against, good.incomplete.front()));
    for (const Run& run : good.runs)
        if (std::ranges::all_of(run.cases, [](const CaseResult& it) { return it.status == Status::error; }))
            throw UsageError(
                fmt::format("--against {}: no case could be judged there on {}", request.against, run.mpi.name));
    spare_origin(request, good.runs.front().directory, "--against");
    pair_with_targets(good, targets, request.against);
    return good;
}

} // namespace mpitcheck
