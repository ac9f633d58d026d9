// Handles of control variables, and what is known of their values. A value may change by itself unless its scope is
// constant, so all that is held against a library is a written value that goes back to the old one.
#include "plugins/mpit-explore/model.hpp"

#include <algorithm>
#include <list>

namespace mpitcheck::explore {
namespace {

constexpr int max_cvar_count = 1 << 20;

struct Value {
    Reading reading;
    std::int64_t call; ///< the read that gave it
};

/// One variable on one object.
struct Setting {
    std::optional<Value> constant;
    std::optional<Value> replaced;   ///< what it held before the latest write to any variable, which changed it
    std::optional<Reading> original; ///< if it may hold another value now
    std::vector<Reading> never;      ///< values that were refused for good
};

struct Handle {
    MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
    Variable variable;
    Anchor anchor;
    int count = 0;
    std::shared_ptr<Setting> setting;
};

struct State {
    std::map<int, Handle> handles;
    std::map<int, std::shared_ptr<Setting>> unbound; ///< by index; these outlast their handles
    std::shared_ptr<Setting> last_written;
    /// The slots through which the original values are to be put back, oldest first.
    std::list<int> changed;
};

State& state()
{
    static auto* const only = new State;
    return *only;
}

bool is_read_only(const Described& variable)
{
    return variable.as_cvar().scope == MPI_T_SCOPE_CONSTANT || variable.as_cvar().scope == MPI_T_SCOPE_READONLY;
}

std::string same_in_c(const Value& one, const Value& other)
{
    const std::string buffers = traced(one.call, 1) + ", " + traced(other.call, 1);
    return one.reading.datatype == MPI_CHAR ? fmt::format("strcmp({}) == 0", buffers)
                                            : fmt::format("memcmp({}, {}) == 0", buffers, one.reading.bytes.size());
}

std::optional<Value> read(const Handle& it)
{
    const GuardedBuffer buffer(it.count * datatype_size(it.variable->datatype));
    const Reply reply = ASK(MPI_T_cvar_read(it.handle, buffer.data()));
    const std::int64_t call = last_call();
    if (!has_read(reply, *it.variable, buffer))
        return std::nullopt;
    Value now{{it.variable->datatype, it.count, std::string(buffer.bytes())}, call};
    Setting& setting = *it.setting;
    if (it.variable->as_cvar().scope == MPI_T_SCOPE_CONSTANT) {
        under("cvar.scope.constant");
        if (const std::optional<Value> before = std::exchange(setting.constant, now))
            CHECK(now.reading.same_as(before->reading), same_in_c(*before, now), "the same value as before",
                  "another value", now.reading.text() + " after " + before->reading.text());
    } else if (setting.replaced) {
        under("cvar.write.takes-effect");
        if (!CHECK(!now.reading.same_as(setting.replaced->reading), "!(" + same_in_c(*setting.replaced, now) + ")",
                   "the value that was written and read back", "the value from before that write", now.reading.text()))
            setting.replaced.reset();
    }
    return now;
}

Reply write(const Handle& it, const Reading& value, Arguments arguments = Arguments::plain)
{
    // Two names may stand for one setting.
    if (const std::shared_ptr<Setting> earlier = std::exchange(state().last_written, it.setting))
        earlier->replaced.reset();
    const GuardedBuffer input = value.input();
    // A crash that is known of legal values is avoided for guesses too.
    const bool is_fatal = is_avoided("cvar.write.returns", "MPI_T_cvar_write");
    return {"MPI_T_cvar_write", {{.readonly = is_read_only(*it.variable)}, arguments}, "", [&] {
                return is_fatal ? avoided : MPI_T_cvar_write(it.handle, input.data());
            }};
}

void judge_legal_write(const Handle& it, const Reading& value, const Reply& reply)
{
    const int code = reply.code();
    reply.succeeded(it.variable.get());
    if (reply.declined() || is_read_only(*it.variable) || (code != MPI_SUCCESS && may_be_inactive(*it.variable)))
        return;
    std::vector<Reading>& never = it.setting->never;
    const bool refused_for_good = std::ranges::any_of(never, [&](const Reading& one) { return one.same_as(value); });
    under("cvar.write.never-is-final");
    if (refused_for_good)
        EXPECT(code != MPI_SUCCESS, "a refusal, as before", "MPI_SUCCESS");
    else if (code == MPI_T_ERR_CVAR_SET_NEVER)
        never.push_back(value);
}

/// Writes the current value, an item of the enumeration, or the next int, which is a guess.
void change(int slot, const Handle& it, int form)
{
    const Described& variable = *it.variable;
    // Other scopes want all ranks to write together, and the ranks need not have chosen the same variable.
    if (rank_count() > 1 && variable.as_cvar().scope != MPI_T_SCOPE_LOCAL && !is_read_only(variable))
        return;
    const std::optional<Value> before = read(it);
    if (!before)
        return;
    const bool is_int = variable.datatype == MPI_INT && it.count == 1 && !is_read_only(variable) && form % 4 != 0;
    const std::optional<int> item = is_int ? some_item(variable, form / 4) : std::nullopt;
    const bool guessed = is_int && !variable.has_enumeration();
    const Reading value = item ? before->reading.filled_with(*item)
                          : guessed
                              ? before->reading.filled_with(static_cast<long long>(before->reading.numbers()[0]) ^ 1)
                              : before->reading;
    const Reply reply = write(it, value, guessed ? Arguments::guessed_value : Arguments::plain);
    const int code = reply.code();
    if (!guessed)
        judge_legal_write(it, value, reply);
    if (value.same_as(before->reading) || reply.declined())
        return;
    if (code == MPI_SUCCESS && !it.setting->original) {
        it.setting->original = before->reading;
        state().changed.push_back(slot);
    }
    const std::optional<Value> after = read(it);
    if (!after)
        return;
    const bool stored = after->reading.same_as(value);
    const std::string stored_in_c = fmt::format("{}[0] == {}", traced(after->call, 1), value.text());
    under(code == MPI_SUCCESS ? "cvar.write.takes-effect" : "cvar.write.refused-unchanged", "MPI_T_cvar_read");
    if (code != MPI_SUCCESS)
        CHECK(!stored, "!(" + stored_in_c + ")", "the old value after a refused write", "the refused value");
    else if (!guessed)
        CHECK(stored, stored_in_c, "the value just written", "another value",
              fmt::format("wrote {}, read {}", value.text(), after->reading.text()));
    if (code == MPI_SUCCESS && stored)
        it.setting->replaced = before;
}

void restore(int slot)
{
    if (state().changed.remove(slot) == 0)
        return;
    const Handle& it = state().handles.at(slot);
    const Reading original = *std::exchange(it.setting->original, std::nullopt);
    bool declined = true;
    for (int tries = 0; tries < 3 && declined; ++tries)
        about(*it.variable, [&] { declined = write(it, original).declined(); });
}

void release_cvar(int slot)
{
    const auto found = state().handles.find(slot);
    if (found == state().handles.end())
        return;
    // Another handle to the same setting can put its value back later, and shows meanwhile whether it has stayed.
    const auto heir = std::ranges::find_if(state().handles, [&](const auto& other) {
        return other.first != slot && other.second.setting == found->second.setting;
    });
    if (heir != state().handles.end())
        std::ranges::replace(state().changed, slot, heir->first);
    restore(slot);
    Handle it = std::move(state().handles.extract(found).mapped());
    about(*it.variable, [&] {
        if (const Reply reply = ASK(MPI_T_cvar_handle_free(&it.handle)); reply.succeeded())
            CHECK(it.handle == MPI_T_CVAR_HANDLE_NULL, traced(last_call(), 0) + " == MPI_T_CVAR_HANDLE_NULL",
                  "MPI_T_CVAR_HANDLE_NULL in the variable", "the old handle");
        else if (it.anchor.exists)
            abandon();
    });
}

std::shared_ptr<Setting> setting_of(const Handle& it)
{
    if (!it.anchor.exists)
        return state().unbound.try_emplace(it.variable->index, std::make_shared<Setting>()).first->second;
    for (const auto& [slot, other] : state().handles)
        if (other.variable->index == it.variable->index && other.anchor.same_as(it.anchor))
            return other.setting;
    return std::make_shared<Setting>();
}

void bind(const Step& step)
{
    release_cvar(step.slot);
    const Variable variable = choose(cvar_area(), step.pick, [&](const Described& it) {
        return datatype_size(it.datatype) > 0 && can_bind(it, "cvar.handle-free.nulls", "MPI_T_cvar_handle_free") &&
               (step.form % 3 != 1 || (it.datatype == MPI_INT && !is_read_only(it)));
    });
    if (!variable)
        return;
    about(*variable, [&] {
        Handle it{.variable = variable, .anchor = anchor_for(*variable, step), .count = unwritten};
        const Reply reply = ASK(MPI_T_cvar_handle_alloc(variable->index, it.anchor.address(), &it.handle, &it.count));
        const std::int64_t call = last_call();
        if (!reply.succeeded() ||
            !CHECK(it.handle != MPI_T_CVAR_HANDLE_NULL, traced(call, 2) + " != MPI_T_CVAR_HANDLE_NULL", "a handle",
                   "MPI_T_CVAR_HANDLE_NULL"))
            return;
        under("cvar.handle-alloc.count");
        CHECK(it.count >= 0, traced(call, 3) + " >= 0", "a count of 0 or more",
              it.count == unwritten ? "no count" : "a negative count");
        it.setting = setting_of(it);
        state().handles[step.slot] = std::move(it);
    });
}

} // namespace

void take_cvar_step(const Step& step)
{
    if (step.verb == Verb::cvar_bind)
        return bind(step);
    if (step.verb == Verb::cvar_free)
        return release_cvar(step.slot);
    const auto found = state().handles.find(step.slot);
    if (found == state().handles.end() || found->second.count <= 0 || found->second.count > max_cvar_count)
        return;
    about(*found->second.variable, [&] {
        if (step.verb == Verb::cvar_read)
            read(found->second);
        else
            change(step.slot, found->second, step.form);
    });
}

void free_cvar_handles(const Matters& matter)
{
    for (const int slot : slots_that(matter, state().handles))
        release_cvar(slot);
}

void restore_cvars()
{
    while (!state().changed.empty())
        restore(state().changed.back());
    if (state().last_written)
        state().last_written->replaced.reset();
}

void forget_cvars()
{
    state() = {};
}

} // namespace mpitcheck::explore
