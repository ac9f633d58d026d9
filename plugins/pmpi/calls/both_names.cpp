// Every function gives by its PMPI name what it gives by its MPI name.
#include "plugins/pmpi/calls/culprits.hpp"
#include "plugins/pmpi/calls/entry_points.hpp"
#include "plugins/pmpi/calls/family_cases.hpp"

#include <mpitcheck/check.hpp>

namespace mpitcheck::pmpi {
namespace {

const char* rule_of(const std::string& function)
{
    if (!replacing_tool(function).empty())
        return tool_rule;
    if (!is_claimed(function))
        return unclaimed_rule;
    return function.starts_with("MPI_T_") ? "pmpi.tool-interface.name-shift" : "pmpi.same-behaviour";
}

TrialResult compare_names(const Script& script, Culprits& culprits)
{
    TrialResult plain = culprits.play_by(Names::plain, script);
    if (plain.works() && plain.checks == 0)
        return {};
    TrialResult shifted = culprits.play_by(Names::shifted, script);
    if (!plain.works() && !shifted.works()) {
        sdk::note(fmt::format("the workload '{}' fails by both names: {}", script.name(), plain.trouble()));
        return {.died = plain.died};
    }
    TrialResult& working = plain.works() ? plain : shifted;
    const TrialResult& other = plain.works() ? shifted : plain;
    if (other.works() || culprits.find(script, working.functions, plain.works() ? Names::plain : Names::shifted))
        culprits.acquit(working.functions);
    else
        sdk::note(fmt::format("the workload '{}' failed once, whatever the names: {}", script.name(), other.trouble()));
    return std::move(working);
}

void check_family(workloads::Family family)
{
    Culprits culprits(rule_of);
    for_each_script(
        family, [&](const Script& script) { return compare_names(script, culprits); }, every_argument());
    if (culprits.judged().empty())
        sdk::skip("the library has none of these functions, or none that works");
    record_functions("called", culprits.judged());
}

const sdk::AtLoad cases([] {
    add_family_cases("both_names", fmt::format("pmpi.same-behaviour {} {}", unclaimed_rule, tool_rule),
                     "pmpi.tool-interface.name-shift", {}, check_family);
});

} // namespace
} // namespace mpitcheck::pmpi
