#include "harness/schedule/trials.hpp"

#include "harness/model/exploring.hpp"
#include "harness/model/text.hpp"
#include "harness/plan/grouping.hpp"
#include "harness/schedule/launch_setup.hpp"
#include "harness/steps/shorten.hpp"

namespace mpitcheck {
namespace {

/// A program that is being shortened hangs often, and otherwise takes a fraction of this.
constexpr double hang_seconds = 4;

explore::Steps steps_of(const Job& job)
{
    const auto text = [&](const char* name) { return job.params.contains(name) ? job.params.at(name) : ""; };
    return explore::program_of({text("steps"), text("tour"), parse_integer(text("seed")).value_or(1),
                                static_cast<int>(parse_integer(text("length")).value_or(0))},
                               job.np);
}

} // namespace

Deadline seconds_from_now(double seconds)
{
    return std::chrono::steady_clock::now() + std::chrono::milliseconds(static_cast<std::int64_t>(seconds * 1000));
}

bool has_passed(Deadline deadline)
{
    return stop_requested() || std::chrono::steady_clock::now() >= deadline;
}

LaunchEnd run_to_end(const Command& command)
{
    Process process(command);
    if (!Process::wait_for_any({&process}))
        process.cancel();
    return process.wait();
}

std::vector<const Finding*> findings_of(const LaunchLog& log)
{
    std::vector<const Finding*> all;
    const auto add = [&](const std::vector<Finding>& findings) {
        for (const Finding& finding : findings)
            all.push_back(&finding);
    };
    add(log.opening);
    for (const Attempt& attempt : log.attempts)
        add(attempt.seen.findings);
    for (const BadClosing& closing : log.bad_closings)
        add(closing.findings);
    return all;
}

const Finding* same_finding(const LaunchLog& log, const Finding& finding)
{
    // The rule is only a preference. It tells two findings with one symptom apart, but the judge may have changed it:
    // for a failure while closing, and for a crash under a rule of another version.
    const Finding* best = nullptr;
    const auto likeness = [&](const Finding& it) {
        return std::pair(it.rule == finding.rule, it.subject == finding.subject);
    };
    for (const Finding* seen : findings_of(log))
        if (seen->call == finding.call && seen->kind == finding.kind && seen->actual == finding.actual &&
            !seen->unconfirmed() && (!best || likeness(*seen) > likeness(*best)))
            best = seen;
    return best;
}

std::string working_launcher(const Target& target, TargetPlan plan, const LaunchOptions& launching, const Settings& env,
                             const fs::path& directory)
{
    if (uses_default_srun(launching) && plan.trouble.empty()) {
        plan.description.mpi.launcher = srun_with("");
        const Catalogue no_rules;
        const Trials trials{target, plan, no_rules, {}, std::nullopt, directory / ".srun-trial"};
        const LaunchLog log = trials.try_out(trials.launch_of({{lifecycle_case(Lifecycle::workload), 2, env}}));
        fs::remove_all(trials.scratch);
        if (log.trouble.empty() && !log.attempts.empty())
            return plan.description.mpi.launcher;
    }
    return launcher_of(target, plan.description.mpi.family, launching);
}

Launch Trials::launch_of(Entry entry) const
{
    return group_entries({std::move(entry)}, plan.description.cases, {true, timeout}).front();
}

LaunchLog Trials::try_out(Launch launch) const
{
    fs::remove_all(scratch);
    const LaunchEnd end = run_to_end(prepare_launch(launch, target, plan, launching, scratch));
    return read_launch(scratch.parent_path(), scratch.filename(), catalogue, end);
}

Job Trials::shortened(const Entry& entry, const Finding& finding, Deadline deadline) const
{
    const Job& job = entry.job;
    const auto shows = [&](const Job& candidate) {
        if (has_passed(deadline))
            return false;
        Launch launch = launch_of({.job = candidate, .fatal_subjects = entry.fatal_subjects});
        if (finding.kind == Kind::timeout)
            launch.entries.front().timeout = std::min(launch.entries.front().timeout, hang_seconds);
        const LaunchLog log = try_out(launch);
        const Finding* again = same_finding(log, finding);
        // Without a step, it came as the process ended.
        return again && (again->rule == finding.rule || again->step == 0);
    };
    Job shortest = job;
    const auto with = [&](const char* name, const std::string& value) {
        Job changed = shortest;
        for (const char* replaced : {"seed", "length", "tour"})
            changed.params.erase(replaced);
        changed.params[name] = value;
        return changed;
    };
    const explore::Steps all = steps_of(job);
    const explore::Steps fewer = explore::shorten(
        all, finding.step, [&](const explore::Steps& steps) { return shows(with("steps", explore::text_of(steps))); });
    if (fewer == all)
        return job;
    shortest = with("steps", explore::text_of(fewer));
    Job on_one_rank = shortest;
    on_one_rank.np = 1;
    if (shortest.np > 1 && shows(on_one_rank))
        shortest = on_one_rank;
    if (const Job plain = with("avoid", hazards_text({})); plain.params != shortest.params && shows(plain))
        shortest = plain;
    return shortest;
}

} // namespace mpitcheck
