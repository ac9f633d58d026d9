// This rank's files in the directory of its launch.
#pragma once

#include "harness/model/files.hpp"
#include "harness/model/record.hpp"

namespace mpitcheck::sdk::journal {

/// Takes the first free rank number from `preferred` on, and writes the start record. If it cannot, it says so on
/// standard error and ends the process.
void open(const fs::path& directory, int preferred, int launched_size);
bool is_open();
const fs::path& directory();
int slot();

/// Ends the process with the cause in its state file if the record cannot be written, as on a full disk.
void write(const Record& record);
/// The same for a finished line. Async-signal-safe.
void write_line(std::string_view line);

/// Shared with forked children. Before `open`, a stand-in that nobody reads.
RankState& rank_state();

/// Says why on standard error and in the state file, and ends the process; the launch is an error.
[[noreturn]] void give_up(const char* reason);

/// Ends the process without exit handlers and without a death record.
[[noreturn]] void leave_process(int status);

} // namespace mpitcheck::sdk::journal
