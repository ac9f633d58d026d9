// The run that --against names.
#pragma once

#include "harness/cli/run.hpp"

namespace mpitcheck {

/// Its results, with a run under the name of each target; none without that flag. `request` gets an output directory
/// that spares it. Throws UsageError.
Results read_good_run(RunRequest& request, const std::vector<Target>& targets, Catalogue& catalogue);

} // namespace mpitcheck
