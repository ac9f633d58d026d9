// Lets a debugger stop at the very call that gave a wrong result, and not at the hundreds like it that came before.
//
// A call's position is its function, its number among the calls of that function on the current subject, its rule, its
// step and that subject. That stays the same when the case runs again alone.
#pragma once

#include "harness/sdk/context.hpp"

namespace mpitcheck::sdk {

/// Of this thread's last call of its current function; empty if that was made for another subject.
std::string position_of_last_call(const Context& thread);

/// Calls the function that is named by `stop_function` if the call has the position in `stop_setting`.
void stop_if_asked(const Context& thread, const TracedCall& call);

} // namespace mpitcheck::sdk
