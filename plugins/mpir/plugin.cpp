// Process acquisition: how a debugger learns from the launcher where the ranks are.
#include "harness/caselib/debugger/debugger_case.hpp"
#include "plugins/mpir/cases.hpp"

#include <mpitcheck/own_job.hpp>
#include <mpitcheck/plugin.hpp>

MPITCHECK_PLUGIN("mpir");

namespace mpitcheck::mpir {
namespace {

using namespace sdk;

void add(const char* path, const std::string& rules, void (*body)())
{
    debugger::add_debugger_case(path, {rule(rules), starts_job(), ranks({1, 2, 4})}, body);
}

const AtLoad cases([] {
    const std::string mpir = " mpir.symbols.defined mpir.table.type mpir.table.size mpir.table.host "
                             "mpir.table.executable mpir.table.pid mpir.job.ends";
    add("launch", "mpir.launch.breakpoint mpir.launch.hold" + mpir, launch_through_mpir);
    add("attach", "mpir.attach.table" + mpir, attach_through_mpir);
    const std::string pmix = " pmix.table.size pmix.table.host pmix.table.executable pmix.table.pid pmix.job.ends";
    add("pmix/launch", "pmix.launch.ready pmix.launch.hold" + pmix, launch_through_pmix);
    add("pmix/attach", "pmix.attach.table" + pmix, attach_through_pmix);
});

} // namespace
} // namespace mpitcheck::mpir
