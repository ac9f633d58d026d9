#include "harness/cli/commands.hpp"

#include "harness/cli/run.hpp"
#include "harness/judge/known.hpp"
#include "harness/judge/verdict.hpp"
#include "harness/model/exploring.hpp"
#include "harness/model/format.hpp"
#include "harness/model/json.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"
#include "harness/report/causes.hpp"
#include "harness/report/report.hpp"
#include "harness/schedule/trials.hpp"
#include "harness/steps/steps.hpp"

#include <algorithm>
#include <random>

#include <unistd.h>

namespace mpitcheck {
namespace {

constexpr int max_seed = 1'000'000'000, max_programs = 1'000'000;
constexpr double default_seconds = 60;
/// The time limit for shortening one finding, and the time that it always gets, even past the end of the run.
constexpr double shortening_seconds = 30;
/// After deaths on this many subjects, a call is avoided on all.
constexpr int max_fatal_subjects = 4;
constexpr int max_broken_launches = 3;
/// Of the programs after these, only those that show something new are kept, so that a long run does not grow.
constexpr int always_kept = 32;

struct Request {
    RunRequest run;
    std::optional<int> seed, programs, np;
    std::optional<double> seconds;
};

/// Chooses the programs of one target, each from what the earlier ones have shown.
class Exploration {
public:
    Exploration(const Request& request, PreparedRun& run, std::size_t target)
        : request_(request), run_(run),
          plan_(run.plan.targets[target]), trials_{run.settings.targets[target],
                                                   plan_,
                                                   run.catalogue,
                                                   run.settings.launching,
                                                   request.run.timeout,
                                                   run.out.path() / stored::launches / ".trial"}
    {
    }

    /// None once the time is up.
    std::vector<Entry> next(AttemptStore& store)
    {
        if (programs_ == 0)
            return start(store);
        if (is_over_)
            return {};
        std::vector<Entry> batch;
        const std::size_t first_log = logs_read_;
        bool is_news = programs_ <= always_kept;
        for (; logs_read_ < store.logs().size(); ++logs_read_) {
            is_news = has_news(store.logs()[logs_read_]) || is_news;
            learn_from(store.logs()[logs_read_], batch);
        }
        fs::remove_all(trials_.scratch);
        if (!is_news && batch.empty())
            forget_last_program(store, first_log);
        is_over_ = batch.empty() && (programs_ >= request_.programs.value_or(max_programs) ||
                                     broken_launches_ >= max_broken_launches || has_passed(end_));
        if (batch.empty() && !is_over_) {
            if (has_passed(next_report_))
                say(standing());
            batch.push_back({next_job()});
        }
        store_plan();
        return batch;
    }

    std::string standing() const
    {
        return fmt::format("{}, {}, {}", counted(programs_, "program"), counted(calls_, "call"),
                           counted(causes_.size(), "new cause"));
    }

private:
    /// Asks what the build offers, if the baseline depends on that, and then begins with the programs.
    std::vector<Entry> start(const AttemptStore& store)
    {
        env_ = plan_.jobs.front().env;
        const Job offers{offers_case, 1, env_};
        if (depends_on_build(plan_.baseline) && !store.history_of(offers) && !stop_requested())
            return {{offers}};
        baseline_ = for_build(plan_.baseline, store.offers());
        hazards_ = hazards_of(baseline_);
        // A count of programs is meant to be reached, however long that takes.
        const double seconds = request_.seconds.value_or(request_.programs ? 1e6 : default_seconds);
        end_ = seconds_from_now(seconds);
        last_chance_ = seconds_from_now(seconds + std::max(shortening_seconds, seconds / 4));
        logs_read_ = store.logs().size();
        plan_.jobs.clear();
        const Job first = next_job();
        store_plan();
        return {{first}};
    }

    /// A killed run is judged by it.
    void store_plan() const { replace_file(run_.out.path() / stored::plan, to_json(run_.plan)); }

    /// Whether the launch broke, or has a cause or checks a rule for the first time.
    bool has_news(const LaunchLog& log)
    {
        bool news = !log.trouble.empty() || log.interrupted || log.launch.traced;
        for (const Finding* finding : findings_of(log)) {
            const bool is_known = known_entry(baseline_, {.id = explorer_case}, *finding) != nullptr;
            news = seen_causes_.emplace(cause_of(*finding), is_known).second || news;
        }
        for (const Attempt& attempt : log.attempts) {
            news = news || attempt.outcome == Outcome::error;
            for (const auto& [rule, checks] : attempt.seen.exercised)
                news = seen_rules_.insert(rule).second || news;
        }
        return news;
    }

    void forget_last_program(AttemptStore& store, std::size_t first_log)
    {
        plan_.jobs.pop_back();
        if (forgotten_++ == 0)
            plan_.remarks.emplace_back();
        plan_.remarks.back() = fmt::format("{} of the {} programs of --seed {} showed nothing new, and are not kept",
                                           forgotten_, programs_, request_.seed.value_or(0));
        for (std::size_t log = first_log; log < store.logs().size(); ++log)
            fs::remove_all(run_.out.path() / store.logs()[log].directory);
        store.forget_last_job();
        logs_read_ = store.logs().size();
    }

    Job next_job()
    {
        const std::int64_t seed = std::int64_t{request_.seed.value_or(0)} * max_programs + programs_;
        const int np = request_.np.value_or(programs_ % 4 == 1 ? 2 : 1);
        ++programs_;
        return plan_.jobs.emplace_back(
            Job{explorer_case, np, env_, {{"seed", std::to_string(seed)}, {"avoid", hazards_text(hazards_)}}});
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

    /// Adds a shortened program for each new cause.
    void learn_from(const LaunchLog& log, std::vector<Entry>& shortened)
    {
        if (log.launch.traced)
            return;
        const Entry& entry = log.launch.entries.front();
        broken_launches_ = log.trouble.empty() ? 0 : broken_launches_ + 1;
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
            if (!known_entry(baseline_, {.id = entry.job.id}, *finding) && causes_.insert(cause_of(*finding)).second)
                shorten(entry, *finding, shortened);
        }
    }

    void shorten(const Entry& entry, const Finding& finding, std::vector<Entry>& shortened)
    {
        say(fmt::format("found {} [{}]", sentence_of(finding), finding.rule));
        const Job shortest =
            trials_.shortened(entry, finding, std::min(last_chance_, seconds_from_now(shortening_seconds)));
        if (std::ranges::count(plan_.jobs, shortest.key(), &Job::key) > 0 || stop_requested())
            return;
        // Reports tell of a cause by the first case that has it.
        plan_.jobs.insert(plan_.jobs.begin() + shortened_++, shortest);
        shortened.push_back({.job = shortest, .traced = true, .fatal_subjects = entry.fatal_subjects});
        say("shortened it to " + counted(explore::parse_steps(shortest.params.at("steps")).size(), "step"));
    }

    const Request& request_;
    PreparedRun& run_;
    TargetPlan& plan_;
    Trials trials_;
    Settings env_;
    Baseline baseline_;
    std::vector<Hazard> hazards_;
    std::set<CauseKey> causes_;                       ///< the new ones, which are shortened
    std::set<std::pair<CauseKey, bool>> seen_causes_; ///< with whether the baseline knows the finding
    std::set<std::string> seen_rules_;
    int programs_ = 0, forgotten_ = 0, shortened_ = 0, broken_launches_ = 0;
    std::size_t calls_ = 0, logs_read_ = 0;
    bool is_over_ = false;
    Deadline end_, last_chance_, next_report_;
};

int explore_targets(Request request)
{
    request.seed = request.seed.value_or(std::random_device()() % 1'000'000);
    // The plan begins with one plain case, which checks the launcher and then gives way to the programs.
    RunRequest plain = request.run;
    plain.cases = {lifecycle_case(Lifecycle::workload)};
    plain.quiet = true;
    PreparedRun prepared = prepare_run(plain);
    prepared.plan.command.clear();
    std::vector<Exploration> explorations;
    explorations.reserve(prepared.plan.targets.size());
    for (std::size_t target = 0; target < prepared.plan.targets.size(); ++target)
        explorations.emplace_back(request, prepared, target);
    const FinishedRun run = execute_run(
        prepared, [&](std::size_t target, AttemptStore& store) { return explorations[target].next(store); });
    for (std::size_t target = 0; target < explorations.size(); ++target)
        print(fmt::format("{}: explored with --seed {}: {}\n", prepared.settings.targets[target].name, *request.seed,
                          explorations[target].standing()));
    print(text_report(run.results, run.catalogue, request.run.style));
    return exit_code(run.results);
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
