// The launcher as MPIR shows it to a debugger. The interface calls that process the starter.
#pragma once

#include "harness/caselib/debugger/gdb.hpp"
#include "plugins/mpir/table.hpp"

namespace mpitcheck::mpir {

/// The values of MPIR_debug_state.
enum DebugState { state_null = 0, state_spawned = 1, state_aborting = 2 };

class Starter {
public:
    /// Attaches, and says that a debugger is there. Skips the case if gdb cannot be used.
    explicit Starter(Launcher& launcher);

    /// Lets it run until it reports an event, or `enough` is true, or the time is up, or it has ended. Returns the
    /// MPIR_debug_state of the event, at which it is stopped; otherwise it may still run.
    std::optional<std::int64_t> run(double seconds, const std::function<bool()>& enough);
    /// False if it has ended.
    bool stop();
    bool has_ended() const { return ended_; }
    /// How often it has called MPIR_Breakpoint in that state.
    int events(DebugState state) const;

    // These need it stopped.

    /// Skips the case if it has none of the interface's symbols.
    void require_interface();
    /// Whether it has the symbols that a table is read from.
    bool has_table();
    /// Checks the required symbols and the table's type. False if no table can be read.
    bool check_symbols();
    Table read_table(int most_entries);
    /// Asks a starter that listens on MPIR_attach_fifo to look at MPIR_being_debugged again.
    void wake();
    /// Asks for a daemon of the tool beside the ranks. False if the starter does not offer that.
    bool ask_for_daemon(const std::vector<std::string>& command);
    /// Says that the debugger goes. It has once this object is gone.
    void take_leave();
    /// Opens MPIR_debug_gate in each rank, unless the starter releases them by itself.
    void open_gates(const Job& job, const Table& table);

private:
    /// Where the members are in an entry of the table.
    struct Layout {
        std::int64_t size, host, executable, pid, pid_size;
    };
    std::optional<Layout> described_layout();
    void announce();
    std::optional<std::int64_t> handle(debugger::Stop stop);

    Launcher& launcher_;
    debugger::Gdb gdb_;
    bool running_ = false;
    bool ended_ = false;
    std::vector<std::int64_t> states_;
};

} // namespace mpitcheck::mpir
