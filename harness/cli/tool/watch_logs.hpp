// Reads what the watcher has logged, and words it as findings about the tool.
#pragma once

#include "harness/cli/tool/verdict.hpp"
#include "harness/model/watch_log.hpp"

namespace mpitcheck {

struct ProcessLog {
    std::vector<watch::Record> records;
    fs::path output; ///< of its launch

    std::vector<const watch::Record*> about(watch::Topic topic) const;
    /// Null if it has ended well, or without a word.
    const watch::Record* death() const;
};

/// Of all launches below the directory.
std::vector<ProcessLog> read_watch_logs(const fs::path& directory);

/// The library and the program that are being checked.
struct ToolFiles {
    std::vector<fs::path> files;

    /// `address` is as in Finding.
    bool hold(const std::string& address) const;
    /// The place of the innermost frame of theirs, from a backtrace that has its source lines; empty if there is none.
    std::string location_in(const Finding& finding) const;
    /// False if the tool's own code was running, be it in a callback.
    bool died_in_library(const watch::Record& death) const;

    /// For a mistake or a death. It looks the source lines up.
    ToolFinding finding_of(const watch::Record& record, const ProcessLog& log) const;
};

/// What tells one mistake or death from another, before its source lines are known.
std::string identity_of(const watch::Record& record, const ToolFiles& tool);

} // namespace mpitcheck
