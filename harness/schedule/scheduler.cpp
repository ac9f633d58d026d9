#include "harness/schedule/scheduler.hpp"

#include "harness/judge/attribution.hpp"
#include "harness/judge/known.hpp"
#include "harness/judge/next_launches.hpp"
#include "harness/judge/stored_run.hpp"
#include "harness/launch/turn_taking.hpp"
#include "harness/model/exploring.hpp"
#include "harness/model/json.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"
#include "harness/schedule/launch_setup.hpp"
#include "harness/schedule/leaders.hpp"
#include "harness/schedule/new_failures.hpp"
#include "harness/schedule/progress.hpp"
#include "harness/schedule/room.hpp"

#include <algorithm>
#include <list>
#include <utility>

namespace mpitcheck {
namespace {

/// The part of a run that concerns one target.
struct TargetQueue {
    TargetQueue(std::size_t its_position, const Target& its_target, const TargetPlan& its_plan,
                const Catalogue& catalogue)
        : position(its_position), target(its_target), plan(its_plan), store(its_plan, catalogue)
    {
    }

    std::size_t position;
    const Target& target;
    const TargetPlan& plan;
    AttemptStore store;
    Leaders leaders{store};
    int launches = 0;
    int open = 0;             ///< launches waiting or running
    bool urgent = false;      ///< a launch may call for an urgent retry, and nothing else starts meanwhile
    std::set<CallSite> hangs; ///< as in Launch
    /// Under --fail-fast, these wait until the launches so far and their follow-ups have shown no new failure.
    std::vector<Entry> put_off;
    bool has_new_sighting = false; ///< some launch has shown a failure since --fail-fast last looked
    bool confirming = false;       ///< a launch has shown what may be a new failure, and only its follow-ups start
};

struct Waiting {
    TargetQueue* queue;
    Launch launch;
    Demand demand;
};

struct Started {
    TargetQueue* queue;
    fs::path directory;
    Demand demand;
    std::unique_ptr<Process> process;
};

bool shows_world_size(const Launch& launch)
{
    return launch.np > 1 && (launch.lifecycle == Lifecycle::world || launch.lifecycle == Lifecycle::workload);
}

/// A hang counts at any level, since to go on after it costs the most.
bool shows_failure(const LaunchLog& log)
{
    const auto counts = [](const Finding& it) { return it.failing() || it.kind == Kind::timeout; };
    return !log.opening.empty() || !log.bad_closings.empty() ||
           std::ranges::any_of(log.attempts,
                               [&](const Attempt& it) { return std::ranges::any_of(it.seen.findings, counts); });
}

/// Under another MPI's launcher no failure would count.
bool knows_launcher(const TargetQueue& queue)
{
    return std::ranges::any_of(queue.store.logs(), [](const LaunchLog& log) { return shows_world_size(log.launch); });
}

bool is_held_back(const Waiting& waiting)
{
    const TargetQueue& queue = *waiting.queue;
    return !queue.confirming &&
           std::ranges::any_of(waiting.launch.entries, [&](const Entry& it) { return queue.leaders.hold_back(it); });
}

class Scheduler {
public:
    Scheduler(const RunPlan& plan, const RunSettings& settings, const Catalogue& catalogue, const MoreWork& more)
        : plan_(plan), settings_(settings), catalogue_(catalogue), more_(more),
          progress_(settings.quiet, settings.verbose), room_(settings.grouping.cores, settings.slots)
    {
    }

    void add_target(std::size_t position, const TargetPlan& plan)
    {
        begin(queues_.emplace_back(position, settings_.targets[position], plan, catalogue_));
    }

    /// False if it was stopped by a signal.
    bool run()
    {
        progress_.announce(waiting_.size());
        while (has_work() && !stop_requested() && !failed_) {
            const auto urgent = std::ranges::find(queues_, true, &TargetQueue::urgent);
            if (urgent == queues_.end())
                start_what_fits();
            else if (running_.empty())
                start_urgent_retry(*urgent);
            if (running_.empty())
                continue;
            let_crowded_ranks_take_turns();
            std::vector<Process*> processes(running_.size());
            std::ranges::transform(running_, processes.begin(), [](const Started& it) { return it.process.get(); });
            if (const std::optional<std::size_t> ended = Process::wait_for_any(processes))
                finish(*ended);
        }
        const bool complete = failed_ || (!has_work() && !cut_short_);
        stop();
        return complete;
    }

    void stop()
    {
        wakers_.clear();
        for (const Started& running : running_)
            running.process->cancel();
        while (!running_.empty())
            finish(0);
        progress_.clear();
    }

    const std::list<TargetQueue>& queues() const { return queues_; }

private:
    bool has_work() const
    {
        return !waiting_.empty() || !running_.empty() || std::ranges::any_of(queues_, &TargetQueue::urgent);
    }

    void begin(TargetQueue& queue)
    {
        std::vector<Entry> entries;
        const auto is_first = [&](const Job& job) { return glob_match_any(settings_.first_cases, job.id); };
        const auto is_launched = [](const Job& job) { return job.skip.empty() && job.error.empty(); };
        const bool in_two_parts =
            std::ranges::any_of(queue.plan.jobs, [&](const Job& job) { return is_launched(job) && is_first(job); });
        for (const Job& job : queue.plan.jobs)
            if (is_launched(job))
                (in_two_parts && !is_first(job) ? queue.put_off : entries).push_back({job});
        if (!more_)
            queue.leaders.add_offers();
        for (const Job& leader : queue.leaders.awaited())
            add_once(entries, {leader});
        progress_.expect(entries.size() + queue.put_off.size());
        enqueue(queue, entries);
        // Another MPI's launcher starts separate worlds of one rank, which only a launch of several can show.
        const auto shows_it = [&](const Waiting& it) { return it.queue == &queue && shows_world_size(it.launch); };
        if (!entries.empty() && std::ranges::none_of(waiting_, shows_it))
            enqueue(queue, {{{lifecycle_case(Lifecycle::workload), 2, entries.front().job.env}}});
    }

    void enqueue(TargetQueue& queue, const std::vector<Entry>& entries)
    {
        for (Launch& launch : group_entries(entries, queue.plan.description.cases, settings_.grouping)) {
            const Demand demand = demand_of(launch, queue.plan.description);
            waiting_.push_back({&queue, std::move(launch), demand});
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

    void let_crowded_ranks_take_turns()
    {
        const auto may_spin = [](const Started& it) { return it.demand.ranks > 1; };
        // A launch that runs alone gets such threads from its supervisor.
        if (!room_.is_crowded() || running_.size() == 1 || std::ranges::none_of(running_, may_spin))
            wakers_.clear();
        else if (wakers_.empty())
            wakers_ = make_ranks_take_turns();
    }

    void start_what_fits()
    {
        for (auto next = waiting_.begin(); next != waiting_.end() && !stop_requested();) {
            if (!room_.fits(next->demand) || is_held_back(*next)) {
                ++next;
                continue;
            }
            start(*next);
            next = waiting_.erase(next);
        }
    }

    void start_urgent_retry(TargetQueue& queue)
    {
        queue.hangs = confirmed_hangs(queue.store);
        const Batch retry = urgent_retry(queue.store);
        queue.urgent = !retry.empty();
        if (!queue.urgent)
            return settle(queue);
        const Description& target = queue.plan.description;
        Waiting waiting{&queue, group_entries(retry, target.cases, settings_.grouping).front()};
        waiting.demand = demand_of(waiting.launch, target);
        ++queue.open;
        progress_.expect(retry.size());
        start(waiting);
    }

    void start(Waiting& waiting)
    {
        TargetQueue& queue = *waiting.queue;
        Launch& launch = waiting.launch;
        const fs::path relative = stored::launch_directory(queue.target.name, ++queue.launches);
        launch.fatal_sites = fatal_sites(queue.store, launch);
        launch.hangs = queue.hangs;
        if (std::ranges::any_of(launch.entries, [](const Entry& it) { return it.job.id == explorer_case; }))
            launch.hazards = hazards_text(hazards_of(for_build(queue.plan.baseline, queue.store.offers())));
        const Command command =
            prepare_launch(launch, queue.target, queue.plan, settings_.launching, settings_.out / relative);
        running_.push_back({&queue, relative, waiting.demand, std::make_unique<Process>(command)});
        room_.enter(waiting.demand);
        progress_.started(queue.target.name, launch.entries.front().job.id);
    }

    void finish(std::size_t position)
    {
        const Started ended = std::move(running_[position]);
        running_.erase(running_.begin() + static_cast<std::ptrdiff_t>(position));
        room_.leave(ended.demand);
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
        queue.urgent = queue.urgent || may_be_urgent(queue.store, log);
        queue.has_new_sighting = queue.has_new_sighting || shows_failure(log);
        if (!queue.urgent)
            settle(queue);
    }

    /// Draws the consequences of the launches that have ended.
    void settle(TargetQueue& queue)
    {
        queue.leaders.note_endings(std::ranges::count(running_, &queue, &Started::queue) > 0, [&](const Job& leader) {
            return std::ranges::any_of(waiting_, [&](const Waiting& it) {
                return it.queue == &queue && it.launch.entries.front().job.key() == leader.key();
            });
        });
        drop_pointless_launches(queue);
        if (plan_.fail_fast && knows_launcher(queue) && std::exchange(queue.has_new_sighting, false))
            close_in_on_failure(queue);
        if (queue.open == 0 && !failed_)
            go_on(queue);
    }

    /// For a target of which nothing waits or runs.
    void go_on(TargetQueue& queue)
    {
        const Batch chosen = more_ ? more_(queue.position, queue.store) : Batch();
        const std::vector<Batch> more = chosen.empty() ? follow_ups(queue.store) : std::vector<Batch>(1, chosen);
        for (const Batch& batch : more) {
            progress_.expect(batch.size());
            enqueue(queue, batch);
        }
        if (more.empty() && plan_.fail_fast)
            stop_or_resume(queue);
    }

    NewFailures new_failures(const TargetQueue& queue) const
    {
        Results so_far;
        judge_target(plan_, queue.store, settings_.out, settings_.good, so_far);
        return {so_far.runs.front(), queue.store};
    }

    /// Stops at a failure that is certain. Until one is, only the launches that bear on it go on.
    void close_in_on_failure(TargetQueue& queue)
    {
        const NewFailures failures = new_failures(queue);
        if (!failures.exist())
            return;
        queue.confirming = true;
        failed_ = failed_ || failures.are_certain();
        const auto can_wait = [&](const Entry& entry) { return failures.can_wait(entry); };
        for (Waiting& waiting : waiting_) {
            if (waiting.queue != &queue)
                continue;
            for (const Entry& entry : waiting.launch.entries)
                if (can_wait(entry))
                    add_once(queue.put_off, entry);
            std::erase_if(waiting.launch.entries, can_wait);
        }
        queue.open -= static_cast<int>(waiting_.remove_if([](const Waiting& it) { return it.launch.entries.empty(); }));
    }

    /// Once the follow-ups have ended. A failure counts only after the cases that own its rule have run.
    void stop_or_resume(TargetQueue& queue)
    {
        const NewFailures failures = new_failures(queue);
        const auto is_next = [&](const Entry& entry) { return !failures.exist() || failures.may_explain(entry); };
        std::vector<Entry> next;
        std::ranges::copy_if(queue.put_off, std::back_inserter(next), is_next);
        std::erase_if(queue.put_off, is_next);
        std::erase_if(next, [&](const Entry& entry) { return queue.leaders.spare(entry); });
        queue.confirming = failures.exist();
        failed_ = failed_ || failures.are_certain() || (failures.exist() && next.empty());
        enqueue(queue, next);
    }

    void drop_pointless_launches(TargetQueue& queue)
    {
        const auto can_go = [&](const Entry& entry) { return queue.leaders.spare(entry); };
        for (auto next = waiting_.begin(); next != waiting_.end();) {
            if (next->queue != &queue || !std::ranges::all_of(next->launch.entries, can_go)) {
                ++next;
                continue;
            }
            progress_.spared(next->launch.entries.size());
            --queue.open;
            next = waiting_.erase(next);
        }
    }

    void abandon(TargetQueue& queue)
    {
        queue.urgent = false;
        waiting_.remove_if([&](const Waiting& waiting) { return waiting.queue == &queue; });
        for (const Started& running : running_)
            if (running.queue == &queue)
                running.process->cancel();
    }

    const RunPlan& plan_;
    const RunSettings& settings_;
    const Catalogue& catalogue_;
    const MoreWork& more_;
    Progress progress_;
    Room room_;
    std::list<TargetQueue> queues_;
    std::list<Waiting> waiting_;
    std::vector<Started> running_;
    std::vector<std::jthread> wakers_;
    bool cut_short_ = false;
    bool failed_ = false; ///< --fail-fast has its failure
};

} // namespace

Results run_plan(const RunPlan& plan, const RunSettings& settings, const Catalogue& catalogue, const MoreWork& more)
{
    replace_file(settings.out / stored::plan, to_json(plan));
    if (!plan.options.against.empty())
        replace_file(settings.out / stored::against, to_json(settings.good));
    Results results{.strict = plan.strict};
    Scheduler scheduler(plan, settings, catalogue, more);
    try {
        for (std::size_t position = 0; position < plan.targets.size(); ++position) {
            scheduler.add_target(position, plan.targets[position]);
            if (more)
                scheduler.run();
        }
        if (scheduler.run())
            replace_file(settings.out / stored::launches / stored::complete, "");
        else
            results.incomplete.emplace_back("the run was interrupted");
    } catch (const std::runtime_error& error) {
        results.incomplete.emplace_back(error.what());
        scheduler.stop();
    }
    for (const TargetQueue& queue : scheduler.queues())
        judge_target(plan, queue.store, settings.out, settings.good, results);
    if (plan.fail_fast)
        leave_out_what_was_spared(results);
    return results;
}

} // namespace mpitcheck
