// Makes backtraces readable. Their files and lines are looked up once, as a run ends and while its libraries are still
// the same, and are stored with its records.
#pragma once

#include "harness/model/files.hpp"
#include "harness/model/result.hpp"

namespace mpitcheck {

/// The file of an address such as "/lib/libmpi.so+0x4711".
std::string object_of(const std::string& address);

/// A dying rank cannot afford this, so its frames arrive as "_Zmangled+0x1f (library)".
std::string demangled(const std::string& frame);

/// All of the following at once, for a backtrace that belongs to no run.
void look_up_frames(Finding& finding);

/// Runs addr2line on the backtraces of `run`, and stores in `directory` what that finds. Without addr2line or debug
/// information, that is nothing. Throws HarnessError.
void store_source_lines(const Run& run, const fs::path& directory);

/// Adds to the frames what is stored in `directory`.
void add_source_lines(Run& run, const fs::path& directory);

/// Puts one line in place of each row of frames of the worker and the shipped plugins. The innermost frame stays.
void fold_harness_frames(Run& run, const Description& target);

} // namespace mpitcheck
