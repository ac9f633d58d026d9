// The table in which a replay records each request: tab-separated, under one header line. Times are in nanoseconds.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace mpitcheck::mpiuse {

/// Times since the process began the step.
struct Timing {
    std::int64_t injected = -1, completed = -1; ///< -1 if it never was
    std::int64_t tests = 0;
    std::int64_t test_total = 0, test_least = 0, test_greatest = 0;

    void add_test(std::int64_t duration);
};

struct RequestRow {
    int step = 0, rank = 0, peer = 0, process = 0;
    bool send = false;
    std::string subtype;
    std::uint64_t tag = 0;
    std::uint64_t bytes = 0; ///< of a completed receive, as its status has them
    std::uint64_t logged_tick = 0;
    Timing timing;
    bool ok = false; ///< it completed, and a receive held the right payload
};

/// These end in a newline.
std::string_view table_header();
std::string table_line(const RequestRow& row);

/// Nothing for the header, and for a line that a dying process left unfinished.
std::optional<RequestRow> parse_table_line(const std::string& line);

} // namespace mpitcheck::mpiuse
