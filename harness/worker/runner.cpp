#include "harness/worker/runner.hpp"

#include "harness/model/error.hpp"
#include "harness/model/text.hpp"
#include "harness/sdk/distress.hpp"
#include "harness/sdk/journal.hpp"
#include "harness/sdk/meeting.hpp"
#include "harness/worker/boost_bridge.hpp"

#include <chrono>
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
using Clock = std::chrono::steady_clock;

/// How long a rank that gave up a case waits for the others to finish it.
constexpr double grace_seconds = 2;
constexpr std::size_t max_forks = 3000;
constexpr int max_hangs = 3;

struct {
    bool tool = false, mpi = false;
    bool in_case = false;
    bool unbalanced = false; ///< something is left initialized, so that an orderly exit would be erroneous
} opened;

double seconds_since(Clock::time_point start)
{
    return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Closing what is open is a stage with findings of its own.
void begin_teardown(bool forked)
{
    static const CaseInfo teardown{.rules = {teardown_rule}};
    journal::write({.type = RecordType::teardown, .shared = forked});
    begin_case(teardown, {});
    distress::set_timer(surroundings().launch.timeout);
}

void close_tool()
{
    under("init.finalize.balanced");
    const Unjudged unjudged;
    int code = MPI_T_ERR_MEMORY;
    for (int tries = 0; tries < 3 && (code == MPI_T_ERR_MEMORY || code == MPI_T_ERR_NOT_ACCESSIBLE); ++tries)
        code = MPI_T_finalize();
    if (code == MPI_T_ERR_MEMORY || code == MPI_T_ERR_NOT_ACCESSIBLE || !EXPECT_CLASS(code, MPI_SUCCESS))
        opened.unbalanced = true;
}

/// MPI_ERRORS_ARE_FATAL, except that it leaves a record: MPICH has the launcher kill the ranks without a word.
void on_mpi_error(MPI_Comm* /*comm*/, int* code, ...)
{
    std::array<char, MPI_MAX_ERROR_STRING + 1> text{};
    int length = 0;
    PMPI_Error_string(*code, text.data(), &length);
    std::fprintf(stderr, "fatal MPI error: %s\n", text.data());
    distress::record_abort("fatal error " + class_name(*code));
    PMPI_Abort(MPI_COMM_WORLD, exit_unexpected);
    distress::await_end();
}

void record_fatal_errors()
{
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    PMPI_Comm_create_errhandler(on_mpi_error, &handler);
    PMPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    PMPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    PMPI_Errhandler_free(&handler);
}

void depart()
{
    if (opened.in_case) {
        journal::write(end_of_case(Outcome::completed, ""));
        journal::write({.type = RecordType::teardown});
    }
    journal::write({.type = RecordType::closed});
    meeting::withdraw();
}

Outcome run_case(const LoadedPlugins& plugins, int position, const Entry& entry, bool shared,
                 const std::string& obstacle)
{
    journal::write({.type = RecordType::begin, .entry = position, .shared = shared});
    begin_case(*find_case(plugins.cases, entry.job.id), entry);
    distress::catch_signals();
    distress::set_timer(entry.timeout);
    const Clock::time_point start = Clock::now();
    opened.in_case = true;
    const Leaving left =
        obstacle.empty() ? run_unit(plugins.units.at(entry.job.id)) : Leaving{Outcome::skipped, obstacle};
    opened.in_case = false;
    Record end = end_of_case(left.outcome, left.reason);
    end.seconds = seconds_since(start);
    std::fflush(nullptr);
    journal::write(end);
    return left.outcome;
}

/// The child's wait status; none if it had to be killed.
std::optional<int> wait_for_child(pid_t child, int lifeline, double patience)
{
    const Clock::time_point start = Clock::now();
    int status = 0;
    pollfd end{lifeline, POLLIN, 0};
    while (seconds_since(start) < patience) {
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
    const Whereabouts& place = journal::whereabouts();
    const std::string actual = !status                ? "timeout"
                               : WIFSIGNALED(*status) ? distress::signal_name(WTERMSIG(*status))
                                                      : fmt::format("exit({})", WEXITSTATUS(*status));
    journal::write({.type = RecordType::death,
                    .resumable = true,
                    .outcome = status ? Outcome::signal : Outcome::timeout,
                    .finding = Finding{.rule = text_of(place.rule),
                                       .subject = text_of(place.subject),
                                       .call = place.inside != 0 ? text_of(place.call) : "",
                                       .actual = actual}});
}

/// Runs the entry in one child, and returns whether that hung.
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
        distress::watch_this_process();
        run_case(plugins, position, entry, true, "");
        if (surroundings().launch.lifecycle == Lifecycle::tool && !tally().left_open) {
            begin_teardown(true);
            close_tool();
        }
        journal::whereabouts().recorded = Whereabouts::came_through;
        journal::leave_process(0);
    }
    close(ends[1]);
    const Clock::time_point start = Clock::now();
    const std::optional<int> status = wait_for_child(child, lifeline.get(), entry.timeout + grace_seconds);
    if (journal::whereabouts().trouble[0] != '\0')
        journal::leave_process(exit_unjudged);
    if (journal::whereabouts().recorded == Whereabouts::silent) {
        record_silent_death(status);
        journal::whereabouts().recorded = Whereabouts::resumable;
    }
    return seconds_since(start) >= entry.timeout;
}

/// A sweep that dies at a subject starts over without it, at the price of a fork.
void run_forked(const LoadedPlugins& plugins, int position, Entry entry)
{
    distress::set_timer(0);
    for (;;) {
        journal::whereabouts().recorded = Whereabouts::silent;
        entry.hangs += fork_case(plugins, position, entry) ? 1 : 0;
        const Whereabouts& place = journal::whereabouts();
        const std::string subject = text_of(place.subject);
        if (place.recorded != Whereabouts::resumable || subject.empty() || !entry.fatal_subjects.insert(subject).second)
            return;
        if (surroundings().launch.lifecycle != Lifecycle::bare)
            surroundings().launch.fatal_steps.insert({text_of(place.rule), text_of(place.call), subject});
        if (entry.fatal_subjects.size() > max_forks || entry.hangs > max_hangs)
            return;
    }
}

} // namespace

Library identify_running_library()
{
    // Larger than any library's own limit, since a runtime may not be the header's.
    std::string description(std::max(MPI_MAX_LIBRARY_VERSION_STRING, 16384), '\0');
    int length = 0;
    (MPI_Get_library_version)(description.data(), &length);
    Library library = identify_library(description.substr(0, description.find('\0')));
    library.standard = claimed_standard();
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
    const char* list = std::getenv("LD_PRELOAD");
    for (const std::string& group : split(list ? list : "", ':'))
        for (const std::string& library : split(group, ' '))
            if (!library.empty() && !dlopen(library.c_str(), RTLD_LAZY | RTLD_NOLOAD))
                throw HarnessError(fmt::format("{} could not be preloaded", library));
}

std::string open_lifecycle(Lifecycle lifecycle)
{
    distress::watch_this_process();
    distress::on_departure(depart);
    distress::set_timer(std::max(start_seconds, surroundings().launch.timeout));
    const Unjudged unjudged;
    std::string obstacle;
    int provided = 0;
    if (lifecycle != Lifecycle::bare && lifecycle != Lifecycle::workload) {
        under("init.init-thread.succeeds");
        const int code = MPI_T_init_thread(MPI_THREAD_MULTIPLE, &provided);
        opened.tool = code == MPI_SUCCESS;
        surroundings().tool_thread_level = provided;
        if (code == MPI_T_ERR_CANNOT_INIT || code == MPI_T_ERR_MEMORY || code == MPI_T_ERR_NOT_ACCESSIBLE)
            obstacle = "MPI_T_init_thread declined with " + class_name(code);
        else if (!EXPECT_CLASS(code, MPI_SUCCESS))
            journal::leave_process(exit_unexpected);
    }
    under(launch_rule);
    if (lifecycle != Lifecycle::bare && lifecycle != Lifecycle::tool) {
        if (const int code = MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided); code != MPI_SUCCESS)
            journal::give_up(("MPI_Init_thread returned " + class_name(code)).c_str());
        opened.mpi = true;
        record_fatal_errors();
        meeting::allow_progress(true);
    }
    return obstacle;
}

void check_world()
{
    if (!opened.mpi)
        return;
    Record world{.type = RecordType::world};
    PMPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &world.size);
    // If the two names disagree, that is the library's fault, and for a case to find.
    if (world.size != surroundings().launch.np)
        (MPI_Comm_size)(MPI_COMM_WORLD, &world.size);
    journal::write(world);
    if (world.size != surroundings().launch.np)
        journal::leave_process(exit_unjudged);
    if (surroundings().launch.lifecycle == Lifecycle::finalized) {
        // The cases about the order of initialization own what goes wrong here, and what MPI_T_finalize does next.
        under(teardown_rule);
        MPI_Finalize();
        opened = {.unbalanced = true};
    }
}

void run_entries(const LoadedPlugins& plugins, const std::string& obstacle)
{
    const Launch& launch = surroundings().launch;
    bool used = false;
    meeting::end_stage();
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
        distress::set_timer(entry.fork ? 0 : entry.timeout + grace_seconds);
        const bool gave_up = outcome == Outcome::aborted || outcome == Outcome::error;
        if (!meeting::end_stage(gave_up ? std::optional(grace_seconds) : std::nullopt))
            distress::desert();
    }
}

void close_lifecycle()
{
    opened.unbalanced = opened.unbalanced || tally().left_open;
    begin_teardown(false);
    if (opened.tool && !tally().left_open)
        close_tool();
    under(teardown_rule, "");
    meeting::allow_progress(false);
    if (opened.mpi)
        EXPECT_CLASS(MPI_Finalize(), MPI_SUCCESS);
    under(teardown_rule, "");
    distress::expect_exit();
    journal::write({.type = RecordType::closed});
    // An exit that the launcher takes for a failure must not come before the others have written theirs.
    meeting::end_stage();
}

int end_process(int status)
{
    if (opened.unbalanced)
        journal::leave_process(status);
    return status;
}

} // namespace mpitcheck
