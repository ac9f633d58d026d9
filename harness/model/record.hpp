// What a rank leaves behind: JSON lines in rank-N.jsonl, and its whereabouts in rank-N.state.
#pragma once

#include "harness/model/finding.hpp"
#include "harness/model/value.hpp"

#include <map>
#include <optional>
#include <set>

namespace mpitcheck {

enum class RecordType { start, world, begin, finding, value, note, end, death, trace, teardown, closed };
constexpr auto names_of(RecordType)
{
    return std::array{"start", "world", "begin", "finding",  "value", "note",
                      "end",   "death", "trace", "teardown", "closed"};
}

/// How a case ended on one rank (the first four) or how that rank died (the rest).
enum class Outcome { completed, aborted, skipped, error, signal, exit, timeout, left };
constexpr auto names_of(Outcome)
{
    return std::array{"completed", "aborted", "skipped", "error", "signal", "exit", "timeout", "left"};
}

struct Record {
    RecordType type = RecordType::note;
    int rank = 0, size = 0; ///< start: by the launcher's environment; world: by MPI_COMM_WORLD
    int entry = 0;          ///< begin: the position in the launch
    bool shared = false;    ///< begin: the process is forked, or has run another case; teardown: it is forked
    bool resumable = false; ///< death: the sweep can go on after its subject
    Outcome outcome = Outcome::completed;
    std::string text; ///< start: the host; note: the note; end: the reason; death: "in CALL" or "after CALL"
    std::optional<Finding> finding;
    std::optional<Value> value;
    std::int64_t checks = 0;
    std::map<std::string, std::int64_t> exercised; ///< checks by rule
    std::vector<CallTally> calls;
    std::map<std::string, std::set<std::string>> subjects; ///< the watched ones that were checked, by rule
    double seconds = 0;                                    ///< end: the duration; death: the time of day
};

/// The layout of rank-N.state. A rank keeps it mapped, so it is current even after SIGKILL. Fields end at a null.
struct Whereabouts {
    std::array<char, 96> rule;
    std::array<char, 256> subject;
    std::array<char, 62> call;
    char inside; ///< 1 while that call has not returned
    /// What a forked case has written of its end: nothing, a death, a death at a subject to resume after, or all.
    enum : char { silent, final, resumable, came_through } recorded;
    std::array<char, 608> trouble; ///< why records could not be written
};

template <std::size_t size>
std::string text_of(const std::array<char, size>& field)
{
    const std::string_view all(field.data(), size);
    return std::string(all.substr(0, all.find('\0')));
}

} // namespace mpitcheck
