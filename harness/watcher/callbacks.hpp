// The library calls the tool's callbacks through the watcher, which passes tokens and notes the safety level.
#pragma once

#include "harness/watcher/call.hpp"

namespace mpitcheck::watch {

/// Puts the watcher's functions in place of those among the words. `registration` is the token that they are for.
void take_over_callbacks(Call& call, Word registration);

/// For the MPI_T_event_handle_free of a registration that the library does not know, after `take_over_callbacks`.
void run_free_callback(const Call& call);

} // namespace mpitcheck::watch
