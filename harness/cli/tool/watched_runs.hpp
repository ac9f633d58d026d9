// Runs cases and programs on one target under a tool and the watcher, and gathers the tool's mistakes with MPI_T.
#pragma once

#include "harness/cli/run.hpp"
#include "harness/cli/tool/library_faults.hpp"

#include <algorithm>

namespace mpitcheck {

struct ToolRequest {
    RunRequest run;      ///< `out` is always set
    std::string library; ///< empty if there is only a program
    Names program;       ///< empty if there is only a library
    std::optional<int> np;
};

/// What the tool is run on.
struct Ground {
    bool is_provider = false;
    Names variants;
};

/// The libraries to preload for the provider and its variants; none if the target has no provider.
Names provider_of(const Target& target);

/// What one run has shown, by the identity of each.
using Sightings = std::map<std::string, ToolFinding>;

struct ProgramRun {
    Sightings mistakes;
    Sightings ending; ///< at most one: how it has ended, unless that was well
    bool hung = false;
    bool crashed = false; ///< by a signal of its own
    bool gave_up = false; ///< it has ended by its own choice
    double seconds = 0;
};

class WatchedRuns {
public:
    WatchedRuns(ToolRequest request, Target target);

    const ToolRequest& request() const { return request_; }
    const Target& target() const { return target_; }
    const Library& library() const { return plan_.description.mpi; }

    /// These hold for all further runs.
    void start_by_plain_init();
    void set_parameter(const std::string& name, const std::string& value);

    /// Each run of cases is kept in TARGET/`name`.
    Run cases_without_tool(const std::string& name, const Names& cases) const;
    Run cases_without_watcher(const std::string& name, const Names& cases) const;
    /// On the library itself, a run is made again after each of its faults that the watcher can get past.
    Run cases(const std::string& name, const Names& cases, const Ground& ground, Sightings& mistakes);
    /// The user's program, or else the sample.
    ProgramRun program(const Ground& ground, double seconds);

    const Baseline& baseline() const { return faults_.baseline(); }
    const ToolFiles& files() const { return files_; }
    /// To pass on calls of the sorted functions that it wraps is no use of its own.
    bool uses_mpit(const Names& wrapped) const { return !linked_.empty() || !std::ranges::includes(wrapped, reached_); }
    bool has_reached_mpit() const { return !reached_.empty(); }
    /// Its calls of MPI_T, and the library's faults.
    void add_to(ToolVerdict& verdict) const;

private:
    RunRequest request_on(const Ground& ground) const;
    Run run_cases(const std::string& name, RunRequest run, const Names& cases) const;
    LaunchEnd launch_program(const Ground& ground, double seconds, const fs::path& directory) const;
    /// True if the run is to be made again.
    bool take_in(const std::vector<ProcessLog>& logs, const Ground& ground, Sightings& mistakes);
    const ToolFinding& finding_of(const watch::Record& record, const ProcessLog& log);
    void note_ending(const std::vector<ProcessLog>& logs, const LaunchEnd& end, const fs::path& directory,
                     ProgramRun& run);

    ToolRequest request_;
    Target target_;
    TargetPlan plan_;
    ToolFiles files_;
    LibraryFaults faults_;
    std::optional<OutputDirectory> programs_;
    int launches_ = 0;
    std::set<std::string> linked_, reached_;
    Sightings worded_; ///< since looking up source lines takes time
};

} // namespace mpitcheck
