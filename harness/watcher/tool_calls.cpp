// The way of a call of MPI_T through the watcher.
#include "harness/model/text.hpp"
#include "harness/watcher/callbacks.hpp"
#include "harness/watcher/journal.hpp"
#include "harness/watcher/outcomes.hpp"
#include "harness/watcher/threads.hpp"

#include <algorithm>
#include <climits>
#include <utility>

namespace mpitcheck::watch {
namespace {

Objection to_closed_interface()
{
    const Locked process;
    if (const std::optional<Refusal>& refusal = process->refused_opening)
        return {Arguments::plain, "MPI_T is closed, since MPI_T_init_thread has failed with " + refusal->code,
                refusal->trigger, "failed", refusal->caller};
    if (process->last_closing)
        return {Arguments::plain, "MPI_T is closed again", "", "closed", process->last_closing};
    return {Arguments::plain, "MPI_T is closed: MPI_T_init_thread has not been called"};
}

Examined look_ahead(Call& call)
{
    Examined examined{.state{.openings = Locked()->openings, .claims_mpi4 = library::claims_mpi4()}};
    examined.state.mpi_is_active = examined.state.openings->phase == MpiPhase::active;
    if (examined.state.openings->depth > 0 || call.function().is("opens"))
        examine(call, examined);
    else
        examined.objection = to_closed_interface();
    return examined;
}

void note_order(const Signature& function, const Answers& answers)
{
    const Locked process;
    Openings now = process->openings;
    if (function.is("opens"))
        now.open();
    now.had_inner_closing = false;
    if (!answers.misuse && (now.count > 1 || now.phase == MpiPhase::after))
        process->unusual_order = now.rule_of_staying_open();
    // A tool that gives up over a refusal may still tidy up.
    if (!function.has(Role::freed) && !function.has(Role::released) && function.function != "MPI_T_finalize")
        process->last_refusal.reset();
}

journal::Entry entry_for(const Call& call, const Examined& examined, std::string_view rule, std::string_view actual)
{
    return {rule, call.function().function, examined.variable ? std::string_view(examined.variable->name) : "",
            examined.variable ? std::string_view(examined.variable->datatype) : "", actual};
}

/// Returns the code to refuse the call with, unless it can go on.
std::optional<int> report_objection(const Call& call, const Examined& examined)
{
    const Objection& objection = *examined.objection;
    CallState state = examined.state;
    state.arguments = objection.kind;
    const Answers answers = answers_to(call.function().function, state);
    journal::Entry entry = entry_for(call, examined, answers.mistake, "");
    entry.what = objection.what;
    entry.trigger = objection.trigger;
    entry.earlier = objection.earlier;
    if (!answers.mistake.empty())
        journal::mistake(entry, call.caller, objection.earlier_caller);
    return objection.harmless ? std::nullopt : std::optional(library::code_named(answers.right_codes().front()));
}

void report_answer(const Call& call, const Examined& examined, std::string_view rule, std::string_view actual)
{
    if (journal::is_code_of_tool(call.caller))
        journal::write_once(Topic::answer, entry_for(call, examined, rule, actual));
}

bool is_avoided(const Call& call, const Examined& examined)
{
    const Variable none, &variable = examined.variable ? *examined.variable : none;
    return std::ranges::any_of(unlocked_process().avoided, [&](const Hazard& hazard) {
        return hazard.call == call.function().function && fits(hazard.subject, variable.name) &&
               fits(hazard.datatype, variable.datatype);
    });
}

/// For a call whose last argument is an int that it must write. If it does not, `otherwise` goes there.
int pass_on_for_output(const Call& call, int otherwise, bool& is_unwritten)
{
    int& output = *pointer_in<int>(call.words.back());
    const int before = std::exchange(output, INT_MIN);
    const int code = call.pass_on();
    is_unwritten = output == INT_MIN && code == library::success;
    if (output == INT_MIN)
        output = is_unwritten ? otherwise : before;
    return code;
}

int pass_on_opening(const Call& call, const Examined& examined)
{
    hold_open_if_asked();
    const bool has_mpi = examined.state.mpi_is_active;
    const int level_before = has_mpi ? library::level_of_mpi() : 0;
    const bool is_nested = examined.state.openings->depth > 0;
    bool is_unwritten = false;
    const int code =
        pass_on_for_output(call, is_nested ? Locked()->thread_level : static_cast<int>(call.words[0]), is_unwritten);
    if (is_unwritten && is_nested && Locked()->opened_by_tool)
        report_answer(call, examined, "threads.provided.valid", "no level");
    if (has_mpi && library::level_of_mpi() != level_before && journal::is_code_of_tool(call.caller))
        journal::write_once(Topic::answer,
                            {.rule = thread_level_rule, .call = "MPI_Query_thread", .actual = "another level"});
    return code;
}

int pass_on(Call& call, const Examined& examined, const Answers& answers)
{
    const Signature& function = call.function();
    if (function.is("opens"))
        return pass_on_opening(call, examined);
    if (function.is("allocates") && function.has(Role::out)) {
        bool is_unwritten = false;
        const int code = pass_on_for_output(call, 1, is_unwritten);
        if (is_unwritten)
            report_answer(call, examined, answers.rule.substr(0, answers.rule.rfind('.')) + ".count", "no count");
        return code;
    }
    void* freed = pointer_in<void>(examined.freed);
    if (function.has(Role::freed))
        call.words.back() = word_of(&freed);
    return call.pass_on();
}

/// What the watcher says in the library's place.
int answer_without_library(const Signature& function, const Answers& answers)
{
    // It cannot make up a description.
    if (function.has(Role::index) && function.has(Role::length))
        return library::code_named("MPI_T_ERR_INVALID_INDEX");
    return library::code_named(answers.right_codes().front());
}

} // namespace

int watch_tool_call(Call& call)
{
    const Signature& function = call.function();
    if (journal::is_code_of_tool(call.caller))
        journal::write_once(Topic::reached, {.call = function.function});
    const TurnOfThread turn(call);
    std::vector<Word> given(call.words.begin(), call.words.end());
    const Call as_given{call.entry, call.caller, given, call.outputs, call.invoke};
    note_order(function, answers_to(function.function, {.openings = Locked()->openings}));
    for (std::size_t i = 0; i < function.formals.size(); ++i)
        if (function.formals[i].role == Role::created)
            Locked()->freed_at.erase(given[i]);
    const Examined examined = look_ahead(call);
    if (const std::optional<int> refusal = examined.objection ? report_objection(call, examined) : std::nullopt) {
        fill_in_for_library(as_given, examined);
        return *refusal;
    }

    const Answers answers = answers_to(function.function, examined.state);
    take_over_callbacks(call, examined.handle);
    if (examined.has_stand_in || is_avoided(call, examined)) {
        fill_in_for_library(as_given, examined);
        if (function.has(Role::released))
            run_free_callback(call);
        return answer_without_library(function, answers);
    }
    const journal::Entry in_case_of_death = entry_for(call, examined, answers.rule, "");
    this_thread().activity->rule = in_case_of_death.rule;
    this_thread().activity->subject = in_case_of_death.subject;
    this_thread().activity->datatype = in_case_of_death.datatype;
    const int code = pass_on(call, examined, answers);

    const std::string name = library::code_name(code);
    if (const Answers::Code judged = answers.judge(name); judged.legality == Legality::wrong)
        report_answer(call, examined, judged.rule, name);
    if (code == library::success)
        note_success(as_given, examined);
    else
        note_refusal(as_given, code);
    return code;
}

} // namespace mpitcheck::watch
