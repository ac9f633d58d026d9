#include "plugins/pmpi/calls/culprits.hpp"

#include "plugins/pmpi/calls/entry_points.hpp"

#include <mpitcheck/check.hpp>

#include <filesystem>

namespace mpitcheck::pmpi {
namespace {

const char* words_for(Names names)
{
    return names == Names::shifted ? "PMPI" : "MPI";
}

} // namespace

TrialResult Culprits::play_by(Names names, const Script& script, CallWatcher* watcher) const
{
    const auto shifts = [&](const std::string& function) {
        const auto blamed = working_names_.find(function);
        return (blamed == working_names_.end() ? names : blamed->second) == Names::shifted;
    };
    return play({script, shifts, fmt::format("{}, by {} names", script.name(), words_for(names)), ends_rule, watcher});
}

bool Culprits::find(const Script& script, const std::vector<std::string>& functions, Names working)
{
    std::set<std::string> moved;
    const auto shifts = [&](const std::string& function) {
        if (const auto blamed = working_names_.find(function); blamed != working_names_.end())
            return blamed->second == Names::shifted;
        return moved.contains(function) != (working == Names::shifted);
    };
    // What an earlier failure has left behind can make any play fail.
    const auto is_sound = [&] { return play({script, shifts, script.name() + ", once more"}).works(); };
    if (!is_sound())
        return false;
    const std::size_t blamed_before = working_names_.size();
    for (const std::string& function : functions) {
        // The same code cannot act in two ways.
        if (working_names_.contains(function) || !has_separate_twin(function))
            continue;
        const Trial with_it{script, shifts, function, rule_for_crash(function)};
        moved.insert(function);
        const TrialResult result = play(with_it);
        if (result.works())
            continue;
        // A library may fail now and then by either name, so it must work without the function and fail again with it.
        if (!result.died) {
            moved.erase(function);
            if (!is_sound())
                break;
            moved.insert(function);
            const TrialResult again = play(with_it);
            if (again.works() || again.declined || result.declined)
                continue;
            report(function, script, result.failure, working);
            has_played_culprit_ = true;
        }
        working_names_[function] = working;
        judged_.insert(function);
    }
    return working_names_.size() > blamed_before;
}

const char* Culprits::rule_for_crash(const std::string& function) const
{
    // A wrong call may have damaged the library for good, and a crash cannot be tried again in the same process.
    const char* const rule = rule_of_(function);
    return has_played_culprit_ && std::string_view(rule) != tool_rule ? ends_rule : rule;
}

void Culprits::acquit(const std::vector<std::string>& functions)
{
    for (const std::string& function : functions) {
        if (!judged_.insert(function).second)
            continue;
        sdk::with_subject(function, [&] {
            sdk::under(rule_of_(function));
            sdk::held();
        });
    }
}

void Culprits::report(const std::string& function, const Script& script, const std::string& failure,
                      Names working) const
{
    sdk::with_subject(function, [&] {
        const char* const rule = rule_of_(function);
        sdk::under(rule, "");
        const std::string failing_name = (working == Names::plain ? "P" : "") + function;
        std::string detail = fmt::format("when the workload '{}' calls {}", script.name(), failing_name);
        if (std::string_view(rule) == tool_rule)
            detail += " of " + std::filesystem::path(replacing_tool(function)).filename().string();
        sdk::fail(fmt::format("what the {} name gives", words_for(working)), failure, detail);
    });
}

} // namespace mpitcheck::pmpi
