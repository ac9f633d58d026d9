#include "harness/plan/target_plan.hpp"

#include "harness/model/error.hpp"
#include "harness/model/exploring.hpp"
#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

/// The shipped plugins that did not load, by name.
Settings broken_plugins(const TargetPlan& plan, const Target& target)
{
    Settings broken;
    for (const auto& refused : plan.description.refused) {
        const auto shipped = std::ranges::find_if(
            target.plugins, [&](const std::string& plugin) { return target.plugin_file(plugin) == refused.first; });
        if (shipped == target.plugins.end())
            throw UsageError(
                fmt::format("--plugin {}: target {} refuses it: {}", refused.first, target.name, refused.second));
        broken[*shipped] = refused.first + ": " + refused.second;
    }
    return broken;
}

std::vector<Job> jobs_of(const TargetPlan& plan, const Target& target, const Selection& selection,
                         const Catalogue& catalogue)
{
    const Settings broken = broken_plugins(plan, target);
    Settings absent = target.absent;
    absent.insert(broken.begin(), broken.end());
    std::vector<Job> jobs = select_jobs(selection, plan.description, catalogue, absent);
    for (const auto& [plugin, cause] : broken)
        for (Job& job : jobs)
            if (job.id == whole_plugin(plugin))
                job = {.id = job.id, .error = cause};
    return jobs;
}

std::vector<std::string> remarks_on(const TargetPlan& plan, const Target& target)
{
    std::vector<std::string> remarks;
    if (const Library& library = plan.description.mpi; !library.built_for.empty())
        remarks.push_back(
            fmt::format("{} was tested, and the target was built for {}; so the cases about mpi.h and Fortran skip",
                        library.path, library.built_for));
    std::set<std::string> idle; // the user's plugins
    for (const CaseInfo& info : plan.description.cases)
        idle.insert(info.file);
    idle.erase("");
    for (const std::string& file : target.plugin_files())
        idle.erase(file);
    for (const Job& job : plan.jobs)
        if (const CaseInfo* info = find_case(plan.description.cases, job.id))
            idle.erase(info->file);
    for (const std::string& file : idle)
        remarks.push_back(
            fmt::format("no case of --plugin {} is selected; name its cases with --case, or in a suite file", file));
    return remarks;
}

/// A misspelt id would silently become a rule of its own, at another level.
void check_cited_rules(const std::vector<CaseInfo>& cases, const Catalogue& catalogue)
{
    std::map<std::string, OwnRule> defined;
    for (const CaseInfo& info : cases) {
        const auto refuse = [&](const std::string& cause) {
            throw UsageError(fmt::format("{}: the case {}: {}", info.file, info.id, cause));
        };
        for (const std::string& id : info.rules)
            if (const std::optional<std::string> slip = catalogue.slip_in(id))
                refuse(*slip);
        for (const OwnRule& rule : info.own_rules) {
            if (rule.level == Level::may || trim(rule.text).empty())
                refuse(fmt::format("the rule '{}' needs a text, and the level must, should, robustness or extension",
                                   rule.id));
            if (catalogue.find(rule.id))
                refuse(fmt::format("the rule '{}' is in the catalogue already; cite it by its id alone", rule.id));
            if (defined.emplace(rule.id, rule).first->second != rule)
                refuse(fmt::format("another case has given the rule '{}' another text or level", rule.id));
        }
    }
}

void add_once(std::vector<std::string>& list, const std::string& item)
{
    if (!item.empty() && std::ranges::find(list, item) == list.end())
        list.push_back(item);
}

} // namespace

void plan_targets(std::vector<TargetPlan>& plans, const std::vector<Target>& targets, const Selection& selection,
                  const Baselines& baselines, const Catalogue& catalogue)
{
    std::vector<CaseInfo> cases;
    std::vector<std::string> absent;
    std::vector<Library> libraries;
    for (std::size_t i = 0; i < plans.size(); ++i) {
        const Description& description = plans[i].description;
        cases.insert(cases.end(), description.cases.begin(), description.cases.end());
        libraries.push_back(description.mpi);
        for (const Settings& plugins : {targets[i].absent, broken_plugins(plans[i], targets[i])})
            for (const auto& plugin : plugins)
                absent.push_back(plugin.first);
    }
    baselines.require_use(libraries);
    if (cases.empty())
        return;
    check_cited_rules(cases, catalogue);
    check_selection(selection, cases, absent);
    check_rule_patterns(selection.rules, cases, catalogue);
    Selection unfiltered = selection;
    unfiltered.rules.clear();
    if (!selection.suites.empty())
        unfiltered.cases.clear();
    for (std::size_t i = 0; i < plans.size(); ++i) {
        TargetPlan& plan = plans[i];
        if (!plan.trouble.empty())
            continue;
        plan.baseline = for_abi(baselines.of(plan.description.mpi), targets[i].has_standard_abi());
        plan.flaky = for_abi(baselines.flaky_for(plan.description.mpi), targets[i].has_standard_abi());
        for (const Baseline& neighbour : baselines.neighbours_of(plan.description.mpi))
            plan.neighbours.push_back(for_abi(neighbour, targets[i].has_standard_abi()));
        plan.jobs = jobs_of(plan, targets[i], unfiltered, catalogue);
        plan.subjects = selection.subjects;
        for (const Suite& suite : selection.subjects.empty() ? selection.suites : std::vector<Suite>())
            plan.expectations.insert(plan.expectations.end(), suite.expectations.begin(), suite.expectations.end());
        narrow_plan(plan, jobs_of(plan, targets[i], selection, catalogue));
        plan.remarks = remarks_on(plan, targets[i]);
    }
    std::vector<std::string> cited;
    for (const CaseInfo& info : cases)
        cited.insert(cited.end(), info.rules.begin(), info.rules.end());
    baselines.check_rule_ids(catalogue, cited);
    baselines.check_case_ids(cases);
    if (std::ranges::any_of(plans, [](const TargetPlan& plan) { return !plan.jobs.empty() || !plan.trouble.empty(); }))
        return;
    if (!selection.rules.empty())
        throw UsageError("no selected case checks --rule " + join(selection.rules, ", ") +
                         "; `mpitcheck list rules` shows the cases of each rule");
    throw UsageError(selection.cases.empty() ? "the suite excludes all of its cases"
                                             : "no case of the suite matches --case " + join(selection.cases, ", "));
}

void list_standard_cases(TargetPlan& plan, const Suite& standard, const Catalogue& catalogue)
{
    // Without the cases of a plugin that did not load, the list would be too short.
    if (!plan.description.refused.empty())
        return;
    for (const Job& job : select_jobs({{standard}}, plan.description, catalogue, {}))
        if (job.skip.empty())
            plan.standard_cases.insert(job.id);
}

void narrow_plan(TargetPlan& plan, std::vector<Job> kept)
{
    std::erase_if(plan.expectations, [&](const Expectation& expectation) {
        const auto concerns = [&](const Job& job) {
            return glob_match(expectation.case_pattern, job.id) && expectation.np.value_or(job.np) == job.np;
        };
        return std::ranges::any_of(plan.jobs, concerns) && std::ranges::none_of(kept, concerns);
    });
    plan.jobs = std::move(kept);
}

void equip_launch(Launch& launch, const TargetPlan& plan)
{
    for (const Entry& entry : launch.entries)
        add_once(launch.plugins, find_case(plan.description.cases, entry.job.id)->file);
    launch.subjects = plan.subjects;
    for (const Baseline* baseline : {&plan.baseline, &plan.flaky})
        for (const KnownFinding& entry : baseline->known)
            if (!entry.subject.empty())
                launch.watched.insert(entry.subject);
    const auto explores = [](const Entry& entry) { return entry.job.id == explorer_case; };
    if (launch.hazards.empty() && std::ranges::any_of(launch.entries, explores))
        launch.hazards = hazards_text(hazards_of(plan.baseline));
}

} // namespace mpitcheck
