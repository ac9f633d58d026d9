#include "harness/caselib/debugger/gdb.hpp"

#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <boost/algorithm/hex.hpp>

#include <algorithm>
#include <climits>
#include <csignal>
#include <iomanip>
#include <sstream>
#include <system_error>

namespace mpitcheck::debugger {
namespace {

// Reading the debug information of a large library takes long.
constexpr double seconds_to_answer = 60;

std::string unquoted(const std::string& text)
{
    std::string value;
    std::istringstream(text) >> std::quoted(value);
    return value;
}

/// The value of the first `name="value"` in a record; empty without one.
std::string field(const std::string& record, const std::string& name)
{
    const std::size_t start = record.find(name + "=\"");
    return start == std::string::npos ? "" : unquoted(record.substr(start + name.size() + 1));
}

/// The text of a record such as ~"a line\n", without that newline.
std::string console_text(const std::string& record)
{
    const std::string newline = "\\n\"";
    const std::size_t length = record.size() - (record.ends_with(newline) ? newline.size() : 1);
    return unquoted(record.substr(1, length - 1) + '"');
}

Stop stop_of(const std::string& record)
{
    const std::string reason = field(record, "reason");
    if (reason == "breakpoint-hit")
        return Stop::breakpoint;
    if (reason == "exec" || reason == "solib-event")
        return Stop::new_code;
    return reason.starts_with("exited") ? Stop::ended : Stop::signal;
}

Child start(const std::string& program)
{
    try {
        return Child({program, "--nx", "--quiet", "--interpreter=mi"});
    } catch (const std::system_error& error) {
        throw NoDebugger(fmt::format("{}; install gdb, or name it with --param gdb=PATH", error.what()));
    }
}

} // namespace

Gdb::Gdb(const std::string& program, pid_t process, Types types) : process_(process), gdb_(start(program))
{
    // Some builds of gdb lack one of these, and then have nothing to turn off.
    for (const char* setting : {"mi-async on", "confirm off", "debuginfod enabled off", "auto-load python-scripts off",
                                "auto-load gdb-scripts off", "language c"})
        ask(fmt::format("-gdb-set {}", setting));
    // SIGSTOP is how `interrupt` works. Every other signal is the process's own business.
    for (const char* handling : {"all nostop noprint pass", "SIGINT nostop noprint pass", "SIGSTOP stop nopass"})
        ask_console(fmt::format("handle {}", handling));
    if (types == Types::of_libraries)
        ask_console(fmt::format("file -readnever /proc/{}/exe", process));
    const Reply attached = ask(fmt::format("-target-attach {}", process));
    if (!attached.done)
        throw NoDebugger(fmt::format("gdb cannot attach ({}); allow ptrace, as by kernel.yama.ptrace_scope 0 or 1, or "
                                     "by the capability SYS_PTRACE in a container",
                                     field(attached.record, "msg")));
    if (!next_stop(seconds_to_answer))
        throw HarnessError("gdb has attached, but the process does not stop");
}

Gdb::~Gdb()
{
    gdb_.hang_up();
}

void Gdb::stop_at_new_code()
{
    ask_console("catch exec");
    ask_console("catch load");
}

void Gdb::break_at(const std::string& function)
{
    if (!breakpoint_.empty())
        ask("-break-delete " + breakpoint_);
    breakpoint_ = field(ask("-break-insert *&" + function).record, "number");
}

void Gdb::resume()
{
    const Reply reply = ask("-exec-continue");
    if (!reply.done)
        throw HarnessError("gdb cannot let the process go on: " + field(reply.record, "msg"));
}

std::optional<Stop> Gdb::next_stop(double seconds)
{
    while (stops_.empty())
        if (!hear(seconds))
            return std::nullopt;
    const Stop stop = stops_.front();
    stops_.pop_front();
    return stop;
}

Stop Gdb::interrupt()
{
    // Once the process has ended, its id may be another's.
    if (const std::optional<Stop> earlier = next_stop(0.001))
        return *earlier;
    kill(process_, SIGSTOP);
    if (const std::optional<Stop> stop = next_stop(seconds_to_answer))
        return *stop;
    throw HarnessError("gdb cannot stop the process");
}

std::optional<Address> Gdb::address_of(const std::string& symbol)
{
    return value_of(fmt::format("&{}", symbol));
}

bool Gdb::has_type(const std::string& variable)
{
    const Reply reply = ask_console("whatis " + variable);
    return reply.done && reply.console.find("no debug info") == std::string::npos;
}

std::string Gdb::file_of(const std::string& symbol)
{
    // "NAME in section .bss of FILE", or only the first part for the program itself.
    const std::string place = ask_console("info symbol &" + symbol).console;
    const std::string separator = " of ";
    const std::size_t file = place.find(separator);
    const fs::path path =
        file == std::string::npos ? fmt::format("/proc/{}/exe", process_) : place.substr(file + separator.size());
    return fs::weakly_canonical(path).string();
}

std::optional<std::int64_t> Gdb::value_of(const std::string& expression)
{
    return parse_integer(
        field(ask(fmt::format("-data-evaluate-expression \"(long) ({})\"", expression)).record, "value"));
}

std::optional<std::int64_t> Gdb::size_of(const std::string& type)
{
    return value_of(fmt::format("sizeof({})", type));
}

std::optional<std::int64_t> Gdb::offset_of(const std::string& type, const std::string& member)
{
    return value_of(fmt::format("&(({} *) 0)->{}", type, member));
}

std::optional<std::int64_t> Gdb::nested_offset_of(const std::string& type, const std::string& member)
{
    if (const std::optional<std::int64_t> offset = offset_of(type, member))
        return offset;
    std::vector<std::int64_t> found;
    for (std::vector parts{fmt::format("(*({} *) 0)", type)}; found.empty() && !parts.empty();) {
        for (const std::string& outer : std::exchange(parts, {}))
            std::ranges::move(compound_members(outer), std::back_inserter(parts));
        for (const std::string& part : parts)
            if (const std::optional<std::int64_t> offset = value_of(fmt::format("&{}.{}", part, member)))
                found.push_back(*offset);
    }
    return found.size() == 1 ? std::optional(found.front()) : std::nullopt;
}

std::optional<std::string> Gdb::read(Address address, std::size_t size)
{
    const Reply reply = ask(fmt::format("-data-read-memory-bytes {:#x} {}", address, size));
    std::string bytes = boost::algorithm::unhex(field(reply.record, "contents"));
    if (bytes.size() != size)
        return std::nullopt;
    return bytes;
}

std::optional<std::string> Gdb::text_at(Address address)
{
    // No piece crosses the end of a page, behind which there may be nothing.
    constexpr std::size_t piece = 256;
    std::string text;
    while (text.size() < PATH_MAX) {
        const Address next = address + text.size();
        const std::optional<std::string> bytes = read(next, piece - next % piece);
        if (!bytes)
            break;
        text += *bytes;
        if (const std::size_t end = text.find('\0'); end != std::string::npos)
            return text.substr(0, end);
    }
    return std::nullopt;
}

std::optional<std::int64_t> Gdb::integer(const std::string& variable)
{
    return value_of("*(int *) &" + variable);
}

void Gdb::set_if_defined(const std::string& variable, int value)
{
    value_of(fmt::format("*(int *) &{} = {}", variable, value));
}

void Gdb::write(Address address, const std::string& bytes)
{
    const Reply reply = ask(fmt::format("-data-write-memory-bytes {:#x} {}", address, boost::algorithm::hex(bytes)));
    if (!reply.done)
        throw HarnessError("gdb cannot write to the process: " + field(reply.record, "msg"));
}

std::vector<std::string> Gdb::compound_members(const std::string& expression)
{
    ask(fmt::format("-var-create outer * \"{}\"", expression));
    const std::string children = ask("-var-list-children outer").record;
    ask("-var-delete outer");
    std::vector<std::string> members;
    for (std::size_t at = 0; (at = children.find("child={", at + 1)) != std::string::npos;) {
        const std::string child = children.substr(at);
        const std::string member = fmt::format("{}.{}", expression, field(child, "exp"));
        // Pointers and arrays have children too, but unlike structures they can be followed.
        const bool has_children = field(child, "numchild") != "0" && size_of(member);
        if (has_children && !size_of("*" + member))
            members.push_back(member);
    }
    return members;
}

Gdb::Reply Gdb::ask(const std::string& command)
{
    gdb_.say(command);
    Reply reply;
    while (const std::optional<std::string> line = hear(seconds_to_answer)) {
        if (line->starts_with("~\""))
            reply.console += console_text(*line);
        if (line->starts_with('^')) {
            reply.done = !line->starts_with("^error");
            reply.record = *line;
            return reply;
        }
    }
    throw HarnessError("gdb does not answer " + command);
}

Gdb::Reply Gdb::ask_console(const std::string& command)
{
    return ask(fmt::format("-interpreter-exec console \"{}\"", command));
}

std::optional<std::string> Gdb::hear(double seconds)
{
    std::optional<std::string> line = gdb_.hear(seconds);
    if (!line && gdb_.is_silent_for_good())
        throw HarnessError("gdb has ended before its time");
    if (line && line->starts_with("*stopped"))
        stops_.push_back(stop_of(*line));
    return line;
}

} // namespace mpitcheck::debugger
