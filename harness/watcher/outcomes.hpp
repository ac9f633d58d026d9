// Brings what the watcher knows up to date after a call of MPI_T, and gives the tool tokens for what the call has made.
#pragma once

#include "harness/watcher/arguments.hpp"

namespace mpitcheck::watch {

/// In all three, the words of the call are again those that the tool has passed.
void note_success(const Call& call, const Examined& examined);
void note_refusal(const Call& call, int code);
/// For a call that has not reached the library. Its outputs become empty ones, and a new handle a stand-in, so that the
/// tool can go on and one cause is reported once.
void fill_in_for_library(const Call& call, const Examined& examined);

/// Reports what the tool has left open or allocated, as its process ends.
void report_what_is_left();

} // namespace mpitcheck::watch
