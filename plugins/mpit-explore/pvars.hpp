// A handle to a performance variable, and what is known of its value.
#pragma once

#include "plugins/mpit-explore/model.hpp"

#include <set>

namespace mpitcheck::explore {

struct PvarValue {
    std::vector<long double> numbers;
    std::int64_t call = 0; ///< the read that gave it; 0 if it follows from a rule

    std::string in_c(std::size_t element) const;
};

/// What a stopped sum must read, and how to say that it did not.
struct Fixed {
    PvarValue value;
    const char* rule;
    const char* expected;
    const char* actual;
};

struct PvarState {
    MPI_T_pvar_handle handle = MPI_T_PVAR_HANDLE_NULL;
    MPI_T_pvar_session session = MPI_T_PVAR_SESSION_NULL;
    int session_slot = 0;
    Variable variable;
    Anchor anchor;
    int count = 0;
    Running running = Running::no;
    bool ever_started = false;
    std::optional<PvarValue> last; ///< since then, it may only have moved in its one direction
    std::optional<Fixed> fixed;
    const char* disturbed_by = nullptr; ///< the rule of isolation, if another session has changed the variable since

    Entity::PvarNumbers facts() const { return variable->as_pvar(); }
    bool is_sum() const { return variable->as_pvar().is_sum(); }
    bool is_readable() const;
    VariableState state() const
    {
        return {facts().readonly != 0, facts().continuous != 0, facts().atomic != 0, running, ever_started};
    }
    GuardedBuffer buffer() const { return GuardedBuffer(count * datatype_size(variable->datatype)); }

    /// It has been set to `number` in every element.
    void now_holds(long double number, const char* rule, const char* expected, const char* actual);
    void forget_value();
};

struct PvarHandles {
    std::map<int, MPI_T_pvar_session> sessions;
    std::map<int, PvarState> handles;
    std::map<int, std::set<int>> by_variable; ///< slots, by index
};
PvarHandles& pvar_state();

/// The steps on one handle, and on all those of a session.
void use_pvar(PvarState& it, const Step& step);
void use_all_pvars(const Step& step);

/// Reads it, and judges the code and the value.
std::optional<PvarValue> read_pvar(PvarState& it);
/// For a value that the last call has stored.
PvarValue judge_value(PvarState& it, const GuardedBuffer& buffer, std::int64_t call);

/// A sum that runs must move if a new handle in a new session does, three times in a row, under the same traffic.
void compare_with_twin(PvarState& it, PvarState& twin);

} // namespace mpitcheck::explore
