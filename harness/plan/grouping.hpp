// Packs entries into launches. Pure.
#pragma once

#include "harness/model/plan.hpp"

#include <optional>

namespace mpitcheck {

constexpr double least_teardown_seconds = 5;

struct Grouping {
    bool isolate = false;          ///< a launch for each case, and no forks
    std::optional<double> timeout; ///< in place of each case's own
    int cores = 1;
};

/// The environment of a job's ranks: what its case asks for, unless the user sets the same variable.
Settings launch_env(const Job& job, const CaseInfo& info);

/// Entries keep their order within a launch, except that scouts come first. A confirming entry runs alone.
std::vector<Launch> group_entries(const std::vector<Entry>& entries, const std::vector<CaseInfo>& cases,
                                  const Grouping& grouping);

/// A guess at the running time of a launch, good enough to start the long ones first.
double weight_of(const Launch& launch);

} // namespace mpitcheck
