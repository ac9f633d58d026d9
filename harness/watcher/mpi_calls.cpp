// The functions outside MPI_T tell the watcher the phase of MPI, and of which kind each handle is.
#include "harness/watcher/arguments.hpp"
#include "harness/watcher/deaths.hpp"
#include "harness/watcher/journal.hpp"

#include <algorithm>
#include <utility>

namespace mpitcheck::watch {
namespace {

constexpr std::array<std::string_view, 11> kinds_of_object{"comm",    "datatype", "errhandler", "file", "group",  "op",
                                                           "request", "win",      "message",    "info", "session"};

[[gnu::tls_model("initial-exec")]] constinit thread_local struct {
    const char* function;
    bool has_failed;
} failing{};

std::span<const std::string> types_of(const Call& call)
{
    const std::vector<std::string>& types = call.function().types;
    return std::span(types).first(std::min(types.size(), call.words.size()));
}

void note_objects(const Call& call)
{
    const std::span<const std::string> types = types_of(call);
    for (std::size_t i = 0; i < types.size(); ++i) {
        if (!call.outputs[i] || call.words[i] == 0 || std::ranges::count(kinds_of_object, types[i]) == 0)
            continue;
        const Locked process;
        if (std::string& kind = process->objects[library::handle_at(pointer_in<void>(call.words[i]))]; kind != "null")
            kind = types[i];
    }
}

/// The library would end the job over such a datatype, and say nothing of where it came from.
bool uses_datatype_of_failed_call(const Call& call)
{
    const Locked process;
    const std::optional<Refusal>& refusal = process->last_refusal;
    if (!refusal || !refusal->datatype || library::is_datatype_of_variables(*refusal->datatype) ||
        !call.function().function.starts_with("MPI_Type_") || call.words.empty() ||
        call.words[0] != *refusal->datatype || call.function().types.empty() ||
        call.function().types.front() != "datatype")
        return false;
    const Objection objection = use_of_failed_output("a datatype", *refusal);
    journal::mistake({.rule = answers_to(refusal->function, {.arguments = objection.kind}).mistake,
                      .call = call.function().function,
                      .what = objection.what,
                      .trigger = objection.trigger,
                      .earlier = objection.earlier},
                     call.caller, objection.earlier_caller);
    return true;
}

void note_phase(const std::string& function)
{
    const Locked process;
    if (function == "MPI_Session_init") {
        process->openings.had_session = true;
    } else if (function == "MPI_Finalize") {
        process->openings.enter(MpiPhase::after);
    } else {
        process->openings.enter(MpiPhase::active);
        process->main_thread = std::this_thread::get_id();
    }
}

} // namespace

int watch_mpi_call(Call& call)
{
    const Signature& function = call.function();
    if (failing.function && function.function == failing.function) {
        failing.has_failed = true;
        return library::other_error_code();
    }
    if (uses_datatype_of_failed_call(call))
        return library::other_error_code();
    if (function.is("aborts"))
        deaths::record("MPI_Abort");
    if (function.is("opens"))
        hold_open_if_asked();
    const int code = call.pass_on();
    if (code != library::success)
        return code;
    note_objects(call);
    if (function.is("opens") || function.function == "MPI_Finalize") {
        note_phase(function.function);
        // The library may have brought handlers of its own.
        deaths::keep_handlers();
    }
    return code;
}

} // namespace mpitcheck::watch

extern "C" bool mpitcheck_fail_calls_of(const char* function)
{
    using mpitcheck::watch::failing;
    failing.function = function;
    return std::exchange(failing.has_failed, false);
}
