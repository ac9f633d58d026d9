#include "harness/cli/enquire.hpp"

#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/report/causes.hpp"

#include <algorithm>
#include <cstring>

namespace mpitcheck {
namespace {

/// In the working directory, since ranks on other hosts must see it.
class ScratchDirectory {
public:
    ScratchDirectory()
    {
        const std::string name = ".mpitcheck-XXXXXX";
        path_ = name;
        if (!mkdtemp(path_.data()) && !mkdtemp((path_ = (fs::temp_directory_path() / name).string()).data()))
            throw HarnessError(
                fmt::format("cannot make {}: {}; name a directory with --out", path_, std::strerror(errno)));
    }
    ScratchDirectory(const ScratchDirectory&) = delete;
    ScratchDirectory& operator=(const ScratchDirectory&) = delete;
    ~ScratchDirectory()
    {
        std::error_code ignored;
        fs::remove_all(path_, ignored);
    }

    const std::string& path() const { return path_; }

private:
    std::string path_;
};

} // namespace

void declare_enquiry_options(Options& options, RunRequest& request)
{
    options.texts("--mpi", "NAME", request.mpis, "A target to ask (default: all)");
    options.text("--out", "DIR", request.out, "Keep the records and each launch's output here");
    declare_launch_options(options, request);
}

Results enquire(RunRequest request, const std::vector<std::string>& cases)
{
    std::optional<ScratchDirectory> scratch;
    if (request.out.empty())
        request.out = scratch.emplace().path();
    request.cases = cases;
    request.quiet = request.baselines.none = true;
    return execute_run(std::move(request)).results;
}

const CaseResult& result_of(const Run& run, std::string_view id)
{
    const auto found = std::ranges::find(run.cases, id, &CaseResult::id);
    if (found == run.cases.end() && run.cases.empty())
        throw HarnessError(fmt::format("target {} lacks the case {}; build it again", run.mpi.name, id));
    return found == run.cases.end() ? run.cases.front() : *found;
}

std::string trouble_of(const CaseResult& result)
{
    return result.reason.empty() && !result.findings.empty() ? sentence_of(result.findings.back()) : result.reason;
}

} // namespace mpitcheck
