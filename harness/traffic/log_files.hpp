// The files of a recorded log in a profile's directory: mpiuse_report-rankR-stepS.dat for each rank that takes part in
// a step. Logs that another program wrote are never touched. Failures are std::runtime_errors that name the file.
#pragma once

#include "harness/traffic/log_remarks.hpp"
#include "harness/traffic/step_merger.hpp"

namespace mpitcheck::mpiuse {

void write_step(const std::string& directory, const RecordedStep& step, const RunFacts& facts);

/// Merges the spools in the directory into the files of all steps, and removes the spools. Leaves no part of a log.
void write_log(const std::string& directory, const RunFacts& facts);

bool has_recorded_log(const std::string& directory);

/// Also removes spools.
void remove_recorded_log(const std::string& directory);

/// Throws if the directory has mpiuse files that were not recorded, since a replay would mix the two.
void require_no_other_log(const std::string& directory);

} // namespace mpitcheck::mpiuse
