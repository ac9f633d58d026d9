#include "harness/model/answers.hpp"

#include "harness/model/signature.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

using enum Legality;
using Codes = std::vector<Answers::Code>;

constexpr std::string_view success = "MPI_SUCCESS", not_initialized = "MPI_T_ERR_NOT_INITIALIZED",
                           invalid_index = "MPI_T_ERR_INVALID_INDEX", invalid_handle = "MPI_T_ERR_INVALID_HANDLE",
                           no_write = "MPI_T_ERR_PVAR_NO_WRITE", no_atomic = "MPI_T_ERR_PVAR_NO_ATOMIC",
                           no_switch = "MPI_T_ERR_PVAR_NO_STARTSTOP", set_never = "MPI_T_ERR_CVAR_SET_NEVER",
                           set_not_now = "MPI_T_ERR_CVAR_SET_NOT_NOW";

Answers under_rule(const std::string& rule, Codes codes = {{success, right}})
{
    return {rule, rule, std::move(codes)};
}

Answers as_misuse(const std::string& rule, Codes codes, const char* mistake = "")
{
    return {rule, rule, std::move(codes), true, mistake};
}

/// No library has to notice it.
Answers as_mistake(const char* mistake, std::string_view code)
{
    return as_misuse("errors.invalid-arguments", {{code, right}, {Answers::any_tool_error, right}}, mistake);
}

/// The rule for the order of MPI_T and MPI so far. A reopening comes first, unless it has outlived MPI_Finalize.
const char* rule_of_order(const Openings& now)
{
    if (now.count > 1 && !now.spans_mpi_finalize)
        return "init.reinit";
    if (now.spans_mpi_init || now.spans_mpi_finalize)
        return "init.survives-mpi-lifecycle";
    if (now.phase == MpiPhase::before)
        return now.had_session ? "init.sessions-model" : "init.before-mpi-init";
    return now.phase == MpiPhase::active ? "init.independent-of-mpi" : "init.after-mpi-finalize";
}

/// A first opening, before MPI has ended and in a process that does not use sessions alone.
bool is_usual_order(const Openings& now)
{
    return now.count == 1 && (now.phase == MpiPhase::active || (now.phase == MpiPhase::before && !now.had_session));
}

Answers to_opening(const Signature& function, Openings now)
{
    now.open();
    if (now.depth > 1)
        return under_rule("init.init-thread.nested");
    return under_rule(is_usual_order(now) ? function.rule : rule_of_order(now));
}

Answers to_closing(const Signature& function, const Openings& now)
{
    if (now.depth == 0)
        return as_misuse("init.finalize.excess", {{not_initialized, right}, {Answers::any_tool_error, right}},
                         "tool.closed");
    const bool only_counts = now.depth > 1 || (now.had_inner_closing && !now.spans_mpi_init && !now.spans_mpi_finalize);
    return under_rule(only_counts || is_usual_order(now) ? function.rule : rule_of_order(now));
}

Answers to_cvar_write(const Signature& function, const CallState& state)
{
    if (state.arguments == Arguments::guessed_value)
        return as_misuse("cvar.write.guessed-value", {{success, right}, {Answers::any_tool_error, right}});
    if (state.variable.readonly)
        return {"cvar.write.returns",
                "cvar.write.read-only",
                {{set_never, right}, {set_not_now, discouraged}, {invalid_index, excused}}};
    return {"cvar.write.returns", function.rule, {{success, right}, {set_not_now, right}, {set_never, right}}};
}

Answers to_all_handles(const std::string& name, Arguments arguments)
{
    const bool has_work = arguments == Arguments::all_with_work;
    if (name == "MPI_T_pvar_reset")
        return has_work ? under_rule("pvar.reset-all.resets", {{success, right}, {no_write, excused}})
                        : under_rule("pvar.reset-all.nothing-to-do");
    if (has_work)
        return under_rule(name == "MPI_T_pvar_start" ? "pvar.start-all.starts" : "pvar.stop-all.stops",
                          {{success, right}, {no_switch, excused}});
    return under_rule(arguments == Arguments::all_already_done ? "pvar.start-stop-all.skips"
                                                               : "pvar.start-stop-all.nothing-to-do");
}

/// A start, stop, write, reset or readreset through the variable's own handle; none for any other function.
std::optional<Answers> to_pvar_change(const Signature& function, const VariableState& pvar)
{
    const std::string& name = function.function;
    if (name == "MPI_T_pvar_start" || name == "MPI_T_pvar_stop") {
        if (pvar.continuous)
            return under_rule("pvar.continuous.no-start-stop", {{no_switch, right}});
        const bool is_a_change = pvar.running == (name == "MPI_T_pvar_start" ? Running::no : Running::yes);
        return under_rule(function.rule, {{success, right}, {no_switch, is_a_change ? wrong : excused}});
    }
    if (name == "MPI_T_pvar_readreset" && pvar.readonly)
        return under_rule("pvar.readreset.read-only", {{no_write, right}, {no_atomic, right}});
    if (name == "MPI_T_pvar_readreset" && !pvar.atomic)
        return under_rule("pvar.readreset.not-atomic", {{no_atomic, right}});
    if (name != "MPI_T_pvar_write" && name != "MPI_T_pvar_reset" && name != "MPI_T_pvar_readreset")
        return std::nullopt;
    if (pvar.readonly)
        return under_rule(name == "MPI_T_pvar_write" ? "pvar.write.read-only" : "pvar.reset.read-only",
                          {{no_write, right}});
    return under_rule(function.rule, {{success, right}, {no_write, excused}});
}

/// Of two reasons to refuse a call, a library may give either.
Answers to_foreign_session(const Signature& function, const VariableState& pvar)
{
    Codes codes{{invalid_handle, right}};
    const Answers in_own_session = to_pvar_change(function, pvar).value_or(Answers{});
    for (const Answers::Code& own : in_own_session.codes)
        if (own.name != success && (own.legality == right || own.name == no_switch))
            codes.push_back(own);
    return as_misuse("pvar.handle.wrong-session", codes, "tool.foreign-session");
}

/// Whether an argument stands for a variable or an event type, which can go inactive at any time.
bool can_go_inactive(const Signature& function)
{
    return std::ranges::any_of(function.formals, [](const Formal& it) {
        return it.role == Role::index
                   ? it.name != "category" && it.name != "source"
                   : it.role == Role::handle && (it.sort == Sort::cvar_handle || it.sort == Sort::pvar_handle);
    });
}

Answers by_function_and_arguments(const Signature& function, const CallState& state)
{
    const std::string& name = function.function;
    const std::string area = function.rule.substr(0, function.rule.find('.'));
    if (state.openings && name == "MPI_T_init_thread")
        return to_opening(function, *state.openings);
    if (state.openings && name == "MPI_T_finalize")
        return to_closing(function, *state.openings);
    if (state.openings && state.openings->depth == 0)
        return as_misuse("init.not-initialized", {{not_initialized, right}}, "tool.closed");
    switch (state.arguments) {
    case Arguments::unknown_name: return under_rule(area + ".get-index.unknown", {{"MPI_T_ERR_INVALID_NAME", right}});
    case Arguments::bad_index:
        if (name != "MPI_T_event_get_info" && name != "MPI_T_source_get_timestamp")
            return as_mistake("tool.bad-index", invalid_index);
        return as_misuse(area == "event" ? "event.get-info.bad-index" : "source.get-timestamp.bad-index",
                         {{invalid_index, right}});
    case Arguments::dead_handle: return as_mistake("tool.dead-handle", invalid_handle);
    case Arguments::failed_output:
        return as_mistake("tool.failed-output", function.has(Role::index) ? invalid_index : invalid_handle);
    case Arguments::small_buffer: return as_mistake("tool.small-buffer", "MPI_T_ERR_INVALID");
    case Arguments::wrong_object: return as_mistake("tool.wrong-object", "MPI_T_ERR_INVALID");
    case Arguments::foreign_session: return to_foreign_session(function, state.variable);
    case Arguments::all_with_work:
    case Arguments::all_already_done:
    case Arguments::all_unchangeable: return to_all_handles(name, state.arguments);
    case Arguments::plain:
    case Arguments::guessed_value: break;
    }
    Answers answers = name == "MPI_T_cvar_write"
                          ? to_cvar_write(function, state)
                          : to_pvar_change(function, state.variable).value_or(under_rule(function.rule));
    const bool describes = function.rule == area + ".get-info.in-range";
    if (describes)
        answers.rule = "errors.code-from-table";
    if (can_go_inactive(function) && answers.judge(success).legality == right)
        answers.codes.push_back({invalid_index, describes ? right : excused});
    if (name == "MPI_T_source_get_timestamp")
        answers.codes.push_back({"MPI_T_ERR_NOT_SUPPORTED", right});
    return answers;
}

/// The ways to decline a call that have nothing to do with its arguments.
Codes refusals(const Signature& function, bool claims_mpi4, bool has_opened)
{
    Codes codes{{"MPI_T_ERR_MEMORY", excused}};
    if (function.is("always-accessible"))
        codes.push_back({"MPI_T_ERR_NOT_ACCESSIBLE", wrong, "event.safety.always-accessible"});
    else if (claims_mpi4)
        codes.push_back({"MPI_T_ERR_NOT_ACCESSIBLE", excused});
    if (function.is("allocates"))
        codes.insert(codes.end(), {{"MPI_T_ERR_OUT_OF_HANDLES", excused}, {"MPI_T_ERR_OUT_OF_SESSIONS", excused}});
    // Only an interface that has never opened may say that it cannot.
    if (function.is("opens") && !has_opened)
        codes.push_back({"MPI_T_ERR_CANNOT_INIT", excused});
    return codes;
}

/// What is left of the errors of an open interface, once the call's own codes have had their turn.
Codes other_errors(const Signature& function, const CallState& state)
{
    const bool reads = function.function == "MPI_T_cvar_read" || function.function == "MPI_T_pvar_read";
    const bool is_plain_read = reads && state.arguments == Arguments::plain;
    const bool is_use = state.openings && state.openings->depth > 0 && function.function != "MPI_T_finalize";
    Codes codes{{not_initialized, wrong, is_use ? state.openings->rule_of_staying_open() : ""}};
    // Outside MPI, the part of the library that holds a value may be gone although its variable is listed.
    if (state.variable.may_be_inactive || (is_plain_read && !state.mpi_is_active))
        codes.push_back({Answers::any_tool_error, excused});
    if (is_plain_read && !state.variable.ever_started)
        codes.insert(codes.end(), {{invalid_handle, wrong},
                                   {"MPI_T_ERR_INVALID_SESSION", wrong},
                                   {Answers::any_tool_error, wrong, "pvar.read.before-start"}});
    if (is_plain_read)
        codes.insert(codes.end(), {{"MPI_T_ERR_INVALID", discouraged}, {"MPI_T_ERR_NOT_SUPPORTED", discouraged}});
    return codes;
}

} // namespace

void Openings::open()
{
    count += depth++ == 0 ? 1 : 0;
}

void Openings::close()
{
    had_inner_closing = --depth > 0;
    if (depth == 0)
        spans_mpi_init = spans_mpi_finalize = false;
}

void Openings::enter(MpiPhase next)
{
    phase = next;
    (next == MpiPhase::active ? spans_mpi_init : spans_mpi_finalize) = depth > 0;
}

const char* Openings::rule_of_staying_open() const
{
    return had_inner_closing ? "init.finalize.refcount" : rule_of_order(*this);
}

Answers::Code Answers::judge(std::string_view code) const
{
    const auto fits = [&](const Code& it) {
        return it.name == any_tool_error ? code.starts_with(it.name) : code == it.name;
    };
    const auto found = std::ranges::find_if(codes, fits);
    if (found == codes.end())
        return {code, wrong, code_rule};
    return {code, found->legality, found->rule.empty() ? code_rule : found->rule};
}

std::vector<std::string> Answers::right_codes() const
{
    std::vector<std::string> names;
    for (const Code& code : codes)
        if (code.legality == right && code.name != any_tool_error)
            names.emplace_back(code.name);
    return names;
}

Answers answers_to(std::string_view function, const CallState& state)
{
    const Signature& described = describe_function(function);
    if (!described.is_of_tool())
        return under_rule("");
    Answers answers = by_function_and_arguments(described, state);
    const Codes first = refusals(described, state.claims_mpi4, state.openings && state.openings->count > 0);
    answers.codes.insert(answers.codes.begin(), first.begin(), first.end());
    std::ranges::move(other_errors(described, state), std::back_inserter(answers.codes));
    return answers;
}

std::string mistake_of_caller(std::string_view function, Caller caller)
{
    const bool of_tool = function.starts_with("MPI_T_");
    if (caller == Caller::thread_beyond_level)
        return of_tool ? "tool.thread-level" : "";
    if (caller == Caller::free || of_tool || function == "MPI_Wtime" || function == "MPI_Wtick")
        return "";
    return function.starts_with("MPI_") || caller == Caller::signal_safe_callback ? "tool.callback-safety" : "";
}

bool is_refusal(std::string_view function, std::string_view code, bool claims_mpi4, bool has_opened)
{
    const Signature& described = describe_function(function);
    return described.is_of_tool() &&
           under_rule("", refusals(described, claims_mpi4, has_opened)).judge(code).legality == excused;
}

} // namespace mpitcheck
