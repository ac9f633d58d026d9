// What the standard says of a process after the steps so far. Each step makes its calls, holds the answers against
// this, and brings it up to date. Whatever the standard leaves open is not in here, or is forgotten when it becomes
// open.
//
// Whether a step makes a collective call depends on the steps and on MPI's phase alone, so the ranks stay together.
#pragma once

#include "harness/sdk/reply.hpp"
#include "harness/steps/steps.hpp"

#include <mpitcheck/evidence.hpp>
#include <mpitcheck/handles.hpp>
#include <mpitcheck/ranks.hpp>

#include <map>
#include <memory>
#include <utility>

namespace mpitcheck::explore {

using namespace sdk;

/// A number that a call gave, and the C variable that holds it.
struct Seen {
    int number = 0;
    std::string in_c;
};

struct Described : Entity {
    const Area* area = nullptr;
    std::int64_t call = 0; ///< that described it
    int bind() const;
};
using Variable = std::shared_ptr<const Described>;

/// What a handle is bound to.
struct Anchor {
    bool exists = false; ///< there is an object, which lasts only while MPI is active
    int comm_slot = 0;   ///< for a communicator of the program's own
    std::shared_ptr<MPI_Comm> comm;
    std::shared_ptr<BoundObject> other;

    void* address() const { return comm ? static_cast<void*>(comm.get()) : other ? other->address() : nullptr; }
    bool same_as(const Anchor& that) const
    {
        return other == that.other && (comm && that.comm ? *comm == *that.comm : comm == that.comm);
    }
};

struct Inventory {
    std::optional<Seen> count;          ///< the latest, in this opening
    bool count_is_fresh = false;        ///< nothing has happened since that is likely to add entries
    std::map<int, Variable> described;  ///< the latest description of each, in this opening
    std::map<int, Variable> listed_now; ///< null for an inactive one
};

struct Model {
    Openings tool;
    int mpi_calls = 0; ///< steps that made some; any of them may move a pvar or raise an event
    bool over = false; ///< this rank need not outlive MPI_Finalize
    std::map<int, MPI_Comm> comms;
    std::map<int, std::weak_ptr<BoundObject>> objects; ///< by the kind that variables bind to
    std::map<const Area*, Inventory> inventories;
    std::optional<Seen> update_number;
    std::map<MPI_T_enum, Seen> item_counts;
};
Model& model();

// Making a call, and judging its code.

/// In place of a code, for a call that is known to kill the process.
constexpr int avoided = -1;

/// One call and its code. Its rule stays in force for as long as this lives.
class Reply {
public:
    /// `text` is the call or its function. Without `rule`, it has the one that answers.hpp gives it in `state`.
    Reply(std::string_view text, const CallState& state, const std::string& rule, const std::function<int()>& call);

    int code() const { return code_; }
    /// Whether the call was avoided, or declined for a reason that has nothing to do with its arguments.
    bool declined() const { return code_ == avoided || is_refusal(function_, code_); }
    /// Judges the code. True if it is MPI_SUCCESS, and that is right. An inactive `variable` excuses an error.
    bool succeeded(const Described* variable = nullptr, Here here = {}) const;
    /// Whether the library has rightly refused the call for its arguments, and so has changed nothing.
    bool was_refused() const;

private:
    Answers answers() const;

    std::string function_, rule_;
    CallState state_;
    RuleScope scope_;
    int code_;
};

/// ASK(call[, state]) makes the call, unless it is to be avoided. ASK_UNDER does so under a narrower rule.
#define ASK(call, ...) Reply(#call, CallState{__VA_ARGS__}, "", [&] { return call; })
#define ASK_UNDER(rule, call) Reply(#call, {}, rule, [&] { return call; })

/// Whether the variable may be inactive by now, and so may have given an error for any call.
bool may_be_inactive(const Described& variable);
/// Judges the code of a read and the bounds of its buffer. True if there is a value.
bool has_read(const Reply& reply, const Described& variable, const GuardedBuffer& value);

/// CHECK(condition, the same in C, expected, actual[, detail])
#define CHECK(condition, in_c, ...) ((condition) ? held() : (holds_in_c(in_c), fail(__VA_ARGS__)))

/// Runs `body` with the variable as the subject.
void about(const Described& variable, const std::function<void()>& body);

// queries.cpp

void take_query(const Step& step);
/// Asks the library, and holds that against what it said before.
int count_entries(const Area& area);
Variable describe(const Area& area, int index);
/// An active entry that `suits`, near the one that `pick` stands for; null if there is none.
Variable choose(const Area& area, int pick, const std::function<bool(const Described&)>& suits = {});
/// Entries may have come, or become inactive.
void doubt_inventories();
std::optional<int> some_item(const Described& variable, int pick);

// traffic.cpp

void take_mpi_step(const Step& step);
MPI_Comm comm_of(const Step& step);
/// Messages of this rank to itself.
void talk_to_self(MPI_Comm comm);
/// Whether the variable can be bound now. `freeing` is the call that would have to end that.
bool can_bind(const Described& variable, const char* rule, const char* freeing);
/// Passes over the subject if no object can be made.
Anchor anchor_for(const Described& variable, const Step& step);

// Each of these files has the steps of its group, and a way to free the handles that `matter`.

using Matters = std::function<bool(const Anchor&)>;

/// Newest first.
template <class Handles>
std::vector<int> slots_that(const Matters& matter, const Handles& handles)
{
    std::vector<int> slots;
    for (auto it = handles.rbegin(); it != handles.rend(); ++it)
        if (matter(it->second.anchor))
            slots.push_back(it->first);
    return slots;
}

void take_lifecycle_step(const Step& step);
void free_handles(const Matters& matter);
/// Closes whatever the steps have left open.
void finish_program();

void take_cvar_step(const Step& step);
void free_cvar_handles(const Matters& matter);
/// MPI is only ever called with the values that it chose itself, since not every setting works.
void restore_cvars();
void forget_cvars();

void take_pvar_step(const Step& step);
void free_pvar_handles(const Matters& matter);
void free_sessions();
void forget_pvars();

void take_event_step(const Step& step);
void free_registrations(const Matters& matter);
/// Judges the callbacks that have run since it was last called.
void judge_callbacks(bool after_traffic);

} // namespace mpitcheck::explore
