#include "harness/plan/selection.hpp"

#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/json.hpp"
#include "harness/model/text.hpp"
#include "harness/model/transport.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

bool selects(const std::string& pattern, const CaseInfo& info)
{
    return info.auxiliary ? pattern == info.id : glob_match(pattern, info.id);
}

bool selects(const std::vector<std::string>& patterns, const CaseInfo& info)
{
    return std::ranges::any_of(patterns, [&](const std::string& pattern) { return selects(pattern, info); });
}

bool names_plugin(const std::string& pattern, const std::string& plugin)
{
    return glob_match(pattern.substr(0, pattern.find('/')), plugin);
}

std::vector<SuiteRun> runs_of(const Selection& selection)
{
    std::vector<SuiteRun> runs;
    std::vector<std::string> expected;
    for (const Suite& suite : selection.suites) {
        for (const SuiteRun& run : suite.runs) {
            if (run.transports.empty())
                runs.push_back(run);
            for (const std::string& name : run.transports)
                runs.emplace_back(run).env[transport_setting] = name;
        }
        for (const Expectation& expectation : suite.expectations)
            expected.push_back(expectation.case_pattern);
    }
    // A suite of expectations alone runs the cases that they are about.
    if (runs.empty())
        runs.push_back({.where = "--case", .cases = selection.cases.empty() ? expected : selection.cases});
    return runs;
}

bool chosen(const Selection& selection, const SuiteRun& run, const CaseInfo& info)
{
    const auto is_wanted = [&](const std::string& rule) { return glob_match_any(selection.rules, rule); };
    return selects(run.cases, info) && !glob_match_any(run.exclude, info.id) &&
           (selection.cases.empty() || selects(selection.cases, info)) &&
           (selection.rules.empty() || std::ranges::any_of(info.rules, is_wanted));
}

Settings overlay(Settings base, const Settings& top)
{
    for (const auto& [name, value] : top)
        base[name] = value;
    return base;
}

void check_value(const Parameter& parameter, const std::string& value, const std::string& where)
{
    const std::optional<std::int64_t> number = parse_integer(value);
    if (parameter.integer && (!number || *number < parameter.least || *number > parameter.greatest))
        throw UsageError(fmt::format("{}: parameter '{}' takes a whole number from {} to {}, not '{}'", where,
                                     parameter.name, parameter.least, parameter.greatest, value));
}

void check_parameters(const Settings& params, const std::vector<const CaseInfo*>& cases, const std::string& where)
{
    for (const auto& [name, value] : params) {
        std::vector<std::string> names;
        for (const CaseInfo* info : cases) {
            for (const Parameter& parameter : info->parameters) {
                names.push_back(parameter.name);
                if (parameter.name == name)
                    check_value(parameter, value, where);
            }
        }
        if (!cases.empty() && std::ranges::find(names, name) == names.end())
            throw UsageError(
                fmt::format("{}: no selected case has a parameter '{}'{}", where, name, suggestion(name, names)));
    }
}

std::string version_obstacle(const CaseInfo& info, const Library& library, const Catalogue& catalogue)
{
    const auto applies = [&](const std::string& id) { return catalogue.get(id).applies_to(library.standard); };
    if (info.rules.empty() || std::ranges::any_of(info.rules, applies))
        return "";
    const Rule rule = catalogue.get(info.rules.front());
    return fmt::format("needs MPI {}{}, and the library claims {}", rule.since,
                       rule.until.empty() ? " or later" : " to " + rule.until, library.standard);
}

std::string rank_obstacle(const CaseInfo& info, int np)
{
    if (np < info.min_ranks)
        return fmt::format("needs at least {} ranks", info.min_ranks);
    return np > info.max_ranks ? fmt::format("runs on at most {} ranks", info.max_ranks) : "";
}

/// Adds the settings of the job's transport, if it has one, to those of the user. Returns why it cannot.
std::string choose_transport(Job& job, const CaseInfo& info, const Library& library)
{
    const std::string name = chosen_transport(job.env);
    if (name.empty())
        return "";
    const std::optional<Settings> settings = transport_settings(name, library.family, info);
    if (!settings)
        return fmt::format("no setting is known that chooses the transport {} in this library", name);
    job.env.insert(settings->begin(), settings->end());
    return "";
}

Job make_job(const Selection& selection, const SuiteRun& run, const CaseInfo& info, int np)
{
    Job job{.id = info.id,
            .np = np,
            .env = overlay(run.env, selection.env),
            .required = run.required && selection.subjects.empty()};
    const Settings params = overlay(run.params, selection.params);
    for (const Parameter& parameter : info.parameters)
        if (const auto given = params.find(parameter.name); given != params.end())
            job.params.insert(*given);
    return job;
}

/// A launch is matched with its cases by the settings that it has stored.
Settings storable_settings(const std::vector<std::string>& words, const std::string& flag)
{
    for (const std::string& word : words)
        if (!is_utf8(word))
            throw UsageError(word + ": results can store only UTF-8; if this is a path, use a link of another name");
    return parse_settings(words, flag);
}

} // namespace

Selection selection_of(const SelectionFlags& flags, const fs::path& shipped)
{
    std::vector<std::string> names = flags.suites;
    if (names.empty() && flags.cases.empty())
        names = {!flags.subjects.empty() ? "variables" : !flags.rules.empty() ? "all" : "standard"};
    Selection selection{.cases = flags.cases,
                        .np = flags.np,
                        .params = storable_settings(flags.params, "--param"),
                        .env = storable_settings(flags.env, "--env"),
                        .rules = flags.rules,
                        .subjects = flags.subjects};
    if (!flags.transport.empty())
        selection.env[transport_setting] = flags.transport;
    if (selection.env.contains(transport_setting))
        check_transport_name(chosen_transport(selection.env), "--transport");
    if (std::ranges::count(flags.subjects, "") > 0)
        throw UsageError("--subject is empty");
    for (const std::string& name : names)
        selection.suites.push_back(load_suite(name, shipped));
    return selection;
}

std::vector<std::string> plugins_of(const Selection& selection, const std::vector<std::string>& named)
{
    std::vector<std::string> given = named;
    for (const Suite& suite : selection.suites)
        given.insert(given.end(), suite.plugins.begin(), suite.plugins.end());
    std::vector<std::string> files;
    for (const std::string& plugin : given)
        if (const std::string file = fs::absolute(plugin).lexically_normal().string();
            std::ranges::count(files, file) == 0)
            files.push_back(file);
    return files;
}

std::vector<std::string> command_of(const SelectionFlags& flags)
{
    std::vector<std::string> words{"run"};
    const auto add = [&](const char* flag, const auto& values) {
        for (const auto& value : values)
            words.insert(words.end(), {flag, fmt::format("{}", value)});
    };
    add("--suite", flags.suites);
    add("--case", flags.cases);
    add("--rule", flags.rules);
    add("--np", flags.np);
    add("--param", flags.params);
    add("--env", flags.env);
    if (!flags.transport.empty())
        words.insert(words.end(), {"--transport", flags.transport});
    return words;
}

Settings parse_settings(const std::vector<std::string>& words, const std::string& flag)
{
    Settings settings;
    for (const std::string& word : words) {
        const std::size_t equals = word.find('=');
        if (equals == 0 || equals == std::string::npos)
            throw UsageError(fmt::format("{} {}: expected NAME=VALUE", flag, word));
        settings[word.substr(0, equals)] = word.substr(equals + 1);
    }
    return settings;
}

void check_selection(const Selection& selection, const std::vector<CaseInfo>& cases,
                     const std::vector<std::string>& absent_plugins)
{
    const auto check_pattern = [&](const std::string& pattern, const std::string& where) {
        if (std::ranges::any_of(cases, [&](const CaseInfo& info) { return selects(pattern, info); }) ||
            std::ranges::any_of(absent_plugins,
                                [&](const std::string& name) { return pattern.starts_with(name + "/"); }))
            return;
        std::vector<std::string> candidates;
        for (const CaseInfo& info : cases) {
            if (info.auxiliary)
                continue;
            candidates.push_back(info.id.substr(0, info.id.find('/')) + "/*");
            candidates.push_back(info.id.substr(0, info.id.rfind('/')) + "/*");
            candidates.push_back(info.id);
        }
        throw UsageError(fmt::format("{}: no case matches '{}'{}", where, pattern, suggestion(pattern, candidates)));
    };
    for (const std::string& pattern : selection.cases)
        check_pattern(pattern, "--case");
    for (const Suite& suite : selection.suites)
        for (const Expectation& expectation : suite.expectations)
            check_pattern(expectation.case_pattern, expectation.where);

    std::vector<const CaseInfo*> selected;
    for (const SuiteRun& run : runs_of(selection)) {
        for (const std::vector<std::string>* patterns : {&run.cases, &run.exclude})
            for (const std::string& pattern : *patterns)
                check_pattern(pattern, run.where);
        std::vector<const CaseInfo*> of_run;
        for (const CaseInfo& info : cases) {
            if (selects(run.cases, info))
                of_run.push_back(&info);
            if (chosen(selection, run, info))
                selected.push_back(&info);
        }
        check_parameters(run.params, of_run, run.where);
    }
    check_parameters(selection.params, selected, "--param");
}

void check_rule_patterns(const std::vector<std::string>& patterns, const std::vector<CaseInfo>& cases,
                         const Catalogue& catalogue)
{
    std::vector<std::string> ids;
    for (const Rule& rule : catalogue.rules())
        ids.push_back(rule.id);
    for (const CaseInfo& info : cases)
        ids.insert(ids.end(), info.rules.begin(), info.rules.end());
    for (const std::string& pattern : patterns)
        if (std::ranges::none_of(ids, [&](const std::string& id) { return glob_match(pattern, id); }))
            throw UsageError(fmt::format("--rule: no rule matches '{}'{}", pattern, suggestion(pattern, ids)));
}

std::string whole_plugin(const std::string& plugin)
{
    return plugin + "/*";
}

std::vector<Job> select_jobs(const Selection& selection, const Description& target, const Catalogue& catalogue,
                             const Settings& absent_plugins)
{
    std::vector<Job> jobs;
    const auto add = [&](const Job& job) {
        const auto same = std::ranges::find_if(jobs, [&](const Job& other) { return other.key() == job.key(); });
        if (same == jobs.end())
            jobs.push_back(job);
        else
            same->required = same->required || job.required;
    };
    for (const SuiteRun& run : runs_of(selection)) {
        const std::vector<int>& asked = selection.np.empty() ? run.np : selection.np;
        for (const CaseInfo& info : target.cases) {
            if (!chosen(selection, run, info))
                continue;
            for (const int np : asked.empty() || info.max_ranks == 1 ? info.ranks : asked) {
                Job job = make_job(selection, run, info, np);
                job.skip = choose_transport(job, info, target.mpi);
                if (job.skip.empty())
                    job.skip = version_obstacle(info, target.mpi, catalogue);
                if (job.skip.empty())
                    job.skip = rank_obstacle(info, np);
                for (; job.repeat < (job.skip.empty() ? selection.repeat : 1); ++job.repeat)
                    add(job);
            }
        }
        for (const auto& absent : absent_plugins) {
            const auto names_it = [&](const std::string& pattern) { return names_plugin(pattern, absent.first); };
            if (selection.rules.empty() && std::ranges::any_of(run.cases, names_it) &&
                (selection.cases.empty() || std::ranges::any_of(selection.cases, names_it)))
                add({.id = whole_plugin(absent.first),
                     .required = run.required,
                     .skip = "not built: " + absent.second});
        }
    }
    return jobs;
}

std::vector<Job> shard_of(const std::vector<Job>& jobs, int index, int count)
{
    std::vector<Job> shard;
    int position = -1;
    for (const Job& job : jobs) {
        position += job.repeat == 0 ? 1 : 0;
        if (position % count == index - 1)
            shard.push_back(job);
    }
    return shard;
}

} // namespace mpitcheck
