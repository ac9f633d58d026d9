// A finding as text for a bug tracker, with the stand-alone program that shows it where one is shipped.
#pragma once

#include "harness/model/files.hpp"
#include "harness/report/causes.hpp"

namespace mpitcheck {

/// One row of fixtures/reproducers/index.tsv: a program, and the findings that it stands for.
struct Reproducer {
    std::string file, source;
    std::string rule, call, actual; ///< patterns
    std::string case_pattern;
    std::string ranks;
    std::vector<std::string> words; ///< settings, then ./PROGRAM and its arguments
};

/// None if the directory has no index. Throws UsageError for a malformed index or a missing program.
std::vector<Reproducer> load_reproducers(const fs::path& directory);

const Reproducer* reproducer_of(const Cause& cause, const std::vector<Reproducer>& reproducers);

/// What came of making a program for a cause.
struct Generated {
    fs::path file; ///< empty if none could be made
    std::string source;
    std::string outcome;
    bool shows = false;
};

/// Printable text that reads as it stands and as Markdown: whatever a library wrote is in an indented block.
std::string explanation(const Cause& cause, const Run& run, const Catalogue& catalogue,
                        const std::vector<Reproducer>& reproducers, const std::optional<Generated>& generated = {});

/// Sections to end with. The first offers that command of `explain` again, with --reproducers. The second offers the
/// commands that draft a baseline of the new findings as `file`, and judge the same cases with it.
std::string how_to_make_programs(const std::vector<std::string>& explain_words);
std::string how_to_accept(const Run& run, const std::string& file);

} // namespace mpitcheck
