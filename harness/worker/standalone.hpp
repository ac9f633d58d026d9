// The worker without the driver: under a launch that someone else owns, it plans, runs, judges and reports itself.
#pragma once

#include "harness/plan/baseline_file.hpp"
#include "harness/plan/selection.hpp"
#include "harness/report/report.hpp"

#include <optional>

namespace mpitcheck {

struct StandaloneRequest {
    SelectionFlags selection;
    BaselineChoice baselines;
    TextStyle style;
    std::vector<std::string> plugins;
    std::string out;
    std::optional<double> timeout;
    bool strict = false;
};

/// Every rank calls this. Rank 0 prints, and returns the run's exit code; the others return 0.
int run_standalone(const StandaloneRequest& request);

/// Run by a rank that has just recorded its death, so that there still is a summary. Only the first to ask prints it.
/// If it died while `closing`, the summary is out already, and this adds to it.
int report_after_death(const fs::path& out, bool closing, const TextStyle& style);

} // namespace mpitcheck
