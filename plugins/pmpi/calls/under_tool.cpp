// Every call that gives the right result without a tool still does so under it.
#include "harness/model/text.hpp"
#include "plugins/pmpi/calls/culprits.hpp"
#include "plugins/pmpi/calls/entry_points.hpp"
#include "plugins/pmpi/calls/family_cases.hpp"
#include "plugins/pmpi/calls/tool_cases.hpp"

#include <mpitcheck/check.hpp>
#include <mpitcheck/ranks.hpp>

#include <algorithm>
#include <filesystem>
#include <map>

#include <dlfcn.h>

namespace mpitcheck::pmpi {
namespace {

/// The run without the tool records this value, and the run under it gets all of them as a parameter.
constexpr const char* sound = "sound";
/// A parameter with a pattern on each line, for the plays that the library is known to die of.
constexpr const char* fatal = "fatal";

std::string list_entry(const Script& script)
{
    return "<" + script.name() + ">";
}

Twisting twisting()
{
    Twisting all = every_argument();
    all.twists.push_back(workloads::Twist::failing);
    all.only = wrapped_functions();
    return all;
}

void list_sound_scripts(workloads::Family family)
{
    const Culprits nobody([](const std::string& /*function*/) { return tool_rule; });
    std::string list;
    const auto play_plainly = [&](const Script& script) {
        // The subject is that of `play_by`.
        if (glob_match_any(split(sdk::text_param(fatal), '\n'), script.name() + ", by MPI names"))
            return TrialResult{};
        TrialResult plain = nobody.play_by(Names::plain, script);
        if (!plain.works() || plain.checks == 0)
            return TrialResult{.died = plain.died};
        list += list_entry(script);
        return plain;
    };
    for_each_script(family, play_plainly, twisting());
    if (sdk::rank() == 0)
        sdk::record(sound, list);
}

/// The library may call MPI names itself, and the tool may have changed something as it started.
void report_indirect_failure(const Script& script, const TrialResult& result)
{
    sdk::with_subject(script.name(), [&] {
        sdk::under(tool_rule, "");
        sdk::fail("what it gives without the tool", result.trouble(), "even when the workload calls only PMPI names");
    });
}

/// `deaths` counts those of the workloads with the same twist.
TrialResult play_under_tool(const Script& script, Culprits& culprits, int& deaths)
{
    // Each costs two launches, and a tool that knows no intercommunicators, say, dies in every workload of them.
    constexpr int most_deaths = 3;
    if (deaths == most_deaths || sdk::text_param(sound).find(list_entry(script)) == std::string::npos)
        return {};
    TrialResult wrapped = culprits.play_by(Names::plain, script);
    if (wrapped.died && ++deaths == most_deaths)
        sdk::note(
            fmt::format("after {} crashes or hangs, the last in '{}', further workloads of that kind were left out",
                        deaths, script.name()));
    if (wrapped.works()) {
        culprits.acquit(wrapped.functions);
        return wrapped;
    }
    TrialResult direct = culprits.play_by(Names::shifted, script);
    std::vector<std::string> suspects;
    std::ranges::copy_if(direct.functions, std::back_inserter(suspects), tool_replaces);
    if (direct.works() && culprits.find(script, suspects, Names::shifted))
        culprits.acquit(direct.functions);
    // What a spoiled call has left behind may be the cause.
    else if (!direct.works() && !culprits.any() && !direct.declined)
        report_indirect_failure(script, wrapped);
    else
        sdk::note(fmt::format("the workload '{}' failed, but no function can be blamed: {}", script.name(),
                              wrapped.trouble()));
    return direct.works() ? direct : TrialResult{};
}

void check_family_under_tool(workloads::Family family)
{
    if (tool_file().empty())
        return list_sound_scripts(family);
    Culprits culprits([](const std::string& /*function*/) { return tool_rule; });
    std::map<workloads::Twist, int> deaths;
    for_each_script(
        family, [&](const Script& script) { return play_under_tool(script, culprits, deaths[script.twist]); },
        twisting());
    record_functions("called", culprits.judged());
}

const sdk::AtLoad tool_cases([] { add_family_cases("tool", tool_rule, "", {for_a_tool()}, check_family_under_tool); });

} // namespace

sdk::Trait for_a_tool()
{
    return sdk::Trait([](const std::string& path, std::vector<sdk::Trait> traits, const std::function<void()>& body) {
        traits.insert(traits.end(), {sdk::auxiliary(), sdk::parameter("tool", ""), sdk::parameter("wrapped", ""),
                                     sdk::parameter(sound, ""), sdk::parameter(fatal, "")});
        sdk::add_case(path, traits, body);
    });
}

std::string tool_file()
{
    return sdk::text_param("tool");
}

std::set<std::string> wrapped_functions()
{
    const std::vector<std::string> names = words_in(sdk::text_param("wrapped"), "_");
    return {names.begin(), names.end()};
}

bool tool_replaces(const std::string& symbol)
{
    std::error_code not_defined;
    return std::filesystem::equivalent(file_of(dlsym(RTLD_DEFAULT, symbol.c_str())), tool_file(), not_defined);
}

} // namespace mpitcheck::pmpi
