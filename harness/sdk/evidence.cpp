// The file with all the calls of a case's own thread, and what cases add to it.
#include <mpitcheck/evidence.hpp>

#include "harness/model/exploring.hpp"
#include "harness/model/text.hpp"
#include "harness/model/trace.hpp"
#include "harness/sdk/journal.hpp"
#include "harness/sdk/trail.hpp"

#include <algorithm>
#include <utility>

#include <fcntl.h>

namespace mpitcheck::sdk {
namespace {

/// A trace that is cut here lacks its finding, and so gives no program.
constexpr std::size_t max_trace_bytes = 32 * mebibyte;

int trace_descriptor = -1;
std::atomic<std::size_t> trace_bytes = 0;
thread_local std::string next_condition;
std::vector<Hazard> to_avoid;

void write_trace_line(std::string_view line)
{
    if ((trace_bytes += line.size()) <= max_trace_bytes)
        write_all(trace_descriptor, line);
}

std::string escaped(std::string_view text)
{
    std::string field;
    for (const char letter : text)
        field += letter == '|' ? "%7c" : letter == '%' ? "%25" : letter == '\n' ? " " : std::string(1, letter);
    return field;
}

} // namespace

void full_trace::open()
{
    const fs::path path = journal::directory() / trace_file(journal::slot());
    trace_descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
}

void full_trace::add(const Context& thread, const TracedCall& call)
{
    if (trace_descriptor < 0 || !thread.leads)
        return;
    static std::array<char, 32768> room;
    const std::size_t length = format_call(call, std::span(room).first(room.size() - 1), !call.returned).size();
    room[length] = '\n';
    write_trace_line({room.data(), length + 1});
}

std::string full_trace::take_condition()
{
    return std::exchange(next_condition, {});
}

void full_trace::mark(const Finding& finding, const std::string& condition)
{
    if (trace_descriptor >= 0)
        write_trace_line(fmt::format("!|{}|{}|{}|{}\n", escaped(finding.call), escaped(finding.actual),
                                     escaped(finding.subject), escaped(condition)));
}

std::int64_t last_call()
{
    return context().last_returned;
}

std::string traced(std::int64_t call, int argument)
{
    return fmt::format("${}.{}$", call, argument);
}

void holds_in_c(const std::string& condition)
{
    next_condition = condition;
}

void at_step(int number)
{
    context().step_number = number;
}

std::string avoid(const std::string& hazards)
{
    to_avoid = parse_hazards(hazards == avoid_known ? worker_config().launch.hazards : hazards);
    return hazards_text(to_avoid);
}

std::vector<std::string> avoided_calls(std::string_view rule)
{
    const Focus& focus = context().focus;
    std::vector<std::string> calls;
    for (const Hazard& hazard : to_avoid)
        if (hazard.rule == rule && fits(hazard.subject, focus.subject.data()) && fits(hazard.datatype, focus.datatype))
            calls.push_back(hazard.call);
    return calls;
}

bool is_avoided(std::string_view rule, std::string_view call)
{
    return std::ranges::any_of(avoided_calls(rule), [&](const std::string& it) { return fits(it, std::string(call)); });
}

} // namespace mpitcheck::sdk
