// Finds the functions to blame when a workload works by one set of names and not by the other.
#pragma once

#include "plugins/pmpi/calls/trial.hpp"

#include <map>

namespace mpitcheck::pmpi {

enum class Names { plain, shifted };

/// For a function that a preloaded tool replaces, whose failure is none of the library's.
constexpr const char* tool_rule = "tool.same-results";
/// For a function that the library offers before it claims the version that brought it.
constexpr const char* unclaimed_rule = "pmpi.unclaimed-function";

class Culprits {
public:
    /// `rule_of` gives the rule that a function breaks if it is to blame.
    explicit Culprits(std::function<const char*(const std::string& function)> rule_of) : rule_of_(std::move(rule_of)) {}

    /// Plays it by those names, except that a function which was blamed before goes by the name that works.
    TrialResult play_by(Names names, const Script& script, CallWatcher* watcher = nullptr) const;

    /// Moves the functions of a workload from the names that work to the others, one more at a time, and reports each
    /// at which it starts to fail. They move in the order of their first call, so that a tool never meets an object
    /// whose making it has not seen. False if none is to blame.
    bool find(const Script& script, const std::vector<std::string>& functions, Names working);

    /// Counts a check for each of them that was not blamed.
    void acquit(const std::vector<std::string>& functions);

    bool any() const { return !working_names_.empty(); }
    /// Those that were acquitted or blamed.
    const std::set<std::string>& judged() const { return judged_; }

private:
    const char* rule_for_crash(const std::string& function) const;
    void report(const std::string& function, const Script& script, const std::string& failure, Names working) const;

    std::function<const char*(const std::string&)> rule_of_;
    std::map<std::string, Names> working_names_;
    std::set<std::string> judged_;
    bool has_played_culprit_ = false; ///< in this process
};

} // namespace mpitcheck::pmpi
