// Writes this process's log.
#pragma once

#include "harness/model/watch_log.hpp"

#include <span>

namespace mpitcheck::watch::journal {

using Entry = Fields<std::string_view>;

void write(Topic topic, const Entry& entry, std::span<void* const> frames = {});
/// A death, by one thread only. The first frame is where the signal came.
void write_from_signal_handler(const Entry& entry, std::span<void* const> frames);

/// Without frames, and unless the log has that entry already.
void write_once(Topic topic, const Entry& entry);

/// A mistake in the running call, once for each rule and place. `earlier` is the return address of the call that
/// `entry.earlier` speaks of.
void mistake(const Entry& entry, const void* caller, const void* earlier = nullptr);
/// The same for a call that was made long ago.
void past_mistake(const Entry& entry, const void* caller);

/// This thread's stack, from the first frame outside the watcher. Async-signal-safe once it has been called.
std::span<void*> take_frames(std::span<void*> room);

/// False for a call by the harness, or by the library itself.
bool is_code_of_tool(const void* caller);

} // namespace mpitcheck::watch::journal
