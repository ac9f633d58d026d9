// Logs how the process begins and ends.
#pragma once

namespace mpitcheck::watch::deaths {

/// Puts the watcher's signal handlers in front again, if the program or the library has set others. Those still run.
void keep_handlers();

/// For a death by the function that this thread is calling.
void record(const char* how);

} // namespace mpitcheck::watch::deaths
