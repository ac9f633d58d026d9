#include "harness/cli/commands.hpp"

#include "harness/cli/run.hpp"
#include "harness/cli/trials.hpp"
#include "harness/judge/known.hpp"
#include "harness/judge/next_launches.hpp"
#include "harness/judge/stored_run.hpp"
#include "harness/judge/verdict.hpp"
#include "harness/model/exploring.hpp"
#include "harness/model/format.hpp"
#include "harness/model/json.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"
#include "harness/report/causes.hpp"
#include "harness/report/report.hpp"
#include "harness/steps/steps.hpp"

#include <algorithm>
#include <random>

#include <unistd.h>

namespace mpitcheck {
namespace {

constexpr int max_seed = 1'000'000'000, max_programs = 1'000'000;
constexpr double default_seconds = 60;
/// The most that shortening one finding may take, and the least that it may run on past the end.
constexpr double shortening_seconds = 30;
/// After deaths on this many subjects, a call is avoided on all.
constexpr int max_fatal_subjects = 4;
constexpr int max_broken_launches = 3;

struct Request {
    RunRequest run;
    std::optional<int> seed, programs, np;
    std::optional<double> seconds;
};

/// The programs of one target.
class Exploration {
public:
    Exploration(const Request& request, const Target& target, TargetPlan& plan, const FinishedRun& first)
        : request_(request), plan_(plan), out_(first.out), trials_{target,
                                                                   plan,
                                                                   first.catalogue,
                                                                   request.run.launching,
                                                                   request.run.timeout,
                                                                   out_ / stored::launches / ".trial"},
          store_(plan, first.catalogue)
    {
    }

    /// Calls `save` whenever the plan has gained something that must not be lost.
    void run(const std::function<void()>& save)
    {
        if (!plan_.trouble.empty())
            return;
        env_ = plan_.jobs.front().env;
        plan_.jobs.clear();
        if (std::ranges::any_of(plan_.baseline.known, [](const KnownFinding& it) { return !it.needs.empty(); }))
            launch({{offers_case, 1, env_}});
        baseline_ = for_build(plan_.baseline, store_.offers());
        hazards_ = hazards_of(baseline_);
        // A count of programs is meant to be reached, however long that takes.
        const double seconds = request_.seconds.value_or(request_.programs ? 1e6 : default_seconds);
        const Deadline end = seconds_from_now(seconds);
        last_chance_ = seconds_from_now(seconds + std::max(shortening_seconds, seconds / 4));
        for (int broken = 0; programs_ < request_.programs.value_or(max_programs) && broken < max_broken_launches;) {
            const Job job = next_job();
            plan_.jobs.push_back(job);
            const LaunchLog& log = launch({job});
            const std::size_t causes = causes_.size();
            broken = log.trouble.empty() ? 0 : broken + 1;
            learn_from(log, job);
            if (causes_.size() > causes || programs_ % 100 == 1)
                save();
            if (has_passed(end))
                break;
            if (has_passed(next_report_))
                say(standing());
        }
        // Such as the control that tells a crash in MPI_Init from a library that cannot start here.
        for (const Entry& entry : stop_requested() ? std::vector<Entry>() : follow_ups(store_))
            launch(entry);
        fs::remove_all(trials_.scratch);
    }

    const AttemptStore& store() const { return store_; }

    std::string standing() const
    {
        return fmt::format("{}, {}, {}", counted(programs_, "program"), counted(calls_, "call"),
                           counted(causes_.size(), "new cause"));
    }

private:
    Job next_job()
    {
        const std::int64_t seed = std::int64_t{request_.seed.value_or(0)} * max_programs + programs_;
        const int np = request_.np.value_or(programs_ % 4 == 1 ? 2 : 1);
        ++programs_;
        return {explorer_case, np, env_, {{"seed", std::to_string(seed)}, {"avoid", hazards_text(hazards_)}}};
    }

    const LaunchLog& launch(const Entry& entry, bool traced = false)
    {
        Launch one = trials_.launch_of(entry);
        one.traced = traced;
        return store_.add(trials_.run(one, out_, stored::launch_directory(trials_.target.name, ++launches_)));
    }

    void say(const std::string& text)
    {
        next_report_ = seconds_from_now(5);
        if (!request_.run.quiet)
            write_all(STDERR_FILENO, printable(fmt::format("{}: {}", trials_.target.name, text)) + '\n');
    }

    void avoid(const Finding& death)
    {
        const auto same_call = [&](const Hazard& it) { return it.rule == death.rule && it.call == death.call; };
        Hazard hazard{death.rule, death.call, glob_escape(death.subject)};
        if (std::ranges::count_if(hazards_, same_call) + 1 >= max_fatal_subjects) {
            std::erase_if(hazards_, same_call);
            hazard.subject.clear();
        }
        if (std::ranges::count(hazards_, hazard) == 0)
            hazards_.push_back(hazard);
    }

    void learn_from(const LaunchLog& log, const Job& job)
    {
        for (const Attempt& attempt : log.attempts)
            for (const Value& value : attempt.seen.values)
                calls_ += value.name == "calls" ? parse_integer(show(value.value)).value_or(0) : 0;
        std::vector<const Finding*> findings = findings_of(log);
        std::stable_partition(findings.begin(), findings.end(), std::mem_fn(&Finding::failing));
        for (const Finding* finding : findings) {
            if (finding->unconfirmed())
                continue;
            if (finding->kind != Kind::wrong)
                avoid(*finding);
            if (!known_entry(baseline_, job.id, *finding) && causes_.insert(cause_of(*finding)).second)
                shorten(job, *finding);
        }
    }

    void shorten(const Job& job, const Finding& finding)
    {
        say(fmt::format("found {} [{}]", sentence_of(finding), finding.rule));
        const Job shortest =
            trials_.shortened({job}, finding, std::min(last_chance_, seconds_from_now(shortening_seconds)));
        if (store_.history_of(shortest) || stop_requested())
            return;
        // Reports tell of a cause by the first case that has it.
        plan_.jobs.insert(plan_.jobs.begin() + shortened_++, shortest);
        launch({shortest}, true);
        say("shortened it to " + counted(explore::parse_steps(shortest.params.at("steps")).size(), "step"));
    }

    const Request& request_;
    TargetPlan& plan_;
    fs::path out_;
    Trials trials_;
    AttemptStore store_;
    Settings env_;
    Baseline baseline_;
    std::vector<Hazard> hazards_;
    std::set<CauseKey> causes_;
    int programs_ = 0, launches_ = 0, shortened_ = 0;
    std::size_t calls_ = 0;
    Deadline last_chance_, next_report_;
};

int explore_targets(Request request)
{
    request.seed = request.seed.value_or(std::random_device()() % 1'000'000);
    check_launch_options(request.run.launching);
    // A run of one plain case checks the flags and the launcher, and makes a plan that lacks only its jobs.
    RunRequest plain = request.run;
    plain.cases = {lifecycle_case(Lifecycle::workload)};
    plain.quiet = true;
    const FinishedRun first = execute_run(plain);
    RunPlan plan = stored_plan(first.out);
    plan.command.clear();
    const OutputDirectory out(first.out);
    const auto save = [&] { replace_file(out.path() / stored::plan, to_json(plan)); };

    Results results{.strict = plan.strict};
    std::string summary;
    const std::vector<Target> targets = targets_of(request.run);
    for (TargetPlan& target_plan : plan.targets) {
        const std::string& name = target_plan.description.mpi.name;
        const Target& target = *std::ranges::find(targets, name, &Target::name);
        if (target_plan.trouble.empty() && !find_case(target_plan.description.cases, explorer_case))
            target_plan.trouble = "the target lacks the plugin mpit-explore; build it again";
        Exploration exploration(request, target, target_plan, first);
        if (!stop_requested())
            exploration.run(save);
        judge_target(plan, exploration.store(), out.path(), results);
        summary += fmt::format("{}: explored with --seed {}: {}\n", name, *request.seed, exploration.standing());
    }
    save();
    if (stop_requested())
        results.incomplete.emplace_back("the run was interrupted");
    else
        replace_file(out.path() / stored::launches / stored::complete, "");
    note_source_lines(results);
    store_results(out.path(), results, first.catalogue);
    print(summary + text_report(results, first.catalogue, request.run.style));
    return exit_code(results);
}

} // namespace

Action declare_explore(Options& options)
{
    const auto request = std::make_shared<Request>();
    RunRequest& run = request->run;
    options.texts("--mpi", "NAME", run.mpis, "A target to explore (default: all, one after the other)");
    options.integer("--seed", 0, max_seed, request->seed,
                    "The same seed gives the same programs (default: a random one)");
    options.number("--seconds", "S", 0.001, 1e6, request->seconds,
                   "Start programs for this long on each target (default: 60)");
    options.integer("--programs", 1, max_programs, request->programs, "Stop after this many programs");
    options.integer("--np", 1, 2, request->np, "Run all programs on this many ranks (default: a quarter on two)");
    options.text("--out", "DIR", run.out, "Where records and results go (default: mpitcheck-results)");
    declare_launch_options(options, run);
    declare_baseline_options(options, run.baselines, "the shipped ones");
    options.flag("--strict", run.strict, "Also fail on new warnings");
    options.flag("--quiet", run.quiet, "Show no progress");
    declare_style_options(options, run.style);
    return [request] { return explore_targets(*request); };
}

} // namespace mpitcheck
