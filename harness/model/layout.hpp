// Where things are: the parts of this copy of mpitcheck, built or installed, and the files of an output directory.
#pragma once

#include "harness/model/files.hpp"

namespace mpitcheck {

struct Installation {
    fs::path targets; ///< holds one directory per target
    fs::path data;    ///< holds suites/ and fixtures/reproducers/

    fs::path suites() const { return data / "suites"; }
};

fs::path own_executable();
/// Both go by the place of the running executable, so a staged or moved installation works.
Installation installation_of_driver();
Installation installation_of_worker();
/// The directory of the worker's target. Some launchers copy a program to each host and run the copy. The driver then
/// says where the original is, in `told`; else it is looked for where it was built and where it is installed.
const fs::path& home_of_worker(const fs::path& told = {});

/// The shared object `name` in `directory`, or in the folder where Libtool keeps it until it is installed.
fs::path module_path(const fs::path& directory, const std::string& name);

namespace stored {

constexpr const char* default_directory = "mpitcheck-results";
constexpr const char* plan = "run.json";
constexpr const char* results = "results.json";
constexpr const char* against = "against.json"; ///< the results of the good run, under --against
constexpr const char* junit = "junit.xml";
constexpr const char* launches = "launches";
constexpr const char* complete = ".complete";            ///< in `launches`, once all of them have run
constexpr const char* source_lines = "source-lines.tsv"; ///< beside the launches of a target
constexpr const char* launch = "launch.json";
constexpr const char* launch_end = "end.json";
constexpr const char* output = "output.log";
constexpr const char* leftovers = "leftovers"; ///< null-terminated paths to remove after the launch

/// Relative to the output directory.
fs::path launch_directory(const std::string& target, int number);

} // namespace stored

/// An output directory, emptied of an earlier run and locked against a second one for as long as this lives.
class OutputDirectory {
public:
    /// Throws UsageError if it holds anything but a run, is in use or cannot be made. An empty `wanted` means
    /// mpitcheck-results, or a numbered sibling while that is in use.
    explicit OutputDirectory(const fs::path& wanted);

    const fs::path& path() const { return path_; }

private:
    bool claim(const fs::path& path);

    fs::path path_;
    Descriptor lock_;
};

} // namespace mpitcheck
