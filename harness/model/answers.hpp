// The one statement of what a call of MPI_T may answer: from a function and the state in which it is called, to the
// rule of that call and the standing of each return code. Pure; codes go by their names. docs/conformance.md has the
// readings behind it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mpitcheck {

enum class MpiPhase { before, active, after };

/// How a process has opened and closed MPI_T and MPI so far.
struct Openings {
    MpiPhase phase = MpiPhase::before;
    int depth = 0; ///< openings of MPI_T less its closings
    int count = 0; ///< how often the depth has left 0
    bool had_session = false;
    /// What has happened since the depth last left 0.
    bool spans_mpi_init = false, spans_mpi_finalize = false, had_inner_closing = false;

    void open();
    void close();
    void enter(MpiPhase next);
    /// The rule that an open interface breaks if it stops working now.
    const char* rule_of_staying_open() const;
};

enum class Running { no, yes, unknown };

/// The variable of the handle that a call is given.
struct VariableState {
    bool readonly = false; ///< for a cvar, its scope is CONSTANT or READONLY
    bool continuous = false, atomic = true;
    Running running = Running::unknown;
    bool ever_started = true;
    bool may_be_inactive = false; ///< as when it is no longer listed
};

enum class Arguments {
    plain,
    unknown_name,
    bad_index,       ///< only MPI_T_event_get_info and MPI_T_source_get_timestamp must refuse one
    foreign_session, ///< a live pvar handle, with a live session that is not its own
    guessed_value,   ///< for a cvar
    // Only a tool passes these, by mistake:
    dead_handle,   ///< freed, null, or never given out
    failed_output, ///< what a failed call left in one of its outputs
    small_buffer,
    wrong_object, ///< to bind to
    // MPI_T_PVAR_ALL_HANDLES, in a session where the call would change:
    all_with_work,    ///< some handle
    all_already_done, ///< none, since those that can be switched are as wanted
    all_unchangeable, ///< none, since none can be changed at all
};

/// From where a call is made.
enum class Caller {
    free,
    thread_beyond_level, ///< a thread that the level of MPI_T does not let call now
    restricted_callback, ///< a callback that is run at MPI_T_CB_REQUIRE_MPI_RESTRICTED or above
    signal_safe_callback,
};

struct CallState {
    VariableState variable;
    Arguments arguments = Arguments::plain;
    std::optional<Openings> openings; ///< none if all that is known is that the interface is open
    bool mpi_is_active = true;
    bool claims_mpi4 = true;
};

enum class Legality {
    right,
    excused,     ///< the standard lets the library decline, so the call shows nothing
    discouraged, ///< it warns
    wrong,
};

struct Answers {
    struct Code {
        std::string_view name; ///< or any_tool_error
        Legality legality;
        std::string rule; ///< if it is judged under another than `code_rule`
    };
    static constexpr std::string_view any_tool_error = "MPI_T_ERR_";

    std::string rule;        ///< that a crash or hang falls under
    std::string code_rule;   ///< that the return code is judged under
    std::vector<Code> codes; ///< the first that fits counts, and any other code is wrong
    bool misuse = false;     ///< the call is wrong on purpose
    std::string mistake;     ///< the rule that its caller breaks, if a tool makes it

    /// With its rule filled in.
    Code judge(std::string_view code) const;
    std::vector<std::string> right_codes() const;
};

/// A function outside MPI_T must succeed, and has no rule.
Answers answers_to(std::string_view function, const CallState& state);

/// The rule that a tool breaks by making the call from there, whatever its arguments; empty if it may. A function of
/// the C library is taken to be unsafe in a signal handler.
std::string mistake_of_caller(std::string_view function, Caller caller);

/// Whether the code declines the call in a way that has nothing to do with its arguments.
bool is_refusal(std::string_view function, std::string_view code, bool claims_mpi4, bool has_opened);

} // namespace mpitcheck
