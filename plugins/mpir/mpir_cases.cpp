// A debugger that finds the ranks through MPIR.
#include "plugins/mpir/cases.hpp"

#include "harness/caselib/debugger/debugger_case.hpp"
#include "plugins/mpir/starter.hpp"

#include <algorithm>

namespace mpitcheck::mpir {
namespace {

using namespace debugger;
using namespace sdk;

/// Lets it run on through any further events.
void run_until(Starter& starter, const std::function<bool()>& enough)
{
    constexpr int most_events = 100;
    for (int events = 0; events < most_events && starter.run(patience(), enough); ++events) {
    }
}

/// The launcher's status, if it ends.
std::optional<int> finish(const Job& job, Launcher& launcher, Starter& starter)
{
    job.let_finish();
    run_until(starter, [] { return false; });
    if (starter.has_ended())
        eventually(patience(), [&] { return launcher.status().has_value(); });
    return launcher.status();
}

void check_finish(const Job& job, Launcher& launcher, Starter& starter)
{
    check_ending("mpir.job.ends", job, finish(job, launcher, starter));
    under("mpir.job.ends", "");
    EXPECT(starter.events(state_aborting) == 0, "no report of an abort", "MPIR_DEBUG_ABORTING");
}

/// On a job of its own. Skips the case if the launcher has no MPIR, and ends it if that cannot be used.
double look_at_launcher()
{
    const Job job;
    Launcher launcher(job);
    const double seconds_to_start = start_plainly(job, launcher);
    bool usable = false;
    {
        Starter starter(launcher);
        starter.require_interface();
        usable = starter.check_symbols();
        finish(job, launcher, starter);
    }
    if (!usable)
        abandon();
    return seconds_to_start;
}

std::string describe_wrong_event(std::optional<std::int64_t> state, const Starter& starter)
{
    if (state)
        return *state == state_aborting ? "MPIR_DEBUG_ABORTING" : "an undefined state";
    if (starter.events(state_null) > 0)
        return "MPIR_NULL";
    return starter.has_ended() ? "the launcher ended without reaching it" : "it is not reached";
}

bool is_filled(const Table& table, const Job& job)
{
    return std::ranges::count_if(table.entries, [](const TableEntry& entry) { return entry.pid != 0; }) == job.size();
}

/// A launcher may fill its table only when it notices the debugger.
void check_running_job(const char* rule, const Job& job, Starter& starter)
{
    Table table = starter.read_table(job.size());
    if (!is_filled(table, job))
        starter.wake();
    constexpr double seconds_between_looks = 0.1;
    for (int look = 0; !is_filled(table, job) && look * seconds_between_looks < patience(); ++look) {
        starter.run(seconds_between_looks, [] { return false; });
        if (!starter.stop())
            break;
        table = starter.read_table(job.size());
    }
    under(rule, "");
    if (EXPECT(table.size != 0, "a table of the running job", "an empty table"))
        check_table("mpir", table, job.reports());
}

void require_table(Starter& starter)
{
    starter.require_interface();
    if (!starter.has_table())
        skip("the launcher lacks some of the symbols; see mpir/attach");
}

/// One debugger after another attaches to a running job, does that, and leaves. The job must then end as ever.
void come_and_go(const std::function<void(const Job&, Starter&)>& visit)
{
    const Job job;
    Launcher launcher(job);
    start_plainly(job, launcher);
    for (const char* debugger : {"the first debugger", "the second debugger", "the third debugger"}) {
        if (launcher.status())
            break;
        Starter starter(launcher);
        require_table(starter);
        with_subject(debugger, [&] { visit(job, starter); });
        starter.take_leave();
    }
    finish_and_check("mpir.job.ends", job, launcher);
}

/// Has the launcher run a shell that writes down its argument, and checks that it did.
void check_daemon(const Job& job, Starter& starter)
{
    static int daemons = 0;
    const fs::path file = job.directory() / fmt::format("daemon-{}", ++daemons);
    const std::string argument = "two words";
    replace_file(file, "");
    if (!starter.ask_for_daemon({"/bin/sh", "-c", R"(echo "$1" >>"$0")", file.string(), argument}))
        skip("the launcher does not offer to start the daemons of a tool");
    starter.wake();
    run_until(starter, [&] { return read_file(file).ends_with('\n'); });
    under("mpir.daemons.started", "");
    if (EXPECT(!read_file(file).empty(), "a daemon on the hosts of the job", "no daemon"))
        EXPECT(read_file(file).starts_with(argument + '\n'), "a daemon with the tool's arguments", "other arguments");
}

} // namespace

void launch_through_mpir()
{
    const double seconds_to_start = look_at_launcher();
    const Job job;
    Launcher launcher(job);
    Starter starter(launcher);
    launcher.release();
    const std::optional<std::int64_t> state = starter.run(patience(), [] { return false; });
    under("mpir.launch.breakpoint", "");
    if (!EXPECT(state == state_spawned, "MPIR_Breakpoint, in the state MPIR_DEBUG_SPAWNED",
                describe_wrong_event(state, starter)))
        return;
    const Table table = starter.read_table(job.size());
    check_hold("mpir.launch.hold", job, seconds_to_start);

    starter.open_gates(job, table);
    run_until(starter, [&] { return job.has_started(); });
    under("mpir.job.ends", "");
    if (!EXPECT(job.has_started(), "every rank to leave MPI_Init once it is released", "a rank did not leave it"))
        return;
    check_table("mpir", table, job.reports());
    check_finish(job, launcher, starter);
}

void attach_through_mpir()
{
    const Job job;
    Launcher launcher(job);
    start_plainly(job, launcher);
    Starter starter(launcher);
    starter.require_interface();
    if (!starter.check_symbols())
        return;
    check_running_job("mpir.attach.table", job, starter);
    check_finish(job, launcher, starter);
}

void come_and_go_through_mpir()
{
    come_and_go([](const Job& job, Starter& starter) {
        // The launcher is to notice each debugger, also where its table is filled already.
        constexpr double seconds_to_notice = 0.1;
        starter.wake();
        starter.run(seconds_to_notice, [] { return false; });
        if (starter.stop())
            check_running_job("mpir.attach.again", job, starter);
    });
}

void start_daemons_through_mpir()
{
    come_and_go(check_daemon);
}

void attach_to_shapes_through_mpir(Shapes shapes)
{
    for_each_running_job(shapes(try_plain_job()), [](const Job& job, Launcher& launcher) {
        Starter starter(launcher);
        require_table(starter);
        check_running_job("mpir.attach.table", job, starter);
        check_finish(job, launcher, starter);
    });
}

} // namespace mpitcheck::mpir
