// The records of one rank, cut into the stages that the rank went through.
#pragma once

#include "harness/model/keys.hpp"
#include "harness/model/record.hpp"

#include <optional>

namespace mpitcheck {

constexpr std::size_t max_record_mebibytes = 64;

/// Opening the lifecycle, one try at a case, or closing the lifecycle.
struct Stage {
    enum { setup, trial, forked_teardown, teardown } kind = setup;
    int entry = -1;
    bool shared = false;
    std::set<CallSite> left_out;
    std::vector<Finding> findings;
    std::vector<Value> values;
    std::vector<std::string> notes;
    std::optional<message::End> end;
    std::optional<message::Death> death;
};

struct RankLog {
    bool started = false, closed = false;
    int rank = 0;
    std::string host;
    std::vector<std::string> preload;
    std::vector<int> sizes; ///< of the job, as the launcher and as MPI gave it
    std::vector<Stage> stages{1};
    std::string damage; ///< why the records cannot be trusted
};

/// A last line without its newline was torn by the death of the rank, and is left out.
RankLog parse_rank_log(std::string_view records, int slot);

/// Adds the ranks and hosts of `more`, which is the same finding. It stands if either does.
void merge_into(Finding& finding, const Finding& more);

/// Findings in the order of their first sighting, each once.
class FindingList {
public:
    void add(const Finding& finding);
    bool empty() const { return findings_.empty(); }
    const std::vector<Finding>& all() const { return findings_; }

private:
    std::vector<Finding> findings_;
    std::map<FindingKey, std::size_t> positions_;
};

} // namespace mpitcheck
