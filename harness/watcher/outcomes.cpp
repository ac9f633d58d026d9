#include "harness/watcher/outcomes.hpp"

#include "harness/model/format.hpp"
#include "harness/watcher/journal.hpp"

#include <cstring>

namespace mpitcheck::watch {
namespace {

/// "pvar" for MPI_T_pvar_get_index.
std::string area_of(const Signature& function)
{
    return function.rule.substr(0, function.rule.find('.'));
}

bool describes(const Signature& function)
{
    return function.has(Role::index) && function.function.ends_with("_get_info");
}

bool finds_index(const Signature& function)
{
    return function.function.ends_with("_get_index");
}

void end_unfreed(const std::function<bool(const Handle&)>& wanted, const char* how, const void* caller)
{
    const Locked process;
    for (const Word token : process->handles.live(wanted)) {
        const Handle& handle = *process->handles.find(token);
        if (handle.maker)
            journal::past_mistake({.rule = "tool.never-freed",
                                   .call = handle.maker->function,
                                   .what = fmt::format("it makes {} that is never freed", noun_of(handle.sort))},
                                  handle.made_at);
        process->handles.end(token, how, caller);
    }
}

void note_opening(const Call& call)
{
    const Locked process;
    const bool by_tool = journal::is_code_of_tool(call.caller);
    const int provided = *pointer_in<int>(call.words[1]);
    if (process->openings.depth == 0) {
        process->opened_by_tool = by_tool;
        process->thread_level = provided;
        process->openers.clear();
    }
    process->openings.open();
    process->thread_level = std::max(process->thread_level, provided);
    process->openers.insert(std::this_thread::get_id());
    process->refused_opening.reset();
    if (by_tool) {
        ++process->openings_by_tool;
        process->last_opening = call.caller;
    }
}

void note_closing(const Call& call)
{
    const Locked process;
    process->openings.close();
    ++process->closings;
    if (process->openings.depth > 0)
        return;
    process->last_closing = call.caller;
    end_unfreed([](const Handle& it) { return it.sort != Sort::instance; }, "ended by MPI_T_finalize", call.caller);
    process->enumerations.clear();
    process->areas.clear();
}

void give_token(const Call& call, const Examined& examined, std::size_t place, bool stand_in)
{
    const Signature& function = call.function();
    void*& output = *pointer_in<void*>(call.words[place]);
    const bool has_count = place + 1 < function.formals.size() && call.words[place + 1] != 0;
    const Handle handle{.sort = function.formals[place].sort,
                        .real = word_of(output),
                        .stand_in = stand_in,
                        .session = examined.session,
                        .variable = examined.variable,
                        .count = has_count ? *pointer_in<int>(call.words[place + 1]) : 0,
                        .maker = !stand_in && journal::is_code_of_tool(call.caller) ? &function : nullptr,
                        .made_at = call.caller};
    output = pointer_in<void>(Locked()->handles.add(handle));
    if (handle.sort == Sort::registration && handle.variable && !stand_in)
        journal::write_once(Topic::registered, {.subject = handle.variable->name});
}

void note_freeing(const Call& call, const Examined& examined, std::size_t place)
{
    const Formal& formal = call.function().formals[place];
    const Word token = formal.sort == Sort::session ? examined.session : examined.handle;
    if (formal.role == Role::freed) {
        *pointer_in<void*>(call.words[place]) = pointer_in<void>(library::null_handle(formal.sort));
        Locked()->freed_at[call.words[place]] = token;
    }
    Locked()->handles.end(token, "freed", call.caller);
    if (formal.sort == Sort::session)
        end_unfreed([&](const Handle& it) { return it.session == token; }, "freed with its session", call.caller);
}

void note_handles(const Call& call, const Examined& examined, bool stand_in)
{
    const std::vector<Formal>& formals = call.function().formals;
    for (std::size_t i = 0; i < formals.size(); ++i) {
        const Formal& formal = formals[i];
        if (call.words[i] == 0 || !info_of(formal.sort).of_tool)
            continue;
        if (formal.role == Role::created && formal.sort == Sort::enumeration) {
            if (const Word enumeration = word_of(*pointer_in<void*>(call.words[i]));
                enumeration != library::null_handle(Sort::enumeration))
                Locked()->enumerations.insert(enumeration);
        } else if (formal.role == Role::created) {
            give_token(call, examined, i, stand_in);
        } else if ((formal.role == Role::freed || formal.role == Role::released) && !examined.objection) {
            note_freeing(call, examined, i);
        }
    }
}

std::string trigger_of(const Signature& function, const std::string& code)
{
    if (code == "MPI_T_ERR_INVALID_INDEX" || (describes(function) && code == "MPI_T_ERR_INVALID"))
        return refused_index;
    if (code == "MPI_T_ERR_INVALID_NAME")
        return "a name that the library does not know";
    return fmt::format("a refusal with {}", code);
}

} // namespace

void note_success(const Call& call, const Examined& examined)
{
    const Signature& function = call.function();
    if (function.is("opens"))
        note_opening(call);
    else if (function.function == "MPI_T_finalize")
        note_closing(call);
    else if (describes(function))
        Locked()->areas[area_of(function)].known.insert(static_cast<int>(call.words.front()));
    else if (finds_index(function))
        Locked()->areas[area_of(function)].known.insert(*pointer_in<int>(call.words.back()));
    note_handles(call, examined, false);
}

void note_refusal(const Call& call, int code)
{
    const Signature& function = call.function();
    const std::string name = library::code_name(code);
    Refusal refusal{function.function, name, call.caller, trigger_of(function, name)};
    const Locked process;
    for (std::size_t i = 0; i < function.formals.size(); ++i) {
        const Formal& formal = function.formals[i];
        if (call.words[i] != 0 && formal.role == Role::created && info_of(formal.sort).of_tool)
            process->failed_handles.insert_or_assign(word_of(*pointer_in<void*>(call.words[i])), refusal);
        if (call.words[i] != 0 && formal.role == Role::out && formal.type == "MPI_Datatype")
            refusal.datatype = library::handle_at(pointer_in<void>(call.words[i]));
    }
    if (function.is("opens"))
        process->refused_opening = refusal;
    else if (describes(function))
        process->areas[area_of(function)].refused.insert_or_assign(static_cast<int>(call.words.front()), refusal);
    else if (finds_index(function))
        process->areas[area_of(function)].not_found.insert_or_assign(*pointer_in<int>(call.words.back()), refusal);
    process->last_refusal = refusal;
}

void fill_in_for_library(const Call& call, const Examined& examined)
{
    const Signature& function = call.function();
    for (std::size_t i = 0; i < function.formals.size(); ++i) {
        const Formal& formal = function.formals[i];
        void* const output = pointer_in<void>(call.words[i]);
        if (!output)
            continue;
        if (formal.role == Role::out && formal.type == "int")
            *static_cast<int*>(output) = function.is("allocates") ? 1 : 0;
        else if (formal.role == Role::value_out)
            std::memset(output, 0, examined.value_bytes);
        else if (formal.role == Role::created && formal.sort == Sort::enumeration)
            *static_cast<void**>(output) = pointer_in<void>(library::null_handle(formal.sort));
        else if (formal.role == Role::array && formal.type == "char" && call.words[i + 1] != 0 &&
                 *pointer_in<int>(call.words[i + 1]) > 0)
            *static_cast<char*>(output) = '\0';
    }
    note_handles(call, examined, true);
}

void report_what_is_left()
{
    const Locked process;
    if (process->openings.depth > 0 && process->closings < process->openings_by_tool)
        journal::past_mistake({.rule = "tool.left-open",
                               .call = "MPI_T_init_thread",
                               .what = "the process ends before MPI_T_finalize has been called as often"},
                              process->last_opening);
    end_unfreed([](const Handle&) { return true; }, "left at the end", nullptr);
}

} // namespace mpitcheck::watch
