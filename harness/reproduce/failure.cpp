#include "harness/reproduce/failure.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <algorithm>

namespace mpitcheck::reproduce {
namespace {

bool takes_an_instance(const Signature* signature)
{
    return signature && !signature->formals.empty() && signature->formals.front().sort == Sort::instance;
}

bool gave(const Call& call, const Finding& finding)
{
    // A trace has the names of the tool interface's codes only.
    const bool unnamed = parse_integer(call.result) && finding.actual != "MPI_SUCCESS";
    return call.function == finding.call && (call.result == finding.actual || unnamed);
}

const Mark& mark_of(const Trace& trace, const Finding& finding)
{
    const Mark* found = nullptr;
    for (const Mark& mark : trace.marks)
        if (mark.call == finding.call && mark.actual == finding.actual &&
            (!found || (found->subject != finding.subject && mark.subject == finding.subject)))
            found = &mark;
    if (!found)
        throw NoProgram("its trace ends before the finding");
    return *found;
}

std::set<Output> outputs_in(const std::string& condition, const Trace& trace)
{
    std::set<Output> outputs;
    const std::vector<std::string> parts = split(condition, '$');
    for (std::size_t i = 1; i < parts.size(); i += 2) {
        const std::size_t dot = parts[i].find('.');
        const Output output{parse_integer(parts[i].substr(0, dot)).value_or(0),
                            parse_integer(parts[i].substr(dot + 1)).value_or(0)};
        const auto call = std::ranges::find(trace.calls, output.first, &Call::serial);
        if (call == trace.calls.end() || !call->signature || output.second >= call->arguments.size())
            throw NoProgram("its check is about a call that is not in the trace");
        outputs.insert(output);
    }
    return outputs;
}

/// Cases make their calls in an event's callback past the trace, since it may run in a signal handler. This is the
/// function of such a call, if the finding is about one.
const Signature* untraced_callee(const Finding& finding, bool call_is_traced)
{
    const Signature* named = find_signature(finding.call);
    if (takes_an_instance(named) || (!call_is_traced && finding.rule.starts_with("event.")))
        return named;
    for (const std::string& frame :
         finding.rule.starts_with("event.") ? finding.backtrace : std::vector<std::string>()) {
        const std::size_t start = frame.starts_with("PMPI_") ? 1 : 0;
        if (const Signature* callee = find_signature(frame.substr(start, frame.find('+') - start)))
            return callee == named ? nullptr : callee;
    }
    return nullptr;
}

/// The plainest form of that call, as a line of a trace.
std::string line_of_call(const Signature& callee, std::int64_t serial)
{
    std::string line = fmt::format("{}|1|{}|", serial, callee.function);
    for (const Formal& formal : callee.formals) {
        const bool by_value = formal.role == Role::handle || formal.role == Role::released;
        if (formal.role == Role::number)
            line += "|0";
        else if (formal.role == Role::out || formal.role == Role::value_out || formal.sort == Sort::instance ||
                 (by_value && formal.sort == Sort::registration))
            line += "|&";
        else if (by_value && formal.sort == Sort::comm)
            line += "|MPI_COMM_WORLD";
        else if (formal.role == Role::callback || formal.sort == Sort::user_data)
            line += "|NULL";
        else
            throw NoProgram(callee.function + " was called in a callback, past the trace");
    }
    return line;
}

/// The trace up to the last callback for the finding's event type, then traffic of each plain kind in place of the
/// case's workloads, and the call.
Failure with_plain_traffic(const std::vector<std::string>& lines, Failure found, const Signature& callee)
{
    std::int64_t serial = 0;
    for (std::size_t position = 0; position < found.end; ++position)
        if (const Call& call = found.trace.calls[position];
            call.function == "MPI_T_event_register_callback" && subject_of(call, found.trace) == found.finding.subject)
            serial = call.serial;
    std::vector<std::string> kept;
    std::ranges::copy_if(lines, std::back_inserter(kept), [&](const std::string& line) {
        return parse_integer(line.substr(0, line.find('|'))).value_or(serial + 1) <= serial;
    });
    const int right = (found.finding.rank + 1) % found.ranks;
    const int left = (found.finding.rank + found.ranks - 1) % found.ranks;
    const auto message = [](int peer) { return fmt::format("&|1|MPI_INT|{}|0|MPI_COMM_WORLD", peer); };
    const std::vector<std::pair<const char*, std::string>> traffic{
        {"MPI_Isend", message(right) + "|#1"},
        {"MPI_Probe", fmt::format("{}|0|MPI_COMM_WORLD|&", left)},
        {"MPI_Recv", message(left) + "|&"},
        {"MPI_Wait", "#1|&"},
        {"MPI_Irecv", message(left) + "|#1"},
        {"MPI_Send", message(right)},
        {"MPI_Wait", "#1|&"},
        {"MPI_Barrier", "MPI_COMM_WORLD"}};
    for (int round = 0; round < 2; ++round)
        for (const auto& [function, arguments] : traffic)
            kept.push_back(fmt::format("{}|0|{}|MPI_SUCCESS|{}", ++serial, function, arguments));
    kept.push_back(line_of_call(callee, ++serial));
    found.trace = parse_trace(kept);
    found.call = found.end = found.trace.calls.size() - 1;
    found.callback = Failure::of_event;
    return found;
}

/// After MPI_T_ERR_CVAR_SET_NEVER a later write must be refused too, so the program needs the earlier write.
std::optional<std::size_t> premise_of(std::size_t failing, const Trace& trace)
{
    const Call& call = trace.calls[failing];
    if (call.function != "MPI_T_cvar_write" || !call.succeeded())
        return std::nullopt;
    for (std::size_t position = failing; position-- > 0;)
        if (const Call& earlier = trace.calls[position];
            earlier.result == "MPI_T_ERR_CVAR_SET_NEVER" && subject_of(earlier, trace) == subject_of(call, trace))
            return position;
    return std::nullopt;
}

} // namespace

std::string subject_of(const Call& call, const Trace& trace)
{
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
        const Sort sort = call.formal(i).sort;
        if (call.formal(i).role == Role::index)
            return call.arguments[i].fact(0);
        if ((sort == Sort::cvar_handle || sort == Sort::pvar_handle || sort == Sort::registration) &&
            !call.arguments[i].objects.empty())
            if (const int creator = trace.objects[call.arguments[i].objects.front()].creator;
                creator >= 0 && &trace.calls[creator] != &call)
                return subject_of(trace.calls[creator], trace);
    }
    return "";
}

Failure locate(const std::vector<std::string>& lines, const Finding& finding, int ranks)
{
    Failure failure{.finding = finding, .trace = parse_trace(lines), .ranks = ranks};
    const std::vector<Call>& calls = failure.trace.calls;
    failure.end = calls.size();
    if (!failure.is_death()) {
        const Mark& mark = mark_of(failure.trace, finding);
        failure.end = mark.calls_before;
        failure.condition = mark.condition;
        failure.outputs = outputs_in(mark.condition, failure.trace);
        if (!mark.condition.empty())
            return failure;
        if (!finding.is_return_code())
            throw NoProgram("the finding is about a value, and its case does not say how to check that in C");
    } else if (finding.call.empty() && std::ranges::count(calls, "", &Call::result) == 0) {
        return failure;
    }
    for (std::size_t position = failure.end; position-- > 0 && !failure.call;)
        if (failure.is_death() ? calls[position].result.empty() : gave(calls[position], finding))
            failure.call = position;
    // Only the explorer's own workloads are all plain traffic.
    const bool nested = failure.call && calls[*failure.call].depth > 0;
    if (const Signature* callee =
            nested && finding.step > 0 ? nullptr : untraced_callee(finding, failure.call && !nested))
        return with_plain_traffic(lines, std::move(failure), *callee);
    if (!failure.call)
        throw NoProgram(fmt::format("{} was called on another thread, in a signal handler or past the trace",
                                    finding.call.empty() ? "what failed" : finding.call));
    std::size_t outer = *failure.call;
    while (outer > 0 && calls[outer].depth > 0)
        --outer;
    if (outer != failure.call)
        failure.callback = calls[outer].function == "MPI_Finalize" && !takes_an_instance(calls[*failure.call].signature)
                               ? Failure::of_finalize
                               : Failure::of_event;
    else
        failure.end = outer + 1;
    failure.premise = premise_of(*failure.call, failure.trace);
    return failure;
}

} // namespace mpitcheck::reproduce
