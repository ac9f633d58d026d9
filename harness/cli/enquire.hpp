// Runs cases of the plugin `inventory`, for the subcommands that ask about a library rather than judge it.
#pragma once

#include "harness/cli/run.hpp"

namespace mpitcheck {

/// Declares --mpi, --out and the launch options.
void declare_enquiry_options(Options& options, RunRequest& request);

/// For a TemporaryDirectory in the working directory if that can be written, since ranks on other hosts must see it.
std::vector<std::string> scratch_patterns();

/// Quiet, and without baselines. The records are removed afterwards unless the request names an output directory.
Results enquire(RunRequest request, const std::vector<std::string>& cases);

/// The result of that case; or the one that says why its plugin is absent, or why the worker did not start.
const CaseResult& result_of(const Run& run, std::string_view id);

/// Why a case did not pass, in one line.
std::string trouble_of(const CaseResult& result);

} // namespace mpitcheck
