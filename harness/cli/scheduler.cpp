#include "harness/cli/scheduler.hpp"

#include "harness/cli/progress.hpp"
#include "harness/judge/next_launches.hpp"
#include "harness/judge/stored_run.hpp"
#include "harness/launch/process.hpp"
#include "harness/model/environment.hpp"
#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/json.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"
#include "harness/plan/target_plan.hpp"

#include <algorithm>
#include <list>

namespace mpitcheck {
namespace {

/// The part of a run that concerns one target.
struct TargetQueue {
    const Target& target;
    const TargetPlan& plan;
    AttemptStore store;
    int launches = 0;
    int open = 0; ///< launches waiting or running
};

struct Waiting {
    TargetQueue* queue;
    Launch launch;
};

struct Running {
    TargetQueue* queue;
    fs::path directory;
    int slots;
    std::unique_ptr<Process> process;
};

bool shows_world_size(const Launch& launch)
{
    return launch.np > 1 && (launch.lifecycle == Lifecycle::world || launch.lifecycle == Lifecycle::workload);
}

class Scheduler {
public:
    Scheduler(const RunPlan& plan, const RunSettings& settings, const Catalogue& catalogue)
        : settings_(settings), catalogue_(catalogue), progress_(settings.quiet, settings.verbose)
    {
        for (std::size_t i = 0; i < plan.targets.size(); ++i)
            begin(
                queues_.emplace_back(TargetQueue{settings.targets[i], plan.targets[i], {plan.targets[i], catalogue}}));
    }

    /// False if it was stopped.
    bool run()
    {
        while (!waiting_.empty() || !running_.empty()) {
            start_what_fits();
            std::vector<Process*> processes(running_.size());
            std::ranges::transform(running_, processes.begin(), [](const Running& it) { return it.process.get(); });
            const std::optional<std::size_t> ended = Process::wait_for_any(processes);
            if (!ended)
                break;
            finish(*ended);
        }
        const bool complete = waiting_.empty() && running_.empty() && !cut_short_;
        stop();
        return complete;
    }

    void stop()
    {
        for (const Running& running : running_)
            running.process->cancel();
        while (!running_.empty())
            finish(0);
        progress_.clear();
    }

    const std::list<TargetQueue>& queues() const { return queues_; }

private:
    void begin(TargetQueue& queue)
    {
        std::vector<Entry> entries;
        for (const Job& job : queue.plan.jobs)
            if (job.skip.empty() && job.error.empty())
                entries.push_back({job});
        progress_.expect(entries.size());
        enqueue(queue, entries);
        // Another MPI's launcher starts separate worlds of one rank, which only a launch of several can show.
        const auto shows_it = [&](const Waiting& it) { return it.queue == &queue && shows_world_size(it.launch); };
        if (!entries.empty() && std::ranges::none_of(waiting_, shows_it))
            enqueue(queue, {{{lifecycle_case(Lifecycle::workload), 2, entries.front().job.env}}});
    }

    void enqueue(TargetQueue& queue, const std::vector<Entry>& entries)
    {
        for (Launch& launch : group_entries(entries, queue.plan.description.cases, settings_.grouping)) {
            waiting_.push_back({&queue, std::move(launch)});
            ++queue.open;
        }
        // Scouts first, since what they find spares the others; then the longest.
        waiting_.sort([](const Waiting& left, const Waiting& right) { return urgency(left) > urgency(right); });
    }

    static std::pair<bool, double> urgency(const Waiting& waiting)
    {
        const std::string& first = waiting.launch.entries.front().job.id;
        return {find_case(waiting.queue->plan.description.cases, first)->scout, weight_of(waiting.launch)};
    }

    void start_what_fits()
    {
        const int all = settings_.grouping.slots;
        for (auto next = waiting_.begin(); next != waiting_.end() && !stop_requested();) {
            const int slots = std::min(next->launch.np, all);
            if (busy_ + slots > all) {
                ++next;
                continue;
            }
            start(*next->queue, next->launch, slots);
            next = waiting_.erase(next);
        }
    }

    void start(TargetQueue& queue, Launch& launch, int slots)
    {
        const fs::path relative = stored::launch_directory(queue.target.name, ++queue.launches);
        launch.fatal_steps = fatal_steps(queue.store, launch);
        const Command command =
            prepare_launch(launch, queue.target, queue.plan, settings_.launching, settings_.out / relative);
        running_.push_back({&queue, relative, slots, std::make_unique<Process>(command)});
        busy_ += slots;
        progress_.started(queue.target.name, launch.entries.front().job.id);
    }

    void finish(std::size_t position)
    {
        const Running ended = std::move(running_[position]);
        running_.erase(running_.begin() + static_cast<std::ptrdiff_t>(position));
        busy_ -= ended.slots;
        TargetQueue& queue = *ended.queue;
        --queue.open;
        const LaunchEnd end = ended.process->wait();
        const LaunchLog& log = queue.store.add(read_launch(settings_.out, ended.directory, catalogue_, end));
        cut_short_ = cut_short_ || (log.interrupted && queue.store.wrong_launcher().empty());
        if (!queue.store.wrong_launcher().empty())
            return abandon(queue);
        const std::vector<Entry> rest = continuation(queue.store, log);
        progress_.ended(queue.target.name, log, rest.size());
        enqueue(queue, rest);
        if (queue.open == 0) {
            const std::vector<Entry> more = follow_ups(queue.store);
            progress_.expect(more.size());
            enqueue(queue, more);
        }
    }

    void abandon(const TargetQueue& queue)
    {
        waiting_.remove_if([&](const Waiting& waiting) { return waiting.queue == &queue; });
        for (const Running& running : running_)
            if (running.queue == &queue)
                running.process->cancel();
    }

    const RunSettings& settings_;
    const Catalogue& catalogue_;
    Progress progress_;
    std::list<TargetQueue> queues_;
    std::list<Waiting> waiting_;
    std::vector<Running> running_;
    int busy_ = 0;
    bool cut_short_ = false;
};

} // namespace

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
    for (const std::string& name : launch.preload)
        preload.push_back(module_path(target.directory, name).string());
    std::ranges::copy(launching.preload, std::back_inserter(preload));
    std::ranges::copy(target.abi_preload(), std::back_inserter(preload));
    std::vector<std::string> worker = split_command(launching.wrapper, "--wrapper");
    worker.insert(worker.end(), {target.worker().string(), "--launch", directory.string()});
    std::vector<std::string> rank = rank_command(with_perturbed_memory(launch.env), preload, worker);
    if (launch.env.contains(own_directory_setting))
        rank.insert(rank.begin(), {"env", "--chdir", directory.string()});
    command.words = launch.command = launch_command(plan.description.mpi.launcher, launch.np, rank);
    launch.own_launcher = launch.command.front() == target.launcher;
    fs::create_directories(directory);
    replace_file(directory / stored::launch, to_json(launch));
    return command;
}

Results run_plan(const RunPlan& plan, const RunSettings& settings, const Catalogue& catalogue)
{
    replace_file(settings.out / stored::plan, to_json(plan));
    Results results{.strict = plan.strict};
    Scheduler scheduler(plan, settings, catalogue);
    try {
        if (scheduler.run())
            replace_file(settings.out / stored::launches / stored::complete, "");
        else
            results.incomplete.emplace_back("the run was interrupted");
    } catch (const std::runtime_error& error) {
        results.incomplete.emplace_back(error.what());
        scheduler.stop();
    }
    for (const TargetQueue& queue : scheduler.queues())
        judge_target(plan, queue.store, settings.out, results);
    return results;
}

void refuse_to_be_a_rank(const std::vector<Target>& targets)
{
    if (const std::optional<LaunchedAs> launched = launched_as())
        throw UsageError(fmt::format("the driver starts the launcher itself, so run it without one. Under a launcher, "
                                     "run the worker instead: mpirun -n {} mpitcheck-worker-{} --suite standard",
                                     launched->size.value_or(4),
                                     targets.size() == 1 ? targets.front().name : "TARGET"));
}

} // namespace mpitcheck
