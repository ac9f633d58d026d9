#include "harness/watcher/call.hpp"

#include "harness/model/format.hpp"
#include "harness/watcher/deaths.hpp"
#include "harness/watcher/journal.hpp"
#include "harness/watcher/library.hpp"

#include <utility>

#include <dlfcn.h>

namespace mpitcheck::watch {
namespace {

[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadState thread_state{};

void resolve(EntryPoint& entry)
{
    if (entry.function)
        return;
    const Activity own_work;
    entry.next = dlsym(RTLD_NEXT, entry.name);
    entry.function = &describe_function(entry.name);
}

} // namespace

ThreadState& this_thread()
{
    return thread_state;
}

Activity::Activity(const Signature* called) : function(called), outer_(std::exchange(thread_state.activity, this)) {}

Activity::~Activity()
{
    thread_state.activity = outer_;
}

InLibrary::InLibrary() : was_in_library_(std::exchange(thread_state.activity->in_library, true)) {}

InLibrary::~InLibrary()
{
    thread_state.activity->in_library = was_in_library_;
}

int Call::pass_on() const
{
    const InLibrary inside;
    return entry.next ? invoke(entry.next, words.data()) : library::unsupported_code();
}

void check_callback_safety(std::string_view function, const void* caller)
{
    if (thread_state.activity || thread_state.caller == Caller::free)
        return;
    const Activity own_work;
    if (const std::string rule = mistake_of_caller(function, thread_state.caller); !rule.empty())
        journal::mistake({.rule = rule,
                          .call = function,
                          .what = fmt::format("a callback that is run at {} calls it", thread_state.safety),
                          .trigger = "a callback that is run under restrictions"},
                         caller);
}

void* look_at(EntryPoint& entry, const void* caller)
{
    resolve(entry);
    check_callback_safety(entry.function.load()->function, caller);
    return entry.next;
}

int watch(Call call)
{
    look_at(call.entry, call.caller);
    // What the library calls for a call of MPI_T, it calls with its own handles.
    const Activity* const outer = thread_state.activity;
    if (outer && (!outer->function || outer->function->is_of_tool()))
        return call.pass_on();
    const Activity activity(&call.function());
    deaths::keep_handlers();
    return call.function().is_of_tool() ? watch_tool_call(call) : watch_mpi_call(call);
}

} // namespace mpitcheck::watch
