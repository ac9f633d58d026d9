// The settings of a run that are no part of a case's own, and that every way to run it again keeps.
#pragma once

#include "harness/model/case.hpp"

#include <optional>

namespace mpitcheck {

struct RunOptions {
    std::vector<std::string> plugins, preload, added_baselines, subjects;
    std::string launcher, hostfile, wrapper, baseline, abi_library, prefix, against;
    Settings inherited; ///< what the ranks had from the caller's environment, and a rerun must be given
    std::optional<double> timeout;
    std::optional<int> jobs, repeat;
    bool isolate = false, no_baseline = false, strict = false;

    bool operator==(const RunOptions&) const = default;
};

/// As flags of `mpitcheck run`, which is also how they are stored.
std::vector<std::string> flags_of(const RunOptions& options);
/// Passes over flags that it does not know.
RunOptions options_from(const std::vector<std::string>& flags);

/// `wanted`, unless a run that writes there could overwrite `origin`, the directory of the run that it repeats.
std::string rerun_directory(const std::string& wanted, const std::string& origin);

} // namespace mpitcheck
