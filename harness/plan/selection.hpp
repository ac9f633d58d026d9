// From suites and flags to the jobs of one target. Pure; a selection that cannot be meant is a UsageError.
#pragma once

#include "harness/model/plan.hpp"
#include "harness/model/rule.hpp"
#include "harness/plan/suite.hpp"

namespace mpitcheck {

struct Selection {
    std::vector<Suite> suites;
    std::vector<std::string> cases; ///< alone, these select from all cases; with suites, from theirs
    std::vector<int> np;            ///< these three override the suites
    Settings params, env;
    int repeat = 1;
    std::vector<std::string> rules;    ///< if any, only the cases that own such a rule
    std::vector<std::string> subjects; ///< as in TargetPlan
};

/// The flags that choose cases, as they were given.
struct SelectionFlags {
    std::vector<std::string> suites, cases, rules, subjects, params, env;
    std::vector<int> np;
    std::string transport;
};

/// Loads the suites. Without a suite or a case, that is `variables` for subjects, `all` for rules, and else `standard`.
Selection selection_of(const SelectionFlags& flags, const fs::path& shipped);
/// The files of --plugin and of the suites, each once, as absolute paths.
std::vector<std::string> plugins_of(const Selection& selection, const std::vector<std::string>& named);
/// "run" and the flags, apart from the subjects, which are among the RunOptions.
std::vector<std::string> command_of(const SelectionFlags& flags);

/// Reads the K=V words of `flag`.
Settings parse_settings(const std::vector<std::string>& words, const std::string& flag);

/// Refuses a pattern that matches none of `cases`, which are those of all targets, and a parameter that no selected
/// case has or accepts. A pattern for one of `absent_plugins` is fine in a suite: the plugin is optional.
void check_selection(const Selection& selection, const std::vector<CaseInfo>& cases,
                     const std::vector<std::string>& absent_plugins);
/// Refuses a pattern for rules that matches none of the catalogue's, and none that one of `cases` cites.
void check_rule_patterns(const std::vector<std::string>& patterns, const std::vector<CaseInfo>& cases,
                         const Catalogue& catalogue);

/// The id of the one job that stands for a plugin that is absent.
std::string whole_plugin(const std::string& plugin);

/// Jobs that the library's version or the rank count rules out come back with their reason to skip. So does one job
/// for each of the `absent_plugins` (name to reason) that the selection asks for.
std::vector<Job> select_jobs(const Selection& selection, const Description& target, const Catalogue& catalogue,
                             const Settings& absent_plugins);

/// Shard `index` (from 1) of `count`. The repeats of a job stay together.
std::vector<Job> shard_of(const std::vector<Job>& jobs, int index, int count);

} // namespace mpitcheck
