#include "harness/worker/runner.hpp"

#include "harness/model/environment.hpp"
#include "harness/model/error.hpp"
#include "harness/model/signals.hpp"
#include "harness/model/stopwatch.hpp"
#include "harness/model/text.hpp"
#include "harness/sdk/crash_handler.hpp"
#include "harness/sdk/file_barrier.hpp"
#include "harness/sdk/journal.hpp"
#include "harness/sdk/reply.hpp"
#include "harness/worker/boost_bridge.hpp"
#include "harness/worker/loaded_library.hpp"

#include <csignal>
#include <cstring>

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace mpitcheck {
namespace {

using namespace sdk;
/// How long a rank that gave up a case waits for the others to finish it.
constexpr double grace_seconds = 2;

struct {
    bool tool = false, mpi = false;
    bool in_case = false;
    bool unbalanced = false; ///< something is left initialized, so that an orderly exit would be erroneous
} opened;

/// Closing what is open is a stage with findings of its own.
void begin_teardown(bool forked)
{
    static const CaseInfo teardown{.rules = {teardown_rule}};
    journal::write(message::Teardown{forked});
    begin_case(teardown, {});
    crash_handler::set_timer(worker_config().launch.timeout);
}

void close_tool()
{
    set_rule("init.finalize.balanced");
    const Unjudged unjudged;
    int code = MPI_T_ERR_MEMORY;
    for (int tries = 0; tries < 3 && is_refusal("MPI_T_finalize", code); ++tries)
        code = MPI_T_finalize();
    if (!expect_answer(answers_for("MPI_T_finalize", {}), code))
        opened.unbalanced = true;
}

/// MPI_ERRORS_ARE_FATAL, except that it leaves a record: MPICH has the launcher kill the ranks without a word.
void on_mpi_error(MPI_Comm* /*comm*/, int* code, ...)
{
    std::array<char, MPI_MAX_ERROR_STRING + 1> text{};
    int length = 0;
    PMPI_Error_string(*code, text.data(), &length);
    std::fprintf(stderr, "fatal MPI error: %s\n", text.data());
    crash_handler::record_abort("fatal error " + class_name(*code));
    PMPI_Abort(MPI_COMM_WORLD, exit_unexpected);
    crash_handler::await_end();
}

void record_fatal_errors()
{
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    PMPI_Comm_create_errhandler(on_mpi_error, &handler);
    // A twin that does not work is for a case to find.
    if (handler == MPI_ERRHANDLER_NULL)
        return;
    PMPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    PMPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    PMPI_Errhandler_free(&handler);
}

void depart()
{
    if (opened.in_case) {
        journal::write(end_of_case(Outcome::completed, ""));
        journal::write(message::Teardown{});
    }
    journal::write(message::Closed{});
    file_barrier::withdraw();
    // The launcher may answer this exit by killing rank 0, which without the driver still has to report.
    if (worker_config().standalone)
        sleep(static_cast<unsigned>(grace_seconds));
}

Outcome run_case(const LoadedPlugins& plugins, int position, const Entry& entry, bool shared,
                 const std::string& obstacle)
{
    journal::write(message::Begin{position, shared, entry.left_out});
    begin_case(*find_case(plugins.cases, entry.job.id), entry);
    crash_handler::catch_signals();
    crash_handler::set_timer(entry.timeout);
    const Clock::time_point start = Clock::now();
    opened.in_case = true;
    const Leaving left =
        obstacle.empty() ? run_unit(plugins.units.at(entry.job.id)) : Leaving{Outcome::skipped, obstacle};
    opened.in_case = false;
    message::End end = end_of_case(left.outcome, left.reason);
    end.seconds = seconds_since(start);
    std::fflush(nullptr);
    journal::write(end);
    return left.outcome;
}

/// The child's wait status; none if it had to be killed.
std::optional<int> wait_for_child(pid_t child, int lifeline, double patience)
{
    AwakeStopwatch waited;
    int status = 0;
    pollfd end{lifeline, POLLIN, 0};
    while (waited.seconds() < patience) {
        const bool closed = poll(&end, 1, 100) > 0;
        if (waitpid(child, &status, WNOHANG) == child)
            return status;
        if (closed)
            usleep(100);
    }
    kill(child, SIGKILL);
    waitpid(child, &status, 0);
    return std::nullopt;
}

void record_silent_death(std::optional<int> status)
{
    if (!status)
        journal::write(silent_death(journal::rank_state(), Outcome::timeout, "timeout"));
    else if (WIFSIGNALED(*status))
        journal::write(silent_death(journal::rank_state(), Outcome::signal, signal_name(WTERMSIG(*status))));
    else
        journal::write(
            silent_death(journal::rank_state(), Outcome::exit, fmt::format("exit({})", WEXITSTATUS(*status))));
}

/// Runs the entry in one child, and returns whether that took its whole time limit.
bool fork_case(const LoadedPlugins& plugins, int position, const Entry& entry)
{
    std::array<int, 2> ends{};
    std::fflush(nullptr);
    const pid_t child = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        journal::give_up(fmt::format("cannot fork: {}", std::strerror(errno)).c_str());
    const Descriptor lifeline(ends[0]);
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        crash_handler::watch_this_process();
        run_case(plugins, position, entry, true, "");
        if (worker_config().launch.lifecycle == Lifecycle::tool && !case_state().left_open) {
            begin_teardown(true);
            close_tool();
        }
        journal::rank_state().recorded = RankState::came_through;
        journal::leave_process(0);
    }
    close(ends[1]);
    const Clock::time_point start = Clock::now();
    const std::optional<int> status = wait_for_child(child, lifeline.get(), entry.timeout + grace_seconds);
    if (journal::rank_state().trouble[0] != '\0')
        journal::leave_process(exit_unjudged);
    if (journal::rank_state().recorded == RankState::silent) {
        record_silent_death(status);
        journal::rank_state().recorded = RankState::resumable;
    }
    return seconds_since(start) >= entry.timeout;
}

/// A sweep that dies at a subject starts over without it, at the price of a fork.
void run_forked(const LoadedPlugins& plugins, int position, Entry entry)
{
    crash_handler::set_timer(0);
    for (;;) {
        journal::rank_state().recorded = RankState::silent;
        journal::rank_state().timed_out = 0;
        const bool hung = fork_case(plugins, position, entry);
        const RankState& state = journal::rank_state();
        // The driver confirms a hang before the next cases can wait for it too.
        if (hung && state.recorded != RankState::came_through && !worker_config().standalone) {
            file_barrier::announce_death();
            journal::leave_process(exit_unexpected);
        }
        const CallSite fatal{text_of(state.rule), text_of(state.call), text_of(state.subject)};
        const bool never_returned = state.recorded == RankState::never_returned;
        if ((state.recorded != RankState::resumable && !never_returned) || fatal.subject.empty())
            return;
        Launch& launch = worker_config().launch;
        const bool again = entry.resume_after(fatal, hung || state.timed_out != 0, never_returned, launch.fatal_sites);
        if (launch.lifecycle != Lifecycle::bare) {
            launch.fatal_sites.insert(fatal);
            launch.fatal_sites.insert(entry.left_out.begin(), entry.left_out.end());
        }
        if (!again)
            return;
    }
}

} // namespace

bool runs_on_another_library()
{
    const fs::path& own = worker_config().target.library;
    std::error_code missing;
    return !own.empty() && !fs::equivalent(own, loaded_library().path, missing);
}

Library identify_running_library()
{
    // Larger than any library's own limit, since a runtime may not be the header's.
    std::string description(std::max(MPI_MAX_LIBRARY_VERSION_STRING, 16384), '\0');
    int length = 0;
    (MPI_Get_library_version)(description.data(), &length);
    Library library = identify_library(description.substr(0, description.find('\0')));
    library.standard = claimed_standard();
    const LoadedLibrary loaded = loaded_library();
    library.path = printable(loaded.path);
    library.build_id = loaded.build_id;
    if (runs_on_another_library())
        library.built_for = printable(worker_config().target.library.string());
    return library;
}

std::string claimed_standard()
{
    int version = 0;
    int subversion = 0;
    (MPI_Get_version)(&version, &subversion);
    return fmt::format("{}.{}", version, subversion);
}

void require_preloads()
{
    for (const std::string& library : preloaded_libraries())
        if (!dlopen(library.c_str(), RTLD_LAZY | RTLD_NOLOAD))
            throw HarnessError(fmt::format("{} could not be preloaded", library));
}

std::string open_lifecycle(Lifecycle lifecycle)
{
    crash_handler::watch_this_process();
    crash_handler::on_departure(depart);
    crash_handler::set_timer(worker_config().launch.timeout);
    const Unjudged unjudged;
    std::string obstacle;
    int provided = 0;
    if (lifecycle != Lifecycle::bare && lifecycle != Lifecycle::workload) {
        set_rule("init.init-thread.succeeds");
        const int code = MPI_T_init_thread(MPI_THREAD_MULTIPLE, &provided);
        opened.tool = code == MPI_SUCCESS;
        worker_config().tool_thread_level = provided;
        if (is_refusal("MPI_T_init_thread", code))
            obstacle = "MPI_T_init_thread declined with " + class_name(code);
        else if (code != MPI_SUCCESS && !journal::is_open())
            journal::give_up(("MPI_T_init_thread returned " + class_name(code)).c_str());
        else if (!EXPECT_CLASS(code, MPI_SUCCESS))
            journal::leave_process(exit_unexpected);
    }
    set_rule(launch_rule);
    crash_handler::set_timer(std::max(start_seconds, worker_config().launch.timeout));
    if (lifecycle != Lifecycle::bare && lifecycle != Lifecycle::tool) {
        const int code = std::getenv(plain_init_setting)
                             ? MPI_Init(nullptr, nullptr)
                             : MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided);
        if (code != MPI_SUCCESS)
            journal::give_up(fmt::format("{} returned {}", context().call, class_name(code)).c_str());
        opened.mpi = true;
        record_fatal_errors();
        file_barrier::allow_progress(true);
    }
    return obstacle;
}

void check_world()
{
    if (!opened.mpi)
        return;
    message::World world;
    PMPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &world.size);
    // If its group has another size, that is the library's fault, and for a case to find. MPI_Comm_size would be no
    // second opinion, since an interceptor passes it on to its twin.
    if (MPI_Group group = MPI_GROUP_NULL; world.size != worker_config().launch.np) {
        PMPI_Comm_group(MPI_COMM_WORLD, &group);
        PMPI_Group_size(group, &world.size);
        PMPI_Group_free(&group);
    }
    journal::write(world);
    if (world.size != worker_config().launch.np)
        journal::leave_process(exit_unjudged);
    if (worker_config().launch.lifecycle == Lifecycle::finalized) {
        // Failures here and in the next MPI_T_finalize are reported by the cases for the order of initialization.
        set_rule(teardown_rule);
        MPI_Finalize();
        opened = {.unbalanced = true};
    }
}

void run_entries(const LoadedPlugins& plugins, const std::string& obstacle)
{
    const Launch& launch = worker_config().launch;
    bool used = false;
    file_barrier::end_stage();
    for (int position = 0; position < std::ssize(launch.entries); ++position) {
        const Entry& entry = launch.entries[position];
        Outcome outcome = Outcome::completed;
        if (entry.fork && obstacle.empty())
            run_forked(plugins, position, entry);
        else
            outcome = run_case(plugins, position, entry, std::exchange(used, true), obstacle);
        if (launch.lifecycle == Lifecycle::bare && outcome != Outcome::completed)
            opened.unbalanced = true;
        // A rank that waits here must not be the first whose timer runs out.
        crash_handler::set_timer(entry.fork ? 0 : entry.timeout + grace_seconds);
        const bool gave_up = outcome == Outcome::aborted || outcome == Outcome::error;
        if (!file_barrier::end_stage(gave_up ? std::optional(grace_seconds) : std::nullopt))
            crash_handler::abort_job();
    }
}

void close_lifecycle()
{
    opened.unbalanced = opened.unbalanced || case_state().left_open;
    begin_teardown(false);
    if (opened.tool && !case_state().left_open)
        close_tool();
    set_rule(teardown_rule, "");
    file_barrier::allow_progress(false);
    if (opened.mpi)
        EXPECT_CLASS(MPI_Finalize(), MPI_SUCCESS);
    set_rule(teardown_rule, "");
    crash_handler::expect_exit();
    journal::write(message::Closed{});
    // An exit that the launcher takes for a failure must not come before the others have written theirs.
    file_barrier::end_stage();
}

int end_process(int status)
{
    if (opened.unbalanced)
        journal::leave_process(status);
    if (!worker_config().standalone) {
        set_rule(teardown_rule, "an exit handler");
        context().inside = true;
        crash_handler::expect_clean_exit();
    }
    return status;
}

} // namespace mpitcheck
