#include "harness/sdk/stop_point.hpp"

#include "harness/model/environment.hpp"

#include <algorithm>
#include <cstdlib>

/// A debugger's breakpoint goes here. The empty statement keeps the compiler from dropping the call.
extern "C" [[gnu::noinline]] void mpitcheck_before_failing_call()
{
    asm volatile("");
}

namespace mpitcheck::sdk {
namespace {

const char* const wanted_position = std::getenv(stop_setting);

std::string position_of(const Context& thread, const TracedCall& call)
{
    return fmt::format("{}:{}:{}:{}:{}", call.name, call.ordinal, call.rule ? call.rule->id : "", thread.step_number,
                       thread.focus.subject.data());
}

} // namespace

std::string position_of_last_call(const Context& thread)
{
    for (std::size_t back = 1; back <= std::min(thread.calls, thread.trail.size()); ++back) {
        const TracedCall& call = thread.trail[(thread.calls - back) % thread.trail.size()];
        if (call.name && std::string_view(call.name) == thread.call)
            return call.visit == thread.focus.visit ? position_of(thread, call) : "";
    }
    return "";
}

void stop_if_asked(const Context& thread, const TracedCall& call)
{
    if (wanted_position && position_of(thread, call) == wanted_position)
        mpitcheck_before_failing_call();
}

} // namespace mpitcheck::sdk
