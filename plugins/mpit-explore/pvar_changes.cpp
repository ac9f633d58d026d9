// The calls that start, stop, write and reset performance variables.
#include "plugins/mpit-explore/pvars.hpp"

#include <algorithm>

namespace mpitcheck::explore {
namespace {

enum class Change { start, stop, value };

/// Sessions are isolated from each other, but nothing says that two handles in one session are.
void note_change(const PvarState& changed, Change change)
{
    for (const int slot : pvar_state().by_variable[changed.variable->index]) {
        PvarState& other = pvar_state().handles.at(slot);
        if (&other == &changed)
            continue;
        if (other.session_slot != changed.session_slot) {
            other.disturbed_by = change == Change::value ? "pvar.session.isolated-value" : other.disturbed_by;
            continue;
        }
        if (change == Change::value || !other.is_sum())
            other.forget_value();
        if (change != Change::value && other.running != (change == Change::start ? Running::yes : Running::no)) {
            other.running = Running::unknown;
            other.fixed.reset();
        }
    }
}

void note_switch(PvarState& it, Change change, bool certain)
{
    if (it.facts().continuous != 0)
        return;
    const Running wanted = change == Change::start ? Running::yes : Running::no;
    // A start sets a watermark to the present usage.
    if (change == Change::start && !it.is_sum())
        it.forget_value();
    if (it.running != wanted) {
        it.running = certain ? wanted : Running::unknown;
        it.fixed.reset();
    }
    it.ever_started = it.ever_started || (certain && change == Change::start);
}

void start_or_stop(PvarState& it, Change change)
{
    if (it.facts().continuous != 0)
        return;
    const char* rule = "pvar.start-stop.succeed";
    const int code = change == Change::start ? TRY(rule, MPI_T_pvar_start(it.session, it.handle))
                                             : TRY(rule, MPI_T_pvar_stop(it.session, it.handle));
    const bool may_repeat = it.running != (change == Change::start ? Running::no : Running::yes);
    if (code == avoided || (code == MPI_T_ERR_PVAR_NO_STARTSTOP && may_repeat))
        return;
    note_switch(it, change, !may_be_inactive(code, *it.variable) && answered(code));
    note_change(it, change);
}

/// True if the variable has been given a new value.
bool was_set(PvarState& it, int code, const std::vector<int>& refusals, bool may_succeed)
{
    if (code == avoided)
        return false;
    std::vector<int> accepted = refusals;
    if (may_succeed)
        accepted.insert(accepted.begin(), MPI_SUCCESS);
    const bool done = !may_be_inactive(code, *it.variable) && answered(code, accepted);
    if (std::ranges::count(refusals, code) == 0) {
        it.forget_value();
        note_change(it, Change::value);
    }
    return done;
}

void write(PvarState& it, int number)
{
    const MPI_Datatype datatype = it.variable->datatype;
    // Only a sum is sure to have room for any number.
    const bool read_only = it.facts().readonly != 0;
    if (!it.is_readable() || datatype == MPI_CHAR || (!it.is_sum() && !read_only))
        return;
    const GuardedBuffer input =
        Reading{datatype, it.count, std::string(it.buffer().bytes())}.filled_with(number).input();
    const int code = TRY(read_only ? "pvar.write.read-only" : "pvar.write.succeeds",
                         MPI_T_pvar_write(it.session, it.handle, input.data()));
    if (was_set(it, code, {MPI_T_ERR_PVAR_NO_WRITE}, !read_only))
        it.now_holds(number, "pvar.write.takes-effect", "the value just written", "another value");
}

void reset(PvarState& it)
{
    const bool read_only = it.facts().readonly != 0;
    const int code =
        TRY(read_only ? "pvar.reset.read-only" : "pvar.reset.to-start-value", MPI_T_pvar_reset(it.session, it.handle));
    if (was_set(it, code, {MPI_T_ERR_PVAR_NO_WRITE}, !read_only))
        it.now_holds(0, "pvar.reset.to-start-value", "0 afterwards", "another value");
}

void read_and_reset(PvarState& it)
{
    const bool read_only = it.facts().readonly != 0;
    const bool atomic = it.facts().atomic != 0;
    // It is a read too, which a library may refuse before the first start.
    if (!it.is_readable() || !it.ever_started)
        return;
    const GuardedBuffer buffer = it.buffer();
    const char* rule = !atomic     ? "pvar.readreset.not-atomic"
                       : read_only ? "pvar.readreset.read-only"
                                   : "pvar.readreset.effect";
    const int code = TRY(rule, MPI_T_pvar_readreset(it.session, it.handle, buffer.data()));
    std::vector<int> refusals;
    if (!atomic || read_only)
        refusals.push_back(MPI_T_ERR_PVAR_NO_ATOMIC);
    if (atomic || read_only)
        refusals.push_back(MPI_T_ERR_PVAR_NO_WRITE);
    if (code == MPI_SUCCESS && atomic && !read_only) {
        judge_value(it, buffer, last_call());
        under(rule);
    }
    if (was_set(it, code, refusals, atomic && !read_only))
        it.now_holds(0, rule, "0 afterwards", "another value");
}

void change_all(int session_slot, Change change)
{
    std::vector<PvarState*> members;
    bool has_work = false;
    for (auto& [slot, it] : pvar_state().handles) {
        if (it.session_slot != session_slot)
            continue;
        members.push_back(&it);
        has_work = has_work ||
                   (change == Change::value ? it.facts().readonly == 0
                                            : it.facts().continuous == 0 &&
                                                  it.running != (change == Change::start ? Running::yes : Running::no));
    }
    const MPI_T_pvar_session session = pvar_state().sessions.at(session_slot);
    const char* idle_rule = members.empty() ? "pvar.start-stop-all.nothing-to-do" : "pvar.start-stop-all.skips";
    const int code =
        change == Change::start
            ? TRY(has_work ? "pvar.start-all.starts" : idle_rule, MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES))
        : change == Change::stop
            ? TRY(has_work ? "pvar.stop-all.stops" : idle_rule, MPI_T_pvar_stop(session, MPI_T_PVAR_ALL_HANDLES))
            : TRY(has_work ? "pvar.reset-all.resets" : "pvar.reset-all.nothing-to-do",
                  MPI_T_pvar_reset(session, MPI_T_PVAR_ALL_HANDLES));
    if (code == avoided)
        return;
    const int refusal = change == Change::value ? MPI_T_ERR_PVAR_NO_WRITE : MPI_T_ERR_PVAR_NO_STARTSTOP;
    const auto explains = [&](const PvarState* it) { return may_be_inactive(code, *it->variable); };
    const bool done = !(has_work && code == refusal) && std::ranges::none_of(members, explains) && answered(code);
    for (PvarState* it : members) {
        if (change != Change::value)
            note_switch(*it, change, done);
        else if (it->facts().readonly == 0 && done)
            it->now_holds(0, "pvar.reset-all.resets", "every writable handle reset", "a handle that kept its value");
        else if (it->facts().readonly == 0)
            it->forget_value();
    }
}

void use_in_foreign_session(PvarState& it, int session_slot, int form)
{
    if (!claims("3.1") || session_slot == it.session_slot || !pvar_state().sessions.contains(session_slot) ||
        !it.is_readable())
        return;
    const MPI_T_pvar_session session = pvar_state().sessions.at(session_slot);
    const char* rule = "pvar.handle.wrong-session";
    const GuardedBuffer buffer = it.buffer();
    const int kind = it.facts().continuous != 0 ? form % 2 : form % 4;
    if ((kind == 1 && it.facts().readonly != 0) || (kind == 0 && !it.ever_started))
        return;
    const int code = kind == 0   ? TRY(rule, MPI_T_pvar_read(session, it.handle, buffer.data()))
                     : kind == 1 ? TRY(rule, MPI_T_pvar_reset(session, it.handle))
                     : kind == 2 ? TRY(rule, MPI_T_pvar_start(session, it.handle))
                                 : TRY(rule, MPI_T_pvar_stop(session, it.handle));
    // Of two reasons to refuse a call, a library may give either.
    if (code == MPI_T_ERR_PVAR_NO_STARTSTOP && kind >= 2 && it.running != (kind == 2 ? Running::no : Running::yes))
        return;
    if (code == MPI_T_ERR_INVALID_HANDLE || !may_be_inactive(code, *it.variable))
        answered(code, {MPI_T_ERR_INVALID_HANDLE});
    if (code == MPI_T_ERR_INVALID_HANDLE || code == avoided || kind == 0)
        return;
    it.forget_value();
    it.running = kind == 1 ? it.running : Running::unknown;
}

} // namespace

void use_pvar(PvarState& it, const Step& step)
{
    switch (step.verb) {
    case Verb::pvar_start: return start_or_stop(it, Change::start);
    case Verb::pvar_stop: return start_or_stop(it, Change::stop);
    case Verb::pvar_write: return write(it, 1 + step.form);
    case Verb::pvar_reset: return reset(it);
    case Verb::pvar_readreset: return read_and_reset(it);
    case Verb::pvar_foreign: return use_in_foreign_session(it, step.session, step.form);
    default: read_pvar(it);
    }
}

void use_all_pvars(const Step& step)
{
    change_all(step.slot, std::array{Change::start, Change::stop, Change::value}[step.form % 3]);
}

} // namespace mpitcheck::explore
