#include "plugins/mpir/shapes.hpp"

#include "harness/model/text.hpp"

#include <mpitcheck/check.hpp>
#include <mpitcheck/own_job.hpp>

#include <algorithm>

namespace mpitcheck::mpir {
namespace {

using namespace sdk;

constexpr const char* in_turn = "ranks dealt out to the hosts in turn";

bool names_hosts(const std::vector<std::string>& launcher)
{
    return std::ranges::any_of(launcher, [](const std::string& word) {
        return glob_match_any({"-f", "-H", "-*host*", "-*machinefile*"}, word);
    });
}

/// "0,1,1,0" for four ranks.
std::string there_and_back(int ranks)
{
    std::vector<std::string> hosts(ranks);
    for (int rank = 0; rank < ranks; ++rank)
        hosts[rank] = (rank + 1) / 2 % 2 == 0 ? "0" : "1";
    return join(hosts, ",");
}

Shape over_hosts(const char* name, std::vector<std::string> flags)
{
    return {.name = name, .flags = std::move(flags), .needs_hosts = true};
}

Shape placement_of_hydra(const char* name, std::vector<std::string> flags)
{
    if (names_hosts(own_job().launcher))
        return over_hosts(name, flags);
    // Hydra takes two addresses for two hosts, and can start the ranks of both by itself.
    flags.insert(flags.end(), {"-launcher", "fork", "-hosts", "127.0.0.1,127.0.0.2"});
    return {name, flags};
}

bool is_on_one_host(const Job& job)
{
    const std::vector<RankReport> ranks = job.reports();
    return std::ranges::count(ranks, ranks.front().host, &RankReport::host) == job.size();
}

} // namespace

std::vector<Shape> several_programs(const std::string& launcher)
{
    if (launcher == "srun")
        skip("a colon means something else to srun; name the library's own launcher with --launcher");
    return {{.name = "a job of two programs", .second_program = true}};
}

std::vector<Shape> irregular_placements(const std::string& launcher)
{
    if (launcher.find("hydra") != std::string::npos)
        return {placement_of_hydra(in_turn, {"-ppn", "1"}),
                placement_of_hydra("ranks placed by -rankmap", {"-rankmap", there_and_back(own_job().ranks)})};
    if (launcher == "srun")
        return {over_hosts(in_turn, {"--distribution=cyclic"})};
    if (glob_match_any({"orterun", "prte*"}, launcher))
        return {over_hosts(in_turn, {"--map-by", "node:oversubscribe"})};
    skip(fmt::format("no flag is known that makes the launcher {} place its ranks otherwise", launcher));
}

void for_each_running_job(const std::vector<Shape>& shapes, const std::function<void(const Job&, Launcher&)>& check)
{
    std::vector<std::string> left_out;
    for (const Shape& shape : shapes) {
        const Job job(shape);
        Launcher launcher(job);
        if (!starts(job, launcher)) {
            left_out.push_back("the launcher does not start " + shape.name);
        } else if (shape.needs_hosts && is_on_one_host(job)) {
            left_out.emplace_back("all ranks are on one host; name two with --hostfile");
            finish_plainly(job, launcher);
        } else {
            with_subject(shape.name, [&] { check(job, launcher); });
        }
    }
    if (left_out.size() == shapes.size())
        skip(left_out.front());
    std::ranges::for_each(left_out, [](const std::string& reason) { note(reason); });
}

} // namespace mpitcheck::mpir
