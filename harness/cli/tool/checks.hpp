// The two checks of `mpitcheck tool` on one target. Each adds to the verdict.
#pragma once

#include "harness/cli/tool/watched_runs.hpp"

namespace mpitcheck {

/// Adds findings to a verdict, each only where it was first seen.
class Collector {
public:
    Collector(ToolVerdict& verdict, const Catalogue& catalogue) : verdict_(verdict), catalogue_(catalogue) {}

    ToolVerdict& verdict() const { return verdict_; }
    /// Those that have not been added.
    Sightings unseen(Sightings sightings) const;
    /// A finding only warns if its rule says so, or with `excuse`, which is appended to its text.
    void add(const Sightings& sightings, const Ground& ground = {}, const std::string& trigger = "",
             const std::string& excuse = "");

private:
    ToolVerdict& verdict_;
    const Catalogue& catalogue_;
    std::set<std::string> seen_;
};

// pmpi_check.cpp

/// Asks which names the tool replaces. Returns why it does not suit the target; empty if it does.
std::string survey_tool(WatchedRuns& runs, Collector& found);
/// Whether calls still work under the tool. Returns cases that reach its wrappers, and in which they do.
Names check_wrappers(WatchedRuns& runs, Collector& found);

// mpit_check.cpp

/// The seconds that a program gets on the library itself.
double time_for_program(const ToolRequest& request);
/// A crash is the tool's. Any other end of a user's program may have nothing to do with MPI_T, and is not judged.
void judge_ending_on_library(const ProgramRun& run, const ToolRequest& request, Collector& found);
/// Judges `on_library`, and runs the program and the `cases` on the reference provider, and the program on its
/// variants.
void check_use_of_mpit(WatchedRuns& runs, const ProgramRun& on_library, const Names& cases, Collector& found);

} // namespace mpitcheck
