#include "plugins/mpir/starter.hpp"

#include "harness/caselib/debugger/debugger_case.hpp"
#include "harness/model/stopwatch.hpp"

#include <algorithm>
#include <array>
#include <span>

#include <fcntl.h>

namespace mpitcheck::mpir {
namespace {

using namespace debugger;
using namespace sdk;

constexpr std::array essential_symbols{"MPIR_proctable", "MPIR_proctable_size", "MPIR_debug_state", "MPIR_Breakpoint"};

/// An entry as the interface declares it, for a starter whose debug information does not say.
struct DeclaredEntry {
    char* host_name;
    char* executable_name;
    int pid;
};

Gdb attach(pid_t process)
{
    try {
        return {gdb_program(), process};
    } catch (const NoDebugger& error) {
        skip(error.what());
    }
}

} // namespace

Starter::Starter(Launcher& launcher) : launcher_(launcher), gdb_(attach(launcher.pid()))
{
    gdb_.stop_at_new_code();
    announce();
}

std::optional<std::int64_t> Starter::run(double seconds, const std::function<bool()>& enough)
{
    for (AwakeStopwatch waited; !ended_;) {
        if (!std::exchange(running_, true))
            gdb_.resume();
        if (const std::optional<Stop> stop = gdb_.next_stop(0.01)) {
            const std::optional<std::int64_t> state = handle(*stop);
            if (state.value_or(state_null) != state_null)
                return state;
        }
        if (enough() || waited.seconds() > seconds)
            break;
    }
    return std::nullopt;
}

bool Starter::stop()
{
    if (running_)
        handle(gdb_.interrupt());
    return !ended_;
}

int Starter::events(DebugState state) const
{
    return static_cast<int>(std::ranges::count(states_, state));
}

void Starter::require_interface()
{
    if (std::ranges::any_of(essential_symbols, [&](const char* name) { return gdb_.address_of(name).has_value(); }))
        return;
    skip(fmt::format("the launcher {} has no MPIR symbols; use one that is not stripped, or install its debug symbols. "
                     "Open MPI 5 has PMIx instead, for the cases mpir/pmix/*",
                     launcher_.program()));
}

bool Starter::has_table()
{
    return std::ranges::all_of(essential_symbols, [&](const char* name) { return gdb_.address_of(name).has_value(); });
}

bool Starter::check_symbols()
{
    const auto is_defined = [&](const char* name) {
        bool defined = false;
        with_subject(name, [&] {
            under("mpir.symbols.defined", "");
            defined = EXPECT(gdb_.address_of(name), "a symbol of the launcher", "missing");
        });
        return defined;
    };
    is_defined("MPIR_i_am_starter");
    if (std::ranges::count_if(essential_symbols, is_defined) < std::ssize(essential_symbols))
        return false;
    with_subject(gdb_.file_of("MPIR_proctable"), [&] {
        under("mpir.table.type", "");
        EXPECT(described_layout(), "debug information on MPIR_PROCDESC, with host_name, executable_name and pid",
               gdb_.has_type("MPIR_proctable") ? "a type without those members" : "no debug information",
               "build that file with -g and do not strip it, or install its debug symbols");
    });
    return true;
}

Table Starter::read_table(int most_entries)
{
    const Layout layout = described_layout().value_or(Layout{sizeof(DeclaredEntry), offsetof(DeclaredEntry, host_name),
                                                             offsetof(DeclaredEntry, executable_name),
                                                             offsetof(DeclaredEntry, pid), sizeof(DeclaredEntry::pid)});
    const auto value_at = [&](const char* type, std::int64_t address) {
        return gdb_.value_of(fmt::format("*({} *) {}", type, address));
    };
    Table table{gdb_.integer("MPIR_proctable_size").value_or(0)};
    const std::int64_t first = gdb_.value_of("*(void **) &MPIR_proctable").value_or(0);
    for (std::int64_t index = 0; index < std::min<std::int64_t>(table.size, most_entries); ++index) {
        const std::int64_t entry = first + index * layout.size;
        const auto host = value_at("void *", entry + layout.host);
        const auto executable = value_at("void *", entry + layout.executable);
        const auto pid = value_at(layout.pid_size == sizeof(long) ? "long" : "int", entry + layout.pid);
        if (!host || !executable || !pid)
            break;
        table.entries.push_back({gdb_.text_at(*host), gdb_.text_at(*executable), *pid});
    }
    return table;
}

void Starter::wake()
{
    const std::optional<Address> name = gdb_.address_of("MPIR_attach_fifo");
    const std::string path = name ? gdb_.text_at(*name).value_or("") : "";
    if (std::error_code missing; fs::is_fifo(path, missing))
        write_all(Descriptor(open(path.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC)).get(), "\1");
}

bool Starter::ask_for_daemon(const std::vector<std::string>& command)
{
    constexpr std::size_t room_for_arguments = 1024;
    const std::optional<Address> path = gdb_.address_of("MPIR_executable_path");
    const std::optional<Address> arguments = gdb_.address_of("MPIR_server_arguments");
    if (!path || !arguments)
        return false;
    std::string list;
    for (const std::string& word : std::span(command).subspan(1))
        list += word + '\0';
    if (list.size() >= room_for_arguments)
        skip("the path of the output directory is too long for the arguments of a daemon; choose another --out");
    list.resize(room_for_arguments);
    gdb_.write(*path, command.front() + '\0');
    gdb_.write(*arguments, list);
    return true;
}

void Starter::take_leave()
{
    if (stop())
        gdb_.set_if_defined("MPIR_being_debugged", 0);
}

void Starter::open_gates(const Job& job, const Table& table)
{
    if (gdb_.address_of("MPIR_partial_attach_ok"))
        return;
    for (const TableEntry& entry : table.entries) {
        const auto pid = static_cast<pid_t>(entry.pid);
        // The table is under test, so it may name any process.
        if (job.owns(pid) && pid != launcher_.pid())
            attach(pid).set_if_defined("MPIR_debug_gate", 1);
        else if (entry.host && !is_this_host(*entry.host))
            skip("the launcher lacks MPIR_partial_attach_ok, so each rank must be attached to; run on one host");
    }
}

std::optional<Starter::Layout> Starter::described_layout()
{
    for (const std::string entry : {"MPIR_proctable", "((MPIR_PROCDESC *) 0)"}) {
        const auto offset_of = [&](const char* member) {
            return gdb_.value_of(fmt::format("(char *) &{0}->{1} - (char *) {0}", entry, member));
        };
        const auto size = gdb_.size_of('*' + entry);
        const auto host = offset_of("host_name");
        const auto executable = offset_of("executable_name");
        const auto pid = offset_of("pid");
        const auto pid_size = gdb_.size_of(entry + "->pid");
        if (size && host && executable && pid && pid_size)
            return Layout{*size, *host, *executable, *pid, *pid_size};
    }
    return std::nullopt;
}

// The symbols may be in a library that comes later, or in a program that a script becomes.
void Starter::announce()
{
    gdb_.set_if_defined("MPIR_being_debugged", 1);
    gdb_.break_at("MPIR_Breakpoint");
}

std::optional<std::int64_t> Starter::handle(Stop stop)
{
    running_ = false;
    ended_ = stop == Stop::ended;
    if (stop == Stop::new_code)
        announce();
    if (stop != Stop::breakpoint)
        return std::nullopt;
    return states_.emplace_back(gdb_.integer("MPIR_debug_state").value_or(state_null));
}

} // namespace mpitcheck::mpir
