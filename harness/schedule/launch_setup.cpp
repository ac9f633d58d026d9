#include "harness/schedule/launch_setup.hpp"

#include "harness/model/environment.hpp"
#include "harness/model/json.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/watch_log.hpp"
#include "harness/plan/target_plan.hpp"

#include <algorithm>

namespace mpitcheck {

Command prepare_launch(Launch& launch, const Target& target, const TargetPlan& plan, const LaunchOptions& launching,
                       const fs::path& directory)
{
    Command command{.env = launcher_env(target), .directory = directory, .patience = launch.timeout};
    command.ranks = launch.np;
    // Slurm would make that directory on every node, and leave it there.
    command.private_tmpdir = !is_srun(plan.description.mpi.launcher);
    equip_launch(launch, plan);
    for (const Entry& entry : launch.entries)
        command.patience = std::max(command.patience, entry.timeout);
    // A case's own interceptor goes in front, where an application's tool would be.
    std::vector<std::string> preload;
    preload.reserve(launch.preload.size());
    for (const std::string& name : launch.preload)
        preload.push_back(module_path(target.directory, name).string());
    std::ranges::copy(launching.preload, std::back_inserter(preload));
    std::ranges::copy(target.abi_preload(), std::back_inserter(preload));
    std::vector<std::string> worker = split_command(launching.wrapper, "--wrapper");
    worker.insert(worker.end(),
                  {target.worker().string(), "--home", target.directory.string(), "--launch", directory.string()});
    if (launch.starts_job) {
        command.ranks = launch.entries.front().job.np;
        command.may_orphan_launcher = true;
        launch.job_launcher = launch_command(plan.description.mpi.launcher, command.ranks, {});
        launch.job_rank_prefix = rank_command(launch.env, preload, {});
        launch.command = rank_command(launch.env, {}, worker);
    } else {
        std::vector<std::string> rank = rank_command(with_perturbed_memory(launch.env), preload, worker);
        if (launch.env.contains(own_directory_setting))
            rank.insert(rank.begin(),
                        {"env", "--chdir", directory.string(), watch::directory_setting + ("=" + directory.string())});
        launch.command = launch_command(plan.description.mpi.launcher, launch.np, rank);
    }
    command.words = launch.command;
    launch.own_launcher = launch.command.front() == target.launcher;
    fs::create_directories(directory);
    replace_file(directory / stored::launch, to_json(launch));
    return command;
}

} // namespace mpitcheck
