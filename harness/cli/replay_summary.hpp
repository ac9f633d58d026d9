// Totals, matrices and latencies of a replay, from the rows of its request table, as text or JSON.
#pragma once

#include "harness/traffic/log.hpp"
#include "harness/traffic/matrix.hpp"
#include "harness/traffic/request_table.hpp"

namespace mpitcheck {

class ReplaySummary {
public:
    /// The matrices have `ranks` rows. Every step of the log is listed, even if nothing of it arrives.
    ReplaySummary(const mpiuse::Log& log, int ranks);

    /// Only receives that were verified count as messages.
    void add(const mpiuse::RequestRow& row);
    /// Counts the log's own messages, where nothing is replayed.
    void add_logged(const mpiuse::Log& log);

    std::string text();
    /// `members` are JSON text, and end in a comma.
    std::string json(const std::string& members) const;

private:
    struct StepTotals {
        std::map<std::pair<int, int>, Flow> flows; ///< by source and destination
        Flow all;
        std::int64_t nanoseconds = 0;
    };

    std::string matrix(const StepTotals& step, std::uint64_t Flow::*member) const;

    int ranks_;
    mpiuse::RunFacts facts_;
    std::map<int, StepTotals> steps_;
    std::vector<std::int64_t> send_latencies_, receive_latencies_;
    mpiuse::Timing tests_;
};

} // namespace mpitcheck
