#include "harness/cli/conductor.hpp"

#include "harness/cli/progress.hpp"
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
struct Lane {
    const Target& target;
    const TargetPlan& plan;
    Ledger ledger;
    int launches = 0;
    int open = 0; ///< launches waiting or running
};

struct Waiting {
    Lane* lane;
    Launch launch;
};

struct Running {
    Lane* lane;
    fs::path directory;
    int slots;
    std::unique_ptr<Process> process;
};

bool shows_world_size(const Launch& launch)
{
    return launch.np > 1 && (launch.lifecycle == Lifecycle::world || launch.lifecycle == Lifecycle::workload);
}

class Conductor {
public:
    Conductor(const RunPlan& plan, const Performance& performance, const Catalogue& catalogue)
        : performance_(performance), catalogue_(catalogue), progress_(performance.quiet)
    {
        for (std::size_t i = 0; i < plan.targets.size(); ++i)
            begin(lanes_.emplace_back(Lane{performance.targets[i], plan.targets[i], {plan.targets[i], catalogue}}));
    }

    /// False if it was stopped.
    bool perform()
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

    const std::list<Lane>& lanes() const { return lanes_; }

private:
    void begin(Lane& lane)
    {
        std::vector<Entry> entries;
        for (const Job& job : lane.plan.jobs)
            if (job.skip.empty() && job.error.empty())
                entries.push_back({job});
        progress_.expect(entries.size());
        enqueue(lane, entries);
        // Another MPI's launcher starts separate worlds of one rank, which only a launch of several can show.
        const auto shows_it = [&](const Waiting& it) { return it.lane == &lane && shows_world_size(it.launch); };
        if (!entries.empty() && std::ranges::none_of(waiting_, shows_it))
            enqueue(lane, {{{lifecycle_case(Lifecycle::workload), 2, entries.front().job.env}}});
    }

    void enqueue(Lane& lane, const std::vector<Entry>& entries)
    {
        for (Launch& launch : group_entries(entries, lane.plan.description.cases, performance_.grouping)) {
            waiting_.push_back({&lane, std::move(launch)});
            ++lane.open;
        }
        // Scouts first, since what they find spares the others; then the longest.
        waiting_.sort([](const Waiting& left, const Waiting& right) { return urgency(left) > urgency(right); });
    }

    static std::pair<bool, double> urgency(const Waiting& waiting)
    {
        const std::string& first = waiting.launch.entries.front().job.id;
        return {find_case(waiting.lane->plan.description.cases, first)->scout, weight_of(waiting.launch)};
    }

    void start_what_fits()
    {
        const int all = performance_.grouping.lanes;
        for (auto next = waiting_.begin(); next != waiting_.end() && !stop_requested();) {
            const int slots = std::min(next->launch.np, all);
            if (busy_ + slots > all) {
                ++next;
                continue;
            }
            start(*next->lane, next->launch, slots);
            next = waiting_.erase(next);
        }
    }

    void start(Lane& lane, Launch& launch, int slots)
    {
        const fs::path relative = stored::launch_directory(lane.target.name, ++lane.launches);
        Command command{
            .env = launcher_env(lane.target), .directory = performance_.out / relative, .patience = launch.timeout};
        // Slurm would make that directory on every node, and leave it there.
        command.private_tmpdir = !is_srun(lane.plan.description.mpi.launcher);
        equip_launch(launch, lane.plan);
        launch.fatal_steps = lane.ledger.fatal_steps(launch.lifecycle, launch.entries.front().confirming);
        for (const Entry& entry : launch.entries)
            command.patience = std::max(command.patience, entry.timeout);
        // A case's own interceptor goes in front, where an application's tool would be.
        std::vector<std::string> preload;
        for (const std::string& name : launch.preload)
            preload.push_back(module_path(lane.target.directory, name).string());
        std::ranges::copy(performance_.launching.preload, std::back_inserter(preload));
        std::vector<std::string> worker = split_command(performance_.launching.wrapper, "--wrapper");
        worker.insert(worker.end(), {lane.target.worker().string(), "--launch", command.directory.string()});
        command.words = launch.command =
            launch_command(lane.plan.description.mpi.launcher, launch.np, rank_command(launch.env, preload, worker));

        fs::create_directories(command.directory);
        replace_file(command.directory / stored::launch, to_json(launch));
        running_.push_back({&lane, relative, slots, std::make_unique<Process>(command)});
        busy_ += slots;
        progress_.started(lane.target.name, launch.entries.front().job.id);
    }

    void finish(std::size_t position)
    {
        const Running ended = std::move(running_[position]);
        running_.erase(running_.begin() + static_cast<std::ptrdiff_t>(position));
        busy_ -= ended.slots;
        Lane& lane = *ended.lane;
        --lane.open;
        const LaunchEnd end = ended.process->wait();
        const LaunchLog& log = lane.ledger.add(read_launch(performance_.out, ended.directory, catalogue_, end));
        cut_short_ = cut_short_ || (log.interrupted && !lane.ledger.hopeless());
        if (lane.ledger.hopeless())
            return abandon(lane);
        const std::vector<Entry> rest = lane.ledger.continuation(log);
        progress_.ended(lane.target.name, log, rest.size());
        enqueue(lane, rest);
        if (lane.open == 0) {
            const std::vector<Entry> inquiries = lane.ledger.inquiries();
            progress_.expect(inquiries.size());
            enqueue(lane, inquiries);
        }
    }

    void abandon(const Lane& lane)
    {
        waiting_.remove_if([&](const Waiting& waiting) { return waiting.lane == &lane; });
        for (const Running& running : running_)
            if (running.lane == &lane)
                running.process->cancel();
    }

    const Performance& performance_;
    const Catalogue& catalogue_;
    Progress progress_;
    std::list<Lane> lanes_;
    std::list<Waiting> waiting_;
    std::vector<Running> running_;
    int busy_ = 0;
    bool cut_short_ = false;
};

} // namespace

Results conduct(const RunPlan& plan, const Performance& performance, const Catalogue& catalogue)
{
    replace_file(performance.out / stored::plan, to_json(plan));
    Results results{.strict = plan.strict};
    Conductor conductor(plan, performance, catalogue);
    try {
        if (conductor.perform())
            replace_file(performance.out / stored::launches / stored::complete, "");
        else
            results.incomplete.emplace_back("the run was interrupted");
    } catch (const std::runtime_error& error) {
        results.incomplete.emplace_back(error.what());
        conductor.stop();
    }
    for (const Lane& lane : conductor.lanes())
        results.runs.push_back(judge_target(plan, lane.plan, lane.ledger, catalogue));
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
