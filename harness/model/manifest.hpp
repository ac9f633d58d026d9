// A target: one MPI library's worker, plugins and the manifest that configure wrote for them.
#pragma once

#include "harness/model/case.hpp"
#include "harness/model/files.hpp"

namespace mpitcheck {

struct Target {
    std::string name;
    fs::path directory;
    std::string wrapper;  ///< the C++ compiler wrapper that built it
    std::string launcher; ///< the path of its mpirun; empty if configure found none
    Settings env;         ///< what the library needs in order to run at all
    std::vector<std::string> plugins;
    Settings absent;           ///< the plugins left out, with the reason
    bool runtime_only = false; ///< built with another library's mpi.h, of the same ABI
    fs::path library;          ///< the real path of the one that it was linked with; empty if configure could not tell
    std::string soname;        ///< of that
    fs::path abi_library;      ///< another library of the same ABI to run on in its place, if any

    bool has_standard_abi() const { return soname.starts_with("libmpi_abi."); }
    /// What makes a worker run on `abi_library`. It goes behind all other preloaded libraries.
    std::vector<std::string> abi_preload() const;
    fs::path worker() const { return directory / "mpitcheck-worker"; }
    fs::path plugin_file(const std::string& plugin) const;
    std::vector<std::string> plugin_files() const;
};

/// The library under `prefix` that has the target's ABI, by its name; empty if there is none.
fs::path library_in(const fs::path& prefix, const Target& target);

/// The target on another library of its ABI, with the launcher and the environment that are installed with that one.
Target on_abi_library(Target target, const fs::path& library);

/// Throws UsageError if the manifest cannot be read.
Target load_target(const fs::path& directory);

/// The named targets under `directory`, or all of them. Throws UsageError for an unknown name or if there is none.
std::vector<Target> find_targets(const fs::path& directory, const std::vector<std::string>& names);

} // namespace mpitcheck
