// Process acquisition: how a debugger learns from the launcher where the ranks are.
#include "harness/caselib/debugger/debugger_case.hpp"
#include "plugins/mpir/cases.hpp"

#include <mpitcheck/own_job.hpp>
#include <mpitcheck/plugin.hpp>

MPITCHECK_PLUGIN("mpir");

namespace mpitcheck::mpir {
namespace {

using namespace sdk;

void add(const std::string& path, const std::string& rules, const std::function<void()>& body,
         const Trait& sizes = ranks({1, 2, 4}))
{
    debugger::add_debugger_case(path, {rule(rules), starts_job(), sizes}, body);
}

void add_shapes(const std::string& group, const std::string& rules, void (*body)(Shapes))
{
    add(
        group + "programs", rules, [body] { body(several_programs); }, ranks({2}));
    add(
        group + "placement", rules, [body] { body(irregular_placements); }, ranks({4}, 3));
}

const AtLoad cases([] {
    const std::string table = " mpir.table.size mpir.table.host mpir.table.executable mpir.table.pid mpir.job.ends";
    const std::string symbols = " mpir.symbols.defined mpir.table.type";
    add("launch", "mpir.launch.breakpoint mpir.launch.hold" + symbols + table, launch_through_mpir);
    add("attach", "mpir.attach.table" + symbols + table, attach_through_mpir);
    add("reattach", "mpir.attach.again" + table, come_and_go_through_mpir, ranks({2}));
    add("daemons", "mpir.daemons.started mpir.job.ends", start_daemons_through_mpir, ranks({2}));
    add_shapes("", "mpir.attach.table" + table, attach_to_shapes_through_mpir);

    const std::string pmix = " pmix.table.size pmix.table.host pmix.table.executable pmix.table.pid pmix.job.ends";
    add("pmix/launch", "pmix.launch.ready pmix.launch.hold" + pmix, launch_through_pmix);
    add("pmix/attach", "pmix.attach.table" + pmix, attach_through_pmix);
    add("pmix/reattach", "pmix.attach.again" + pmix, come_and_go_through_pmix, ranks({2}));
    add_shapes("pmix/", "pmix.attach.table" + pmix, attach_to_shapes_through_pmix);
});

} // namespace
} // namespace mpitcheck::mpir
