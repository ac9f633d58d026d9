// Makes backtraces readable. Their files and lines are looked up once, as a run ends and while its libraries are still
// the same, and are stored with its records.
#pragma once

#include "harness/model/files.hpp"
#include "harness/model/result.hpp"

namespace mpitcheck {

/// Runs addr2line on the backtraces of `run`, and stores in `directory` what that finds. Without addr2line or debug
/// information, that is nothing. Throws HarnessError.
void store_source_lines(const Run& run, const fs::path& directory);

/// Adds to the frames what is stored in `directory`.
void add_source_lines(Run& run, const fs::path& directory);

/// Puts one line in place of each row of frames of the worker and the shipped plugins. The innermost frame stays.
void fold_harness_frames(Run& run, const Description& target);

} // namespace mpitcheck
