// Shared by the parts of Ledger.
#pragma once

#include "harness/judge/ledger.hpp"

namespace mpitcheck {

/// The attempts of a job, merged and held against confirmations, owners and controls.
struct Ledger::Weighed {
    CaseResult result;
    Outcome outcome = Outcome::completed;
    std::vector<std::string> owners; ///< of the findings that were left to other cases
    bool needs_confirmation = false;
    bool teardown_failed = false;
};

/// What two sightings of one fault have in common. A crash may come with another signal each time.
std::string signature_of(const Finding& finding);
/// For the signature of a crash whichever rule was being checked.
Finding under_any_rule(Finding finding);

} // namespace mpitcheck
