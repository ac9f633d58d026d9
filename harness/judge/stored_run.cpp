#include "harness/judge/stored_run.hpp"

#include "harness/judge/case_results.hpp"
#include "harness/judge/changes.hpp"
#include "harness/judge/expectations.hpp"
#include "harness/judge/known.hpp"
#include "harness/judge/same_bug.hpp"
#include "harness/judge/source_lines.hpp"
#include "harness/judge/verdict.hpp"
#include "harness/model/format.hpp"
#include "harness/model/json.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"

#include <algorithm>
#include <fstream>

namespace mpitcheck {
namespace {

/// One run, which several directories may have shared.
struct Stored {
    RunPlan plan;
    std::vector<fs::path> directories;
    std::set<int> shards;
    std::map<std::tuple<std::string, std::string, int>, fs::path> homes; ///< by target, case and rank count
};

/// The first release had no field for this, and went by the name.
bool was_invalid_call(const std::string& id)
{
    return glob_match("mpit-*/misuse/*", id);
}

/// A path for a command line that is run in the working directory.
std::string as_typed(const fs::path& path)
{
    const fs::path near = fs::proximate(path);
    const std::string typed = *near.begin() == ".." ? fs::weakly_canonical(path).string() : near.string();
    return typed.starts_with('-') ? "./" + typed : typed;
}

void add_shard(Stored& run, const RunPlan& shard)
{
    for (const TargetPlan& target : shard.targets) {
        const auto same = std::ranges::find_if(run.plan.targets, [&](const TargetPlan& other) {
            return other.description.mpi.name == target.description.mpi.name;
        });
        if (same == run.plan.targets.end()) {
            run.plan.targets.push_back(target);
            continue;
        }
        same->trouble += same->trouble.empty() ? target.trouble : "";
        same->jobs.insert(same->jobs.end(), target.jobs.begin(), target.jobs.end());
        for (const Expectation& expectation : target.expectations)
            if (std::ranges::find(same->expectations, expectation.where, &Expectation::where) ==
                same->expectations.end())
                same->expectations.push_back(expectation);
        const std::vector<CaseInfo>& cases = same->description.cases;
        std::ranges::stable_sort(same->jobs, {}, [&](const Job& job) { return find_case(cases, job.id); });
    }
}

void add_directory(std::vector<Stored>& runs, const fs::path& directory)
{
    const RunPlan plan = stored_plan(directory);
    auto same = std::ranges::find_if(runs, [&](const Stored& run) {
        return plan.shards > 0 && run.plan.shards == plan.shards && run.plan.selection == plan.selection;
    });
    if (same == runs.end())
        same = runs.insert(same, {plan});
    else if (same->shards.contains(plan.shard))
        throw UsageError(fmt::format("{}: shard {}/{} is given twice", directory.string(), plan.shard, plan.shards));
    else
        add_shard(*same, plan);
    same->directories.push_back(directory);
    same->shards.insert(plan.shard);
    for (const TargetPlan& target : plan.targets)
        for (const Job& job : target.jobs)
            same->homes[{target.description.mpi.name, job.id, job.np}] = directory;
}

void judge_records(const Stored& run, Catalogue& catalogue, Results& results)
{
    const fs::path against = run.directories.front() / stored::against;
    const Results good =
        run.plan.options.against.empty() ? Results{} : from_json<Results>(read_file(against), against.string());
    for (const TargetPlan& target : run.plan.targets) {
        catalogue.learn(own_rules_of(target.description.cases));
        AttemptStore store(target, catalogue);
        for (const fs::path& directory : run.directories) {
            std::vector<fs::path> launches = files_in(directory / stored::launches / target.description.mpi.name, "");
            std::ranges::stable_sort(launches, {}, [](const fs::path& path) { return path.native().size(); });
            for (const fs::path& launch : launches)
                if (fs::exists(launch / stored::launch))
                    store.add(read_launch(directory, launch.lexically_relative(directory), catalogue));
        }
        judge_target(run.plan, store, run.directories.front(), good, results);
        Run& judged = results.runs.back();
        for (const fs::path& directory : run.directories)
            add_source_lines(judged, directory);
        for (CaseResult& result : judged.cases)
            if (const auto home = run.homes.find({judged.mpi.name, result.id, result.np}); home != run.homes.end())
                result.source = as_typed(home->second);
    }
    if (run.plan.fail_fast)
        leave_out_what_was_spared(results);
    for (const fs::path& directory : run.directories) {
        const fs::path mark = directory / stored::launches / stored::complete;
        if (!fs::exists(mark))
            results.incomplete.push_back(fmt::format("the run in {} did not finish", directory.string()));
    }
    std::vector<int> missing;
    for (int shard = 1; shard <= std::min(run.plan.shards, max_shards); ++shard)
        if (!run.shards.contains(shard))
            missing.push_back(shard);
    if (!missing.empty())
        results.incomplete.push_back(fmt::format("shard {} of {} is missing", rank_ranges(missing), run.plan.shards));
    results.strict = results.strict || run.plan.strict;
}

void refuse_newer_format(const fs::path& file)
{
    std::string head(64, '\0');
    std::ifstream(file).read(head.data(), std::ssize(head));
    std::erase_if(head, [](unsigned char letter) { return std::isspace(letter) != 0; });
    if (!head.starts_with(fmt::format(R"({{"format":{},)", format_version)))
        from_json<Results>(read_file(file), file.string());
}

void add_results_file(const fs::path& file, Results& results)
{
    Results loaded = from_json<Results>(read_file(file), file.string());
    if (loaded.runs.empty())
        throw UsageError(file.string() + ": holds no results");
    const std::string source = as_typed(file);
    for (Run& run : loaded.runs) {
        run.directory = fs::canonical(file).parent_path().string();
        for (CaseResult& result : run.cases) {
            result.unplanned = result.unplanned || (is_lifecycle_case(result.id) && !result.findings.empty());
            result.invalid_call = result.invalid_call || was_invalid_call(result.id);
            result.source = source;
        }
        number_bugs(run);
    }
    std::ranges::move(loaded.runs, std::back_inserter(results.runs));
    std::ranges::move(loaded.incomplete, std::back_inserter(results.incomplete));
    results.strict = results.strict || loaded.strict;
}

/// Adds what the ranks found preloaded, by the user's environment, a suite or the launcher. A case's own interceptor is
/// part of the test.
void name_preloads(Library& library, const AttemptStore& store)
{
    for (const LaunchLog& log : store.logs()) {
        for (const std::string& found : log.preload) {
            const auto is_it = [&](const std::string& other) {
                return fs::path(other).filename() == fs::path(found).filename();
            };
            const auto is_own = [&](const std::string& module) { return is_it(module + ".so"); };
            // Another library of the target's ABI is put in place by preloading, and is no tool.
            if (is_own("mpitcheck-abi-placeholder") || is_it(library.path) ||
                library.description.ends_with(standard_abi_mark + found))
                continue;
            if (std::ranges::none_of(library.preload, is_it) && std::ranges::none_of(log.launch.preload, is_own))
                library.preload.push_back(printable(found));
        }
    }
}

/// A rerun on this library alone would refuse a baseline that is for another.
void drop_unused_baselines(Run& run)
{
    const auto is_unused = [&](const std::string& file) {
        return (", " + run.baseline + ", ").find(", " + fs::path(file).filename().string() + ", ") == std::string::npos;
    };
    RunOptions& options = run.options;
    std::erase_if(options.added_baselines, is_unused);
    if (!options.baseline.empty() && is_unused(options.baseline)) {
        options.baseline.clear();
        options.no_baseline = true;
    }
}

bool tool_never_opened(const AttemptStore& store)
{
    // A case with an interceptor opens MPI_T through its PMPI name, which shows nothing about the MPI name.
    ToolUse direct = ToolUse::none;
    ToolUse intercepted = ToolUse::none;
    for (const LaunchLog& log : store.logs()) {
        ToolUse& farthest = log.launch.preload.empty() ? direct : intercepted;
        farthest = std::max(farthest, log.tool);
    }
    return (direct == ToolUse::none ? intercepted : direct) == ToolUse::tried;
}

} // namespace

RunPlan stored_plan(const fs::path& directory)
{
    const fs::path file = directory / stored::plan;
    RunPlan plan = from_json<RunPlan>(read_file(file), file.string());
    plan.options.strict = plan.strict;
    for (TargetPlan& target : plan.targets)
        for (CaseInfo& info : target.description.cases)
            info.invalid_call = info.invalid_call || was_invalid_call(info.id);
    return plan;
}

void judge_target(const RunPlan& plan, const AttemptStore& store, const fs::path& directory, const Results& good,
                  Results& results)
{
    const TargetPlan& target = store.plan();
    Run run{.mpi = target.description.mpi, .cases = case_results(store), .options = plan.options};
    run.directory = fs::weakly_canonical(directory).string();
    run.command = plan.command;
    run.origin = plan.origin;
    run.remarks = target.remarks;
    run.own_rules = own_rules_of(target.description.cases);
    const std::string source = as_typed(directory);
    for (CaseResult& result : run.cases)
        result.source = source;
    run.coverage = coverage_of(store, run.cases);
    fold_harness_frames(run, target.description);
    run.offers = store.offers();
    name_preloads(run.mpi, store);
    run.unmet = unmet_expectations(target.expectations, run.cases);
    apply_baseline(run, target.baseline);
    drop_unused_baselines(run);
    for (const Run& earlier : good.runs)
        if (earlier.mpi.name == run.mpi.name)
            hold_against(run, earlier, plan.options.against, target.flaky);
    number_bugs(run);
    compare_with_neighbours(run, target.neighbours);
    tally_rules(run, store.catalogue());
    if (tool_never_opened(store))
        results.incomplete.push_back(
            fmt::format("MPI_T was never checked on {}: MPI_T_init_thread did not open it", run.mpi.name));
    results.runs.push_back(std::move(run));
}

void leave_out_what_was_spared(Results& results)
{
    if (std::ranges::none_of(results.runs, &Run::has_new_failure))
        return;
    std::size_t spared = 0;
    for (Run& run : results.runs)
        spared += std::erase_if(run.cases, [](const CaseResult& it) {
            return it.status == Status::error && it.findings.empty() &&
                   (it.reason == never_launched || it.reason == "interrupted");
        });
    if (spared > 0)
        results.incomplete.push_back(fmt::format("--fail-fast left out {}", counted(spared, "case")));
}

void note_source_lines(Results& results)
{
    for (Run& run : results.runs) {
        store_source_lines(run, run.directory);
        add_source_lines(run, run.directory);
    }
}

Results judge_stored(const std::vector<fs::path>& paths, Catalogue& catalogue, const Criteria& criteria)
{
    Results results;
    std::vector<Stored> runs;
    for (const fs::path& path : paths) {
        const fs::path file = fs::is_directory(path) ? path / stored::results : path;
        // Only the records are judged. But if results.json has a newer format, so have they.
        if (fs::is_directory(path) && fs::exists(file))
            refuse_newer_format(file);
        if (fs::exists(path / stored::plan) && fs::exists(path / stored::launches))
            add_directory(runs, path);
        else if (fs::exists(file))
            add_results_file(file, results);
        else
            throw UsageError(path.string() +
                             (fs::exists(path) ? ": holds no run of mpitcheck" : ": no such directory"));
    }
    for (const Stored& run : runs)
        judge_records(run, catalogue, results);
    results.strict = results.strict || criteria.strict;
    for (Run& run : results.runs) {
        catalogue.learn(run.own_rules);
        run.options.strict = results.strict;
        if (criteria.baseline) {
            apply_baseline(run, criteria.baseline(run.mpi));
            run.options.baseline = criteria.baseline_file;
            run.options.no_baseline = criteria.baseline_file.empty();
            run.options.added_baselines.clear();
        }
        if (criteria.added) {
            add_baseline(run, criteria.added(run.mpi));
            std::ranges::copy(criteria.added_files, std::back_inserter(run.options.added_baselines));
        }
        drop_unused_baselines(run);
        if (!criteria.expectations)
            continue;
        std::erase_if(run.unmet, [](const Unmet& it) { return it.label == Unmet::expectation; });
        std::ranges::move(unmet_expectations(*criteria.expectations, run.cases), std::back_inserter(run.unmet));
        for (CaseResult& result : run.cases)
            result.required = !result.unplanned && std::ranges::any_of(criteria.required, [&](const auto& patterns) {
                return glob_match_any(patterns.first, result.id) && !glob_match_any(patterns.second, result.id);
            });
    }
    return results;
}

} // namespace mpitcheck
