#include "harness/watcher/arguments.hpp"

#include "harness/model/format.hpp"

namespace mpitcheck::watch {
namespace {

Objection to_dead_handle(Word token, Sort sort, const Locked& process)
{
    const char* const noun = noun_of(sort);
    const auto that = [&](const std::string& what) {
        return Objection{Arguments::dead_handle, fmt::format("it is given {} that {}", noun, what)};
    };
    const Handle* const handle = process->handles.find(token);
    if (const auto failed = process->failed_handles.find(token); !handle && failed != process->failed_handles.end())
        return use_of_failed_output(noun, failed->second);
    if (handle && handle->sort != sort)
        return {Arguments::dead_handle, fmt::format("it is given {} in place of {}", noun_of(handle->sort), noun)};
    if (handle) {
        Objection dead = that(fmt::format("was {}", handle->ending));
        dead.earlier = handle->ended_at ? handle->ending : "";
        dead.earlier_caller = handle->ended_at;
        return dead;
    }
    if (token == library::null_handle(sort))
        return that("is null, as one is before it is made and after it is freed");
    if (token == library::all_handles())
        return {Arguments::dead_handle, "it is given MPI_T_PVAR_ALL_HANDLES, which only start, stop and reset take"};
    return that(process->handles.has_given_out(token) ? "is no longer valid" : "this opening of MPI_T has not made");
}

bool takes_all_handles(const std::string& function)
{
    return function == "MPI_T_pvar_start" || function == "MPI_T_pvar_stop" || function == "MPI_T_pvar_reset";
}

Arguments effect_on_all_handles(const std::string& function, Word session, const Locked& process)
{
    const auto can_change = [&](const Handle& it) {
        return it.session == session && !it.stand_in && it.variable &&
               !(function == "MPI_T_pvar_reset" ? it.variable->state.readonly : it.variable->state.continuous);
    };
    return process->handles.live(can_change).empty() ? Arguments::all_unchangeable : Arguments::all_with_work;
}

/// Returns the library's handle, and notes the count of its variable.
Word examine_token(const Call& call, Word token, Sort sort, int& count, Examined& examined)
{
    const Locked process;
    if (sort == Sort::enumeration && process->enumerations.contains(token))
        return token;
    if (sort == Sort::pvar_handle && token == library::all_handles() && takes_all_handles(call.function().function)) {
        examined.state.arguments = effect_on_all_handles(call.function().function, examined.session, process);
        return token;
    }
    const Handle* const handle = process->handles.find(token);
    if (!handle || handle->ending || handle->sort != sort) {
        examined.object(to_dead_handle(token, sort, process));
        return token;
    }
    examined.has_stand_in = examined.has_stand_in || handle->stand_in;
    (sort == Sort::session ? examined.session : examined.handle) = token;
    if (sort == Sort::pvar_handle && handle->session != examined.session && !examined.has_stand_in)
        examined.object({Arguments::foreign_session, "it is given a pvar handle of another session", "", "allocated",
                         handle->made_at});
    if (handle->variable) {
        examined.variable = handle->variable;
        examined.state.variable = handle->variable->state;
        count = handle->count;
    }
    return handle->real;
}

/// For a null handle, the token that it was before it was freed, so that the earlier call can be named.
Word token_at(Word address, Sort sort)
{
    const Word token = word_of(*pointer_in<void*>(address));
    const Locked process;
    return token == library::null_handle(sort) && process->freed_at.contains(address) ? process->freed_at.at(address)
                                                                                      : token;
}

/// False if there is no such index.
bool examine_index(const std::string& name, int index, Examined& examined)
{
    if (index >= 0 && index < Locked()->areas[name].count)
        return true;
    const std::optional<int> count = library::count_of(name);
    const Locked process;
    Area& area = process->areas[name];
    area.count = count.value_or(area.count);
    if (index >= 0 && (!count || index < *count))
        return true;
    if (area.not_found.contains(index))
        examined.object(use_of_failed_output("an index", area.not_found.at(index)));
    else
        examined.object(
            {Arguments::bad_index, fmt::format("it is given the index {}, and the count is {}", index, area.count)});
    return false;
}

void examine_binding(const std::string& name, int index, Word object, Examined& examined)
{
    if (const std::optional<Variable> variable = library::describe(name, index)) {
        examined.variable = std::make_shared<const Variable>(*variable);
        examine_object(object, *variable, examined);
    }
    // Only a description or a name tells what to bind an index to, and what its datatype is.
    const Locked process;
    const Area& area = process->areas[name];
    if (area.refused.contains(index) && !area.known.contains(index)) {
        Objection unknown = use_of_failed_output("", area.refused.at(index));
        unknown.what = fmt::format("it binds index {} as if that had been described, but {} returned {}", index,
                                   area.refused.at(index).function, area.refused.at(index).code);
        unknown.harmless = !examined.objection;
        examined.objection = unknown;
    }
}

} // namespace

void Examined::object(Objection to)
{
    if (!objection || objection->harmless)
        objection = std::move(to);
}

void touch(const void* memory, std::size_t bytes)
{
    const auto* const first = static_cast<const volatile char*>(memory);
    if (bytes > 0)
        static_cast<void>(first[0] + first[bytes - 1]);
}

Objection use_of_failed_output(const char* output, const Refusal& refusal)
{
    return {Arguments::failed_output,
            fmt::format("it is given {} from {}, which had failed with {}", output, refusal.function, refusal.code),
            refusal.trigger, "failed", refusal.caller};
}

void examine(Call& call, Examined& examined)
{
    const std::vector<Formal>& formals = call.function().formals;
    int count = 0;
    for (std::size_t i = 0; i < formals.size(); ++i) {
        const Formal& formal = formals[i];
        Word& word = call.words[i];
        if ((formal.role == Role::handle || formal.role == Role::released) && info_of(formal.sort).of_tool) {
            word = examine_token(call, word, formal.sort, count, examined);
        } else if (formal.role == Role::freed && word != 0) {
            examined.freed = examine_token(call, token_at(word, formal.sort), formal.sort, count, examined);
        } else if (formal.role == Role::index) {
            const auto index = static_cast<int>(word);
            if (examine_index(formal.name, index, examined) && call.function().has(Role::object))
                examine_binding(formal.name, index, call.words[i + 1], examined);
        }
    }
    examine_buffers(call, count, examined);
}

} // namespace mpitcheck::watch
