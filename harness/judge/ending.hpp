// Decides how one stage of a launch ended, from how it ended on each rank. Pure.
#pragma once

#include "harness/model/plan.hpp"
#include "harness/model/record.hpp"
#include "harness/model/rule.hpp"

namespace mpitcheck {

/// A rank that did not come through a stage.
struct Straggler {
    int rank = 0;
    std::string host;
    std::optional<Record> death;
    Whereabouts whereabouts{};
    bool finished = false; ///< it had ended the case, and was waiting for the others
};

struct StageEnds {
    int ranks = 0;    ///< in the launch
    int finished = 0; ///< how many wrote an end record
    int skipped = 0;
    Outcome worst = Outcome::completed; ///< among those: error, aborted, skipped, completed
    std::string reason;
    std::vector<Straggler> stragglers;

    void add_end(const Record& end, int rank);
};

struct Ending {
    Outcome outcome = Outcome::completed;
    std::string reason;
    std::optional<Finding> finding;
    bool resumable = false;
};

/// Only the first death counts: once one rank is gone, the others die of that.
Ending decide_ending(const StageEnds& ends, const std::optional<LaunchEnd>& end, const std::string& last_output,
                     const Catalogue& catalogue);

/// The finding that a death record stands for.
Finding finding_of_death(const Record& death, const Catalogue& catalogue);

} // namespace mpitcheck
