// Decides how one stage of a launch ended, from how it ended on each rank. Pure.
#pragma once

#include "harness/model/plan.hpp"
#include "harness/model/record.hpp"

namespace mpitcheck {

/// What a detail begins with, if it quotes the output of the launch.
inline constexpr const char* printed_by_launch = "the launch printed: ";

/// A rank that did not come through a stage.
struct Straggler {
    int rank = 0;
    std::string host;
    std::optional<message::Death> death;
    RankState state{};
    bool finished = false; ///< it had ended the case, and was waiting for the others
};

struct StageEnds {
    int ranks = 0;    ///< in the launch
    int finished = 0; ///< how many wrote an end record
    int skipped = 0;
    Outcome worst = Outcome::completed; ///< among those: error, aborted, skipped, completed
    std::string reason;
    std::vector<Straggler> stragglers;

    void add_end(const message::End& end, int rank);
};

struct Ending {
    Outcome outcome = Outcome::completed;
    std::string reason;
    std::optional<Finding> finding; ///< the death that ended the stage; its level is not filled in
    bool resumable = false, never_returned = false;
    bool presumed = false;          ///< no rank had time to record that death
    std::vector<Finding> aftermath; ///< the other recorded deaths, unconfirmed: they may only follow from the end
};

/// Without `end`, nothing watched the launch to its end. `trouble` is what broke it meanwhile, if anything did.
Ending decide_ending(const StageEnds& ends, const std::optional<LaunchEnd>& end, const std::string& trouble,
                     const std::string& last_output);

/// The finding that a death record stands for, but for its level.
Finding finding_of_death(const message::Death& death);

} // namespace mpitcheck
