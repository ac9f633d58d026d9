// The directory that `explain --bugs` fills: README.md, and NN-title.md with its program for each bug.
#pragma once

#include "harness/report/explain.hpp"

namespace mpitcheck {

class BugFiles {
public:
    /// Removes what an earlier call wrote to the directory. Throws UsageError if it has another README.md.
    BugFiles(const fs::path& directory, std::size_t bug_count);

    /// The name of the next bug's files, without an extension.
    std::string next_name(const Bug& bug) const;
    void add(const Bug& bug, const Run& run, const Catalogue& catalogue, const Program& program);
    /// Ends the part of the index for that library. `others` are its bugs that have no file.
    void end_library(const Run& run, const std::vector<Bug>& reported, const std::vector<Bug>& others);
    /// `remarks` say what else kept the run from being green.
    void write_index(const std::string& remarks) const;

private:
    fs::path directory_;
    std::size_t digits_;
    int written_ = 0;
    std::vector<std::vector<std::string>> rows_; ///< of the current library
    std::string index_;
};

} // namespace mpitcheck
