// Writes the records of a death without allocating, since the heap may be what broke.
#pragma once

#include "harness/sdk/context.hpp"

namespace mpitcheck::sdk {

/// The death record, then in a record of its own the trail of `thread` and the stack of the calling thread.
void write_death(const Context& thread, Outcome outcome, const char* actual, const char* detail, bool with_stack);

} // namespace mpitcheck::sdk
