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
    const Reply reply = change == Change::start ? ASK(MPI_T_pvar_start(it.session, it.handle), it.state())
                                                : ASK(MPI_T_pvar_stop(it.session, it.handle), it.state());
    if (reply.code() == avoided || (reply.code() == MPI_T_ERR_PVAR_NO_STARTSTOP && reply.was_refused()))
        return;
    note_switch(it, change, reply.succeeded(it.variable.get()));
    note_change(it, change);
}

/// True if the variable has been given a new value.
bool was_set(PvarState& it, const Reply& reply)
{
    const bool done = reply.succeeded(it.variable.get());
    if (reply.code() != avoided && !reply.was_refused()) {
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
    if (was_set(it, ASK(MPI_T_pvar_write(it.session, it.handle, input.data()), it.state())))
        it.now_holds(number, "pvar.write.takes-effect", "the value just written", "another value");
}

void reset(PvarState& it)
{
    if (was_set(it, ASK(MPI_T_pvar_reset(it.session, it.handle), it.state())))
        it.now_holds(0, "pvar.reset.to-start-value", "0 afterwards", "another value");
}

void read_and_reset(PvarState& it)
{
    // It is a read too, which a library may refuse before the first start.
    if (!it.is_readable() || !it.ever_started)
        return;
    const GuardedBuffer buffer = it.buffer();
    const Reply reply = ASK(MPI_T_pvar_readreset(it.session, it.handle, buffer.data()), it.state());
    if (reply.code() == MPI_SUCCESS && it.facts().atomic != 0 && it.facts().readonly == 0)
        judge_value(it, buffer, last_call());
    if (was_set(it, reply))
        it.now_holds(0, "pvar.readreset.effect", "0 afterwards", "another value");
}

void change_all(int session_slot, Change change)
{
    std::vector<PvarState*> members;
    Arguments arguments = Arguments::all_unchangeable;
    for (auto& [slot, it] : pvar_state().handles) {
        if (it.session_slot != session_slot)
            continue;
        members.push_back(&it);
        const bool changeable = change == Change::value ? it.facts().readonly == 0 : it.facts().continuous == 0;
        const bool as_wanted =
            change != Change::value && it.running == (change == Change::start ? Running::yes : Running::no);
        if (changeable && arguments != Arguments::all_with_work)
            arguments = as_wanted ? Arguments::all_already_done : Arguments::all_with_work;
    }
    const MPI_T_pvar_session session = pvar_state().sessions.at(session_slot);
    const Reply reply = change == Change::start ? ASK(MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES), {}, arguments)
                        : change == Change::stop
                            ? ASK(MPI_T_pvar_stop(session, MPI_T_PVAR_ALL_HANDLES), {}, arguments)
                            : ASK(MPI_T_pvar_reset(session, MPI_T_PVAR_ALL_HANDLES), {}, arguments);
    if (reply.code() == avoided)
        return;
    // An error is excused if any member is inactive.
    const auto explains = [&](const PvarState* it) {
        return is_tool_error(reply.code()) &&
               (reply.code() == MPI_T_ERR_INVALID_INDEX || may_be_inactive(*it->variable));
    };
    const auto inactive = std::ranges::find_if(members, explains);
    const bool done = reply.succeeded(inactive == members.end() ? nullptr : (*inactive)->variable.get());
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
    const GuardedBuffer buffer = it.buffer();
    const int kind = it.facts().continuous != 0 ? form % 2 : form % 4;
    if ((kind == 1 && it.facts().readonly != 0) || (kind == 0 && !it.ever_started))
        return;
    const CallState foreign{it.state(), Arguments::foreign_session};
    const Reply reply = kind == 0   ? ASK(MPI_T_pvar_read(session, it.handle, buffer.data()), foreign)
                        : kind == 1 ? ASK(MPI_T_pvar_reset(session, it.handle), foreign)
                        : kind == 2 ? ASK(MPI_T_pvar_start(session, it.handle), foreign)
                                    : ASK(MPI_T_pvar_stop(session, it.handle), foreign);
    reply.succeeded(it.variable.get());
    if (reply.code() == avoided || reply.was_refused() || kind == 0)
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
