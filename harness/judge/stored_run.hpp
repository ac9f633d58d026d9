// Judges output directories from their files alone.
#pragma once

#include "harness/judge/attempt_store.hpp"

#include <functional>

namespace mpitcheck {

/// What to hold a stored run against, in place of what it ran with.
struct Criteria {
    std::optional<std::vector<Expectation>> expectations;
    /// The patterns of the cases that must not skip, each with its exceptions.
    std::vector<std::pair<std::vector<std::string>, std::vector<std::string>>> required;
    std::function<Baseline(const Library&)> baseline;
    std::string baseline_file;                     ///< that `baseline` reads; empty if it gives none
    std::function<Baseline(const Library&)> added; ///< on top of that, or of the run's own
    std::vector<std::string> added_files;
    bool strict = false;
};

/// Throws UsageError.
RunPlan stored_plan(const fs::path& directory);

/// Adds the judged run of one target, whose records are in `directory`. `good` has what --against holds it against,
/// under the target's name.
void judge_target(const RunPlan& plan, const AttemptStore& store, const fs::path& directory, const Results& good,
                  Results& results);

/// For a run with --fail-fast: if it has a new failure, the cases that it did not come to are no errors.
void leave_out_what_was_spared(Results& results);

/// For a run that has just ended: looks up the source lines of its backtraces, stores them, and adds them.
void note_source_lines(Results& results);

/// Each path is an output directory or a results.json. Shards of one run become one; other runs stand side by side.
/// The catalogue learns the rules that their plugins defined. Throws UsageError for a path that holds no run.
Results judge_stored(const std::vector<fs::path>& paths, Catalogue& catalogue, const Criteria& criteria = {});

} // namespace mpitcheck
