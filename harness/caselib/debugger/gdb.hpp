// One process under gdb, which is driven through its machine interface. Symbols, types and memory all come from gdb.
// However this object or its own process ends, gdb lets go of the process and leaves it running.
#pragma once

#include "harness/caselib/debugger/child.hpp"

#include <cstdint>
#include <deque>
#include <stdexcept>

namespace mpitcheck::debugger {

/// There is no gdb, or it may not trace. The message says what to do about it.
struct NoDebugger : std::runtime_error {
    using std::runtime_error::runtime_error;
};

using Address = std::uint64_t;

enum class Stop {
    breakpoint,
    new_code, ///< it has run another program, or loaded a library
    signal,
    ended
};

/// All of it throws HarnessError if gdb dies or gives no answer.
class Gdb : boost::noncopyable {
public:
    /// Whose debug information is read. To pass over that of a worker saves seconds.
    enum class Types { of_all, of_libraries };
    /// Attaches, which stops the process. Throws NoDebugger.
    Gdb(const std::string& program, pid_t process, Types types = Types::of_all);
    ~Gdb();

    void stop_at_new_code();
    /// In place of any earlier breakpoint. Only calls that reach the symbol's address stop, and no inlined copy does.
    void break_at(const std::string& function);
    void resume();
    /// Empty if the process still runs after that time.
    std::optional<Stop> next_stop(double seconds);
    /// Stops the running process, unless it has stopped for another reason first.
    Stop interrupt();

    // The rest needs a stopped process. An empty result means that gdb does not know the name, or cannot read there.

    std::optional<Address> address_of(const std::string& symbol);
    /// Whether debug information describes the variable.
    bool has_type(const std::string& variable);
    /// The program or library that defines the symbol.
    std::string file_of(const std::string& symbol);
    std::optional<std::int64_t> value_of(const std::string& expression);
    std::optional<std::int64_t> size_of(const std::string& type);
    std::optional<std::int64_t> offset_of(const std::string& type, const std::string& member);
    /// The same, also for a member of a member, at any depth, unless another of that name lies as deep.
    std::optional<std::int64_t> nested_offset_of(const std::string& type, const std::string& member);
    std::optional<std::string> read(Address address, std::size_t size);
    std::optional<std::string> text_at(Address address);
    /// An int, with or without debug information.
    std::optional<std::int64_t> integer(const std::string& variable);
    void set_if_defined(const std::string& variable, int value);
    void write(Address address, const std::string& bytes);

private:
    struct Reply {
        bool done = false;
        std::string record, console;
    };
    /// Expressions for those members of a structure that are structures or unions.
    std::vector<std::string> compound_members(const std::string& expression);
    Reply ask(const std::string& command);
    Reply ask_console(const std::string& command);
    /// The next line of gdb's. A notice of a stop is also kept for `next_stop`.
    std::optional<std::string> hear(double seconds);

    pid_t process_;
    Child gdb_;
    std::deque<Stop> stops_;
    std::string breakpoint_;
};

} // namespace mpitcheck::debugger
