#include "harness/cli/enquire.hpp"

#include "harness/launch/process.hpp"
#include "harness/report/causes.hpp"

#include <algorithm>

namespace mpitcheck {

void declare_enquiry_options(Options& options, RunRequest& request)
{
    options.texts("--mpi", "NAME", request.mpis, "A target to ask (default: all)");
    options.text("--out", "DIR", request.out, "Keep the records and each launch's output here");
    declare_launch_options(options, request);
}

std::vector<std::string> scratch_patterns()
{
    return {".mpitcheck-XXXXXX", short_temporary_pattern()};
}

Results enquire(RunRequest request, const std::vector<std::string>& cases)
{
    std::optional<TemporaryDirectory> scratch;
    if (request.out.empty())
        request.out = scratch.emplace(scratch_patterns()).path();
    request.cases = cases;
    request.quiet = request.baselines.none = true;
    return execute_run(std::move(request)).results;
}

const CaseResult& result_of(const Run& run, std::string_view id)
{
    const std::string absence = whole_plugin(std::string(id.substr(0, id.find('/'))));
    const auto found =
        std::ranges::find_if(run.cases, [&](const CaseResult& it) { return it.id == id || it.id == absence; });
    return found == run.cases.end() ? run.cases.at(0) : *found;
}

std::string trouble_of(const CaseResult& result)
{
    return result.reason.empty() && !result.findings.empty() ? sentence_of(result.findings.back()) : result.reason;
}

} // namespace mpitcheck
