// Tells the faults of a library from those of the tool that meets them, and has the watcher get past them.
#pragma once

#include "harness/cli/tool/watch_logs.hpp"
#include "harness/model/exploring.hpp"

namespace mpitcheck {

class LibraryFaults {
public:
    LibraryFaults(Baseline baseline, ToolFiles tool) : baseline_(std::move(baseline)), tool_(std::move(tool)) {}

    /// True if there is a new way around a fault, so that the run is to be made again.
    bool learn_from(const std::vector<ProcessLog>& logs);

    const Baseline& baseline() const { return baseline_; }
    /// For the watcher.
    Settings ways_around() const;
    /// A crash that no baseline knows may yet come from memory that the tool has damaged, so it is not judged.
    void add_to(ToolVerdict& verdict) const;

private:
    const KnownFinding* known(const watch::Record& record, const std::string& rule) const;
    const KnownFinding* known_for_order(const watch::Record& death) const;
    bool avoid(const Hazard& hazard);
    void note(ToolFinding fault, const KnownFinding* entry);
    bool learn_from_answer(const watch::Record& answer, const ProcessLog& log);
    bool learn_from_death(const watch::Record& death, const ProcessLog& log);

    Baseline baseline_;
    ToolFiles tool_;
    std::vector<ToolFinding> faults_;
    std::vector<Hazard> avoided_;
    bool holds_open_ = false;
};

} // namespace mpitcheck
