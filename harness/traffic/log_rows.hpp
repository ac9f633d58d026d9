// The rows of one SWIFT mpiuse report, read in constant memory.
//
// Columns go by the latest header, and kinds by name rather than by enum number. Every row is checked in full, but only
// postings are handed on. Whatever the bytes, reading either ends or throws a LogError.
#pragma once

#include "harness/traffic/log_remarks.hpp"

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <stdexcept>
#include <string>
#include <string_view>

namespace mpitcheck::mpiuse {

/// A log cannot be replayed. The message has the file, the line where there is one, and the cause.
struct LogError : std::runtime_error {
    using std::runtime_error::runtime_error;
    LogError(const std::string& file, std::uint64_t line, const std::string& cause);
};

constexpr std::string_view released_header =
    "stic etic dtic step rank otherrank type itype subtype isubtype activation tag size sum";
constexpr int max_ranks = 1'000'000;

struct Row {
    std::uint32_t line = 0;
    std::uint64_t tick = 0; ///< since the rank began the step
    int step = 0, rank = 0, peer = 0;
    bool send = false;
    std::string_view subtype; ///< valid only while the row is handed on
    std::uint64_t tag = 0, size = 0;
};

/// Returns the number of rows, completions included. `name` is for messages. What the remarks of a recorded log say
/// goes into `facts`, and must agree with what is there.
std::uint64_t read_rows(std::istream& text, const std::string& name, const std::function<void(const Row&)>& take,
                        RunFacts& facts);

} // namespace mpitcheck::mpiuse
