// What a rank leaves behind: one message on each line of rank-N.jsonl, and where it is in rank-N.state.
#pragma once

#include "harness/model/keys.hpp"
#include "harness/model/value.hpp"

#include <map>
#include <set>
#include <variant>

namespace mpitcheck {

/// How a case ended on one rank (the first four) or how that rank died (the rest).
enum class Outcome { completed, aborted, skipped, error, signal, exit, timeout, left };
constexpr auto names_of(Outcome)
{
    return std::array{"completed", "aborted", "skipped", "error", "signal", "exit", "timeout", "left"};
}

/// How far a process has come with MPI_T_init_thread.
enum class ToolUse { none, tried, opened };
constexpr auto names_of(ToolUse)
{
    return std::array{"none", "tried", "opened"};
}

namespace message {

struct Start {
    int rank = 0, size = 0; ///< by the launcher's environment
    std::string host;
    std::vector<std::string> preload; ///< LD_PRELOAD, whoever set it
};

struct World {
    int rank = 0, size = 0; ///< by MPI_COMM_WORLD
};

struct Begin {
    int entry = 0;               ///< the position in the launch
    bool shared = false;         ///< the process is forked, or has run another case
    std::set<CallSite> left_out; ///< of this try, as in its Entry
};

struct Found {
    Finding finding;
};

struct Measured {
    Value value;
};

struct Note {
    std::string text;
};

struct End {
    Outcome outcome = Outcome::completed;
    std::string reason;
    std::int64_t checks = 0;
    std::map<std::string, std::int64_t> exercised; ///< checks by rule
    std::vector<CallTally> calls;
    std::map<std::string, std::set<std::string>> subjects; ///< the watched ones that were checked, by rule
    double seconds = 0;
    ToolUse tool = ToolUse::none;
    std::map<std::string, std::int64_t> checks_on_subjects; ///< on those, by rule
    std::set<std::string> freedoms;                         ///< as in CaseResult
    std::map<std::string, std::int64_t> subject_counts;     ///< likewise
};

struct Death {
    Outcome outcome = Outcome::signal;
    bool resumable = false;      ///< the sweep can go on after its subject
    bool never_returned = false; ///< under that rule, the call has not come back for any earlier subject
    std::string last_call;       ///< "in CALL" or "after CALL"
    Finding finding;
    std::int64_t checks = 0;
    double time_of_day = 0;
    ToolUse tool = ToolUse::none;
};

/// Follows a death, which must be on record even if taking this fails.
struct Trace {
    Finding finding; ///< its trail and backtrace, and the MPI function on the stack as its call
};

struct Teardown {
    bool forked = false;
};

struct Closed {};

} // namespace message

using Record =
    std::variant<message::Start, message::World, message::Begin, message::Found, message::Measured, message::Note,
                 message::End, message::Death, message::Trace, message::Teardown, message::Closed>;
/// The `type` of each in JSON, in the same order.
constexpr std::array record_types{"start", "world", "begin", "finding",  "value", "note",
                                  "end",   "death", "trace", "teardown", "closed"};
static_assert(record_types.size() == std::variant_size_v<Record>);

/// The layout of rank-N.state. A rank keeps it mapped, so it is current even after SIGKILL. Fields end at a null.
struct RankState {
    std::array<char, 96> rule;
    std::array<char, 256> subject;
    std::array<char, 62> call;
    char inside; ///< 1 while that call has not returned
    /// How far a forked case got in recording its end: nothing; a death; a death at a subject, to resume after; the
    /// whole end; or a death at a subject in a call that has never returned.
    enum : char { silent, final, resumable, came_through, never_returned } recorded;
    std::array<char, 608> trouble; ///< why the rank gave up
    char timed_out;                ///< 1 if the recorded death is a timeout
};

template <std::size_t size>
std::string text_of(const std::array<char, size>& field)
{
    const std::string_view all(field.data(), size);
    return std::string(all.substr(0, all.find('\0')));
}

/// Stands in for the death record of a process that had no time to write one.
message::Death silent_death(const RankState& state, Outcome outcome, const std::string& actual);

/// A rank that cannot write to the output directory has only its standard error to say so: this, then the cause, on
/// one line. The supervisor turns that into the trouble of the launch.
constexpr std::string_view cannot_record_mark = "mpitcheck-worker cannot keep records: ";

} // namespace mpitcheck
