// What happens around each MPI call of a plugin.
#include "harness/model/order.hpp"
#include "harness/sdk/crash_handler.hpp"
#include "harness/sdk/lock_watch.hpp"
#include "harness/sdk/reply.hpp"
#include "harness/sdk/stop_point.hpp"
#include "harness/sdk/trail.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include <dlfcn.h>

namespace mpitcheck::sdk {
namespace {

constinit thread_local std::int64_t calls_made = 0;

void resolve(detail::Site& site)
{
    if (std::atomic_ref(site.function).load(std::memory_order_acquire))
        return;
    static std::mutex lock;
    const std::scoped_lock held_lock(lock);
    if (!site.function) {
        site.address = dlsym(RTLD_DEFAULT, site.name);
        std::atomic_ref(site.function).store(&describe_function(site.name), std::memory_order_release);
    }
}

bool opens_tool(const detail::Site& site)
{
    return site.function->is("opens") && site.function->is_of_tool();
}

void report_under(const char* rule, const char* expected, int code)
{
    under(rule);
    fail(expected, class_name(code));
}

/// The rules that hold for every call of the tool interface.
void judge_failure(const detail::Site& site, int code)
{
    if (code == MPI_T_ERR_NOT_ACCESSIBLE && site.function->is("always-accessible"))
        report_under("event.safety.always-accessible", "any other code", code);
    else if (code == MPI_T_ERR_NOT_ACCESSIBLE)
        report_under("event.safety.not-accessible-rare", "no refusal outside a callback", code);
    else if (!is_tool_error(code) && !context().focus.misusing)
        report_under("errors.code-from-table", "MPI_SUCCESS or an MPI_T_ERR_ code", code);
    if (is_refusal(site.name, code)) {
        note_refusal(code);
        pass_over(fmt::format("{} declined with {}", site.name, class_name(code)));
    }
}

/// Without a subject, since it is the function that lacks its lock.
void report_unheld_release()
{
    with_subject("", [] {
        under("threads.locks-are-held");
        fail("the release of its own locks only", "the release of a mutex that nobody held");
    });
}

/// Passes over the subject if the call is known to kill the process. Where that cannot be done, it returns true.
bool is_left_out(const Context& thread, const detail::Site& site)
{
    const std::set<CallSite>& fatal = worker_config().launch.fatal_sites;
    const std::set<CallSite>& left_out = case_state().entry.left_out;
    if ((!thread.needing || fatal.empty()) && (left_out.empty() || !thread.focus.rule))
        return false;
    const CallSite here{thread.focus.rule->id, site.name, thread.focus.subject.data()};
    const CallSite everywhere = on_every_subject(here);
    if (!(thread.needing && (fatal.contains(here) || fatal.contains(everywhere))) && !left_out.contains(everywhere))
        return false;
    if (thread.unjudged == 0)
        pass_over(fmt::format("{} is fatal on them; see the cases of {}", site.name, here.rule));
    return true;
}

/// So that a hang is waited out only once. A lock that is never released stops whichever call of MPI_T comes next.
void limit_after_a_hang(const Context& thread, const detail::Site& site)
{
    constexpr double quick_call_seconds = 0.1, slow_call_seconds = 1;
    const bool is_quick =
        site.function->is_of_tool() && !opens_tool(site) && site.function->function != "MPI_T_finalize";
    for (const CallSite& hang : worker_config().launch.hangs) {
        const bool same_rule = thread.focus.rule && thread.focus.rule->id == hang.rule;
        if (is_quick && hang.call.starts_with("MPI_T_"))
            return crash_handler::limit_call(quick_call_seconds);
        if (same_rule && (hang.call == site.name || !site.function->is("opens")))
            return crash_handler::limit_call(slow_call_seconds);
    }
}

/// Open MPI 4 leaves a notification of PMIx's to another thread as it starts, and a prompt MPI_Finalize can free it
/// under that thread. With perturbed memory that race crashes now and then, and it has nothing to do with a tool.
void let_mpi_settle([[maybe_unused]] const detail::Site& site)
{
#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
    if (!opens_tool(site))
        std::this_thread::sleep_for(std::chrono::milliseconds(15));
#endif
}

/// A call is noted as it begins, since it may never return.
void note_order(const detail::Site& site)
{
    const auto* const step = std::ranges::find(order_steps, site.function->function, &OrderStep::function);
    if (step == order_steps.end())
        return;
    CaseState& process = case_state();
    if (step->letter == 'T' || step->letter == 't') {
        const bool was_open = process.tool_depth > 0;
        process.tool_depth = std::max(0, process.tool_depth + (step->letter == 'T' ? 1 : -1));
        if (was_open == (process.tool_depth > 0))
            return;
    }
    std::array<char, 32>& order = process.order;
    if (order[order.size() - 2] != '\0')
        std::shift_left(order.begin(), order.end(), 1);
    *std::ranges::find(order, '\0') = step->letter;
}

void set_call(Context& thread, const char* name, bool inside)
{
    thread.call = name;
    thread.inside = inside;
    publish_call(thread);
}

} // namespace

void* detail::enter(Site& site, const Argument* arguments, int count)
{
    Context& thread = context();
    resolve(site);
    if (!site.address && thread.unjudged == 0)
        find_function(site.name);
    if (is_left_out(thread, site)) {
        ++thread.depth;
        return nullptr;
    }

    // However many calls a callback makes, the one that it runs inside stays in the trail.
    if (const TracedCall& oldest = thread.trail[thread.calls % thread.trail.size()];
        thread.depth > 0 && oldest.name && oldest.depth == 0 && !oldest.returned)
        ++thread.calls;
    TracedCall& call = thread.trail[thread.calls++ % thread.trail.size()];
    call.name = site.name;
    call.count = std::min(count, static_cast<int>(call.arguments.size()));
    call.signature = site.function->has_formals && site.function->function == site.name ? site.function : nullptr;
    call.serial = ++calls_made;
    call.depth = thread.depth++;
    call.returned = false;
    call.rule = thread.focus.rule;
    call.visit = thread.focus.visit;
    auto& counts = thread.focus.calls_by_function;
    call.ordinal = ++counts[std::hash<std::string_view>()(site.name) % counts.size()];
    capture_inputs(call, arguments);
    full_trace::add(thread, call);
    set_call(thread, site.name, true);
    if (thread.leads)
        note_order(site);
    if (ToolUse untried = ToolUse::none; opens_tool(site))
        case_state().tool.compare_exchange_strong(untried, ToolUse::tried);
    if (site.function->is("aborts"))
        crash_handler::record_abort(fmt::format("MPI_Abort({})", arguments[1].value));
    stop_if_asked(thread, call);
    if (thread.depth == 1)
        limit_after_a_hang(thread, site);
    take_unheld_release();
    return site.address;
}

int detail::leave(const Site& site, int code)
{
    Context& thread = context();
    // Calls made by callbacks lie between the entry of this one and its return.
    for (std::size_t back = 1; back <= std::min(thread.calls, thread.trail.size()); ++back) {
        TracedCall& call = thread.trail[(thread.calls - back) % thread.trail.size()];
        if (call.name == site.name && !call.returned) {
            call.returned = true;
            call.code = code;
            capture_outputs(call);
            full_trace::add(thread, call);
            thread.last_returned = call.serial;
            break;
        }
    }
    if (--thread.depth == 0 && thread.limited)
        crash_handler::end_call_limit();
    set_call(thread, site.name, false);
    thread.note_return();
    if (site.function->is("aborts"))
        crash_handler::await_end();
    // Libraries install handlers of their own as they start.
    if (site.function->is("opens") && thread.leads) {
        crash_handler::catch_signals();
        let_mpi_settle(site);
    }
    if (code == MPI_SUCCESS && opens_tool(site))
        case_state().tool = ToolUse::opened;
    if (code != MPI_SUCCESS && site.function->is_of_tool() && thread.unjudged == 0)
        judge_failure(site, code);
    if (take_unheld_release() && site.function->is_of_tool() && thread.unjudged == 0 && !thread.focus.misusing)
        report_unheld_release();
    return code;
}

void* find_function(const char* name)
{
    void* address = dlsym(RTLD_DEFAULT, name);
    if (!address)
        skip(fmt::format("the library has no {}; see pmpi/symbols/*", name));
    return address;
}

Calling::Calling(const char* name)
{
    set_call(context(), name, true);
}

Calling::~Calling()
{
    set_call(context(), context().call, false);
}

Aside::Aside() : call_(context().call) {}

Aside::~Aside()
{
    // In a callback, the call that it runs inside has still not returned.
    set_call(context(), call_, context().depth > 0);
}

Unjudged::Unjudged()
{
    ++context().unjudged;
}

Unjudged::~Unjudged()
{
    --context().unjudged;
}

} // namespace mpitcheck::sdk
