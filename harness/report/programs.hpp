// The stand-alone program that goes with a bug, and the hand-written ones in fixtures/reproducers.
#pragma once

#include "harness/model/files.hpp"
#include "harness/report/bugs.hpp"

namespace mpitcheck {

/// One row of fixtures/reproducers/index.tsv: a program, and the findings that it stands for.
struct Reproducer {
    std::string file, source;
    std::string rule, call, actual; ///< patterns
    std::string case_pattern;
    int ranks = 1;
    Settings env;
    std::string argument; ///< that chooses among its checks
};

/// None if the directory has no index. Throws UsageError for a malformed index or a missing program.
std::vector<Reproducer> load_reproducers(const fs::path& directory);

/// The first that stands for one of the bug's causes, or null.
const Reproducer* reproducer_of(const Bug& bug, const std::vector<Reproducer>& reproducers);

/// What came of looking for a program.
struct Program {
    std::string file; ///< its name; empty if there is none
    std::string source;
    std::vector<std::string> commands; ///< that build and run it
    std::string outcome;
    bool shows = false; ///< it was tried, and met the fault
};

/// A C program with a comment on top that says what it shows, and how to run it.
Program c_program(const std::string& name, const std::string& source, const std::string& about, int ranks,
                  const std::vector<std::string>& rank_command);

/// The source of the reproducer, such that it makes the row's check if it is run without an argument.
std::string source_with_argument(const Reproducer& reproducer);
/// The reproducer under that name, not tried. `rank_command` starts it; by default, with only its own settings.
Program shipped_program(const Reproducer& reproducer, const std::string& name, const std::string& about,
                        std::vector<std::string> rank_command = {});

} // namespace mpitcheck
