// A tool that replaces every function sees each call once, and can pass it on.
#include "plugins/pmpi/calls/culprits.hpp"
#include "plugins/pmpi/calls/family_cases.hpp"
#include "plugins/pmpi/calls/sightings.hpp"

#include <mpitcheck/check.hpp>

namespace mpitcheck::pmpi {
namespace {

TrialResult intercept(const Script& script, Culprits& culprits, Sightings& sightings)
{
    TrialResult wrapped = culprits.play_by(Names::plain, script, &sightings);
    if (wrapped.works() && wrapped.checks == 0)
        return {};
    if (wrapped.works()) {
        culprits.acquit(wrapped.functions);
        return wrapped;
    }
    TrialResult direct = culprits.play_by(Names::shifted, script);
    if (direct.works() && culprits.find(script, direct.functions, Names::shifted))
        culprits.acquit(direct.functions);
    else
        sdk::note(
            fmt::format("the workload '{}' fails, and not for the interceptor: {}", script.name(), wrapped.trouble()));
    return direct.works() ? direct : TrialResult{};
}

void check_intercepted_family(workloads::Family family)
{
    Culprits culprits(interception_rule);
    Sightings sightings;
    for_each_script(family, [&](const Script& script) { return intercept(script, culprits, sightings); }, {});
    sightings.judge();
    if (culprits.judged().empty())
        sdk::skip("the library has none of these functions, or none that works");
    record_functions("called", culprits.judged());
}

const sdk::AtLoad intercepted_cases([] {
    add_family_cases("intercepted", fmt::format("pmpi.intercept {}", unclaimed_rule), "pmpi.tool-interface.intercept",
                     {sdk::preload(interceptor_module)}, check_intercepted_family);
});

} // namespace
} // namespace mpitcheck::pmpi
