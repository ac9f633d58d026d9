// Asks workers about their library and their cases. No launcher is involved, and MPI is not initialized.
#pragma once

#include "harness/model/manifest.hpp"
#include "harness/model/plan.hpp"

namespace mpitcheck {

struct Enquiry {
    std::vector<std::string> plugins; ///< the user's, beside the target's own
    Settings env;
    std::vector<std::string> preload;
    bool identify = true; ///< without it, no MPI function is called and the library has only its name
};

/// One plan for each target, holding its description, or its trouble if the worker did not answer.
std::vector<TargetPlan> describe_targets(const std::vector<Target>& targets, const Enquiry& enquiry);

} // namespace mpitcheck
