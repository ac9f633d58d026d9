// A program of the explorer as data: a list of steps, which needs no MPI library to be made, stored or shortened.
//
// Every list is a legal program. A step names handles by slot and variables by a number to pick with, and the plugin
// passes over a step that would not be legal when its turn comes, such as a read from an empty slot.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace mpitcheck::explore {

enum class Verb {
    open,
    close,
    close_unopened,
    init,
    finalize,
    comm_create,
    comm_free,
    traffic,
    workload,
    count,
    describe,
    look_up,
    miss,
    members,
    enumerate,
    clock,
    cvar_bind,
    cvar_read,
    cvar_write,
    cvar_free,
    session_create,
    session_free,
    pvar_bind,
    pvar_start,
    pvar_stop,
    pvar_read,
    pvar_write,
    pvar_reset,
    pvar_readreset,
    pvar_all,
    pvar_foreign,
    pvar_compare,
    pvar_free,
    event_bind,
    event_listen,
    event_losses,
    event_hints,
    event_free,
};

enum class VerbGroup { lifecycle, mpi, query, cvar, pvar, event };
/// What a step's slot holds.
enum class Pool { none, comm, cvar, session, pvar, event };
enum class Effect { uses, creates, frees };

struct VerbInfo {
    Verb verb;
    const char* name;
    VerbGroup group;
    Pool pool;
    Effect effect;
    int weight; ///< how often it is generated; 0 if by other means
};
const std::vector<VerbInfo>& verbs();
const VerbInfo& info_of(Verb verb);

/// How many forms a `traffic` step has, and one of them.
constexpr int traffic_forms = 11, unexpected_message = 2;

/// How many handles a crowd has: just past the sizes that tables and counters tend to have.
inline constexpr std::array crowd_sizes{3, 5, 9, 17, 33, 65, 130, 260, 520, 1030};
/// No catalogue of workloads is longer.
constexpr int most_workloads = 200;

struct Step {
    Verb verb = Verb::count;
    int slot = 0;
    int session = 0; ///< a slot
    int comm = 0;    ///< a slot; if it is empty, a predefined communicator stands in
    int pick = 0;    ///< chooses a variable, a workload or a value
    int form = 0;    ///< chooses among the ways to take the step
    int times = 1;   ///< it is repeated, with `stride` added to the slot each time
    int stride = 0;

    bool touches(int some_slot) const;
    bool operator==(const Step&) const = default;
};
using Steps = std::vector<Step>;

/// "open,form=3 session_create,slot=1".
std::string text_of(const Steps& steps);
/// Throws std::invalid_argument, which names the word.
Steps parse_steps(std::string_view text);

/// The same for the same arguments, on any machine. With a `length` of 0, the seed chooses it.
Steps generate(std::uint64_t seed, int length, int ranks);

/// The tour of all workloads, or of all crowds of one kind of handle. Throws std::invalid_argument for another name.
Steps tour(std::string_view name);

/// The parameters of the explorer's case that say what its program is. The first one that is not empty counts.
struct Recipe {
    std::string steps, tour;
    std::int64_t seed = 1;
    int length = 0;
};
Steps program_of(const Recipe& recipe, int ranks);

} // namespace mpitcheck::explore
