#include "harness/launch/describe.hpp"

#include "harness/launch/launcher.hpp"
#include "harness/launch/process.hpp"
#include "harness/model/environment.hpp"
#include "harness/model/format.hpp"
#include "harness/model/json.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"

#include <algorithm>
#include <deque>

namespace mpitcheck {
namespace {

constexpr const char* answer = "description.json";

Command command_for(const Target& target, const Enquiry& enquiry, const fs::path& directory)
{
    std::vector<std::string> words{target.worker().string(), "--describe", (directory / answer).string()};
    if (enquiry.identify)
        words.emplace_back("--identify");
    for (const std::string& plugin : enquiry.plugins)
        words.insert(words.end(), {"--plugin", plugin});
    std::vector<std::string> preload = enquiry.preload;
    std::ranges::copy(target.abi_preload(), std::back_inserter(preload));
    return {rank_command(enquiry.env, preload, words), launcher_env(target), directory};
}

TargetPlan read_answer(const Target& target, const fs::path& directory, const LaunchEnd& end)
{
    TargetPlan plan;
    if (fs::exists(directory / answer)) {
        plan.description = from_json<Description>(read_file(directory / answer), target.worker().string());
    } else if (!end.trouble.empty() || end.interrupted) {
        plan.trouble = end.interrupted ? "interrupted" : end.trouble;
    } else {
        const std::string output = read_file(directory / stored::output);
        plan.trouble = fmt::format("{} did not list its cases ({}): {}", target.worker().string(),
                                   end.stalled       ? "it hung"
                                   : end.signal != 0 ? fmt::format("signal {}", end.signal)
                                                     : fmt::format("exit status {}", end.code),
                                   printable(join(split(trim(output.substr(0, 600)), '\n'), " ")));
    }
    Library& library = plan.description.mpi;
    library.name = target.name;
    const std::string advice =
        fmt::format("The target was built for {}{}. To test another library, configure with "
                    "--with-mpi=NAME=PREFIX; else take it off LD_LIBRARY_PATH",
                    target.library.string(), library.path.empty() ? "" : ", and " + library.path + " was loaded");
    if (plan.trouble.find("undefined symbol") != std::string::npos)
        plan.trouble += ". " + advice;
    if (!library.built_for.empty())
        for (auto& [plugin, cause] : plan.description.refused)
            cause += ". " + advice;
    if (target.has_standard_abi() && !library.description.empty())
        library.description +=
            standard_abi_mark + (target.abi_library.empty() ? target.library : target.abi_library).string();
    return plan;
}

} // namespace

std::vector<TargetPlan> describe_targets(const std::vector<Target>& targets, const Enquiry& enquiry)
{
    const std::deque<TemporaryDirectory> directories(targets.size());
    std::deque<Process> workers;
    for (std::size_t i = 0; i < targets.size(); ++i)
        workers.emplace_back(command_for(targets[i], enquiry, directories[i].path()));
    std::vector<TargetPlan> plans;
    for (std::size_t i = 0; i < targets.size(); ++i) {
        plans.push_back(read_answer(targets[i], directories[i].path(), workers[i].wait()));
        Library& library = plans.back().description.mpi;
        library.preload = enquiry.preload;
        library.variables = enquiry.env;
        library.variables.merge(variables_of_mpi());
        library.variables.merge(launcher_env(targets[i]));
    }
    return plans;
}

} // namespace mpitcheck
