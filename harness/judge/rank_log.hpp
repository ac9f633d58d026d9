// The records of one rank, cut into the stages that the rank went through.
#pragma once

#include "harness/model/record.hpp"

namespace mpitcheck {

constexpr std::size_t max_record_mebibytes = 64;

/// Opening the lifecycle, one try at a case, or closing the lifecycle.
struct Stage {
    enum { setup, trial, forked_teardown, teardown } kind = setup;
    int entry = -1;
    bool shared = false;
    std::vector<Finding> findings;
    std::vector<Value> values;
    std::vector<std::string> notes;
    std::optional<Record> end, death;
};

struct RankLog {
    bool started = false, closed = false;
    int rank = 0;
    std::string host;
    std::vector<int> sizes; ///< of the job, as the launcher and as MPI gave it
    std::vector<Stage> stages{1};
    std::string damage; ///< why the records cannot be trusted
};

/// A last line without its newline was torn by the death of the rank, and is left out.
RankLog parse_rank_log(std::string_view records, int slot);

/// Adds `finding` to `findings`, or only its ranks and hosts if its like is there. `positions` indexes `findings`.
using FindingIndex = std::map<std::string, std::size_t>;
void merge_finding(std::vector<Finding>& findings, FindingIndex& positions, const Finding& finding);

} // namespace mpitcheck
