#include "harness/launch/supervisor.hpp"

#include "harness/launch/turn_taking.hpp"
#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/json.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/record.hpp"
#include "harness/model/spawn.hpp"
#include "harness/model/stopwatch.hpp"
#include "harness/model/text.hpp"

#include <chrono>
#include <csignal>
#include <cstring>
#include <fstream>
#include <sstream>

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

namespace mpitcheck {
namespace {

using Seconds = std::chrono::duration<double>;

/// The ranks' own timers come first, since only they can take a backtrace.
constexpr double stall_margin_seconds = 5;
/// For the launcher to end the ranks on other hosts.
constexpr Seconds grace{2};

/// Keeps the start and the end of a stream.
class CappedLog {
public:
    explicit CappedLog(const fs::path& path) : file_(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666))
    {
    }

    /// Takes what is there to read; false at the end of the stream.
    bool drain(int source)
    {
        std::array<char, 65536> block; // NOLINT: filled by read
        const ssize_t got = read(source, block.data(), block.size());
        std::string_view bytes(block.data(), std::max<ssize_t>(got, 0));
        if (const std::size_t mark = bytes.find(cannot_record_mark); mark != std::string_view::npos) {
            const std::string_view rest = bytes.substr(mark + cannot_record_mark.size());
            cannot_record_ = printable(rest.substr(0, rest.find('\n')));
        }
        const std::size_t room = half - std::min(half, seen_);
        seen_ += bytes.size();
        write_all(file_.get(), bytes.substr(0, room));
        tail_ += bytes.substr(std::min(room, bytes.size()));
        if (tail_.size() > 2 * half)
            tail_.erase(0, tail_.size() - half);
        return got > 0;
    }

    /// Why a rank cannot keep records, if one has said so. MPICH's launcher would let the others wait for it.
    const std::string& cannot_record() const { return cannot_record_; }

    void finish()
    {
        if (seen_ > 2 * half)
            write_all(file_.get(), fmt::format("\n[mpitcheck: {} bytes of output left out]\n", seen_ - 2 * half));
        write_all(file_.get(), std::string_view(tail_).substr(tail_.size() - std::min(half, tail_.size())));
    }

private:
    static constexpr std::size_t half = max_output_bytes / 2;
    Descriptor file_;
    std::string tail_;
    std::size_t seen_ = 0;
    std::string cannot_record_;
};

struct ProcessStatus {
    bool stopped = false;
    pid_t parent = 0;
};

ProcessStatus status_of(pid_t process)
{
    std::string status;
    std::getline(std::ifstream(fmt::format("/proc/{}/stat", process)), status, '\0');
    // The name is in brackets, and may hold anything.
    std::istringstream rest(status.substr(status.rfind(')') + 1));
    char state = 0;
    pid_t parent = 0;
    rest >> state >> parent;
    return {state == 'T', parent};
}

/// Notices when the ranks have stopped writing records. Time in which the job is suspended does not count.
class StallWatch {
public:
    explicit StallWatch(const Command& command) : command_(command) {}

    bool stalled()
    {
        const double now = awake_.seconds();
        if (command_.time_limit)
            return now > *command_.time_limit;
        if (now - looked_ < 1)
            return false;
        looked_ = now;
        std::uintmax_t size = 0;
        std::error_code gone;
        for (const fs::path& file : files_in(command_.directory, ".jsonl"))
            size += fs::file_size(file, gone);
        // Whoever suspends the driver and its ranks may miss this process, which has a session of its own.
        if (std::exchange(size_, size) != size || status_of(getppid()).stopped)
            moved_ = now;
        begun_ = begun_ || a_case_has_begun();
        const double patience = begun_ ? command_.patience : std::max(command_.patience, start_seconds);
        return now - moved_ > patience + stall_margin_seconds;
    }

private:
    bool a_case_has_begun() const
    {
        std::ifstream records(command_.directory / "rank-0.jsonl");
        try {
            for (std::string line; std::getline(records, line);)
                if (std::holds_alternative<message::Begin>(from_json<Record>(line, "")))
                    return true;
        } catch (const UsageError&) {
            // The line is still being written.
            return false;
        }
        return false;
    }

    const Command& command_;
    AwakeStopwatch awake_;
    double looked_ = 0, moved_ = 0;
    std::uintmax_t size_ = 0;
    bool begun_ = false;
};

/// Else the lifelines of the other supervisors would stay open when the driver closes them.
void close_inherited(int lifeline, int report)
{
    for (const fs::path& entry : files_in("/proc/self/fd", ""))
        if (const auto number = parse_integer(entry.filename().string());
            number && *number != lifeline && *number != report)
            close(static_cast<int>(*number));
    for (int standard = 0; standard <= STDERR_FILENO; ++standard)
        open("/dev/null", O_RDWR);
}

pid_t start(const Command& command, const fs::path& temporary, int output)
{
    if (command.private_tmpdir)
        setenv("TMPDIR", temporary.c_str(), 1);
    for (const auto& [name, value] : command.env)
        setenv(name.c_str(), value.c_str(), 1);
    return spawn(command.words, output, {STDOUT_FILENO, STDERR_FILENO});
}

std::vector<pid_t> children()
{
    std::vector<pid_t> found;
    for (const fs::path& entry : files_in("/proc", "")) {
        const auto process = static_cast<pid_t>(parse_integer(entry.filename().string()).value_or(0));
        if (process > 0 && status_of(process).parent == getpid())
            found.push_back(process);
    }
    return found;
}

/// Only a launcher can end its ranks on other hosts, and a debugger that has gone may have left it stopped.
void ask_orphans_to_end()
{
    const Clock::time_point start = Clock::now();
    std::set<pid_t> asked;
    for (pid_t reaped = 0; (reaped = waitpid(-1, nullptr, WNOHANG)) >= 0 && Clock::now() - start < grace;) {
        if (reaped > 0)
            continue;
        for (const pid_t child : children()) {
            if (asked.insert(child).second)
                kill(child, SIGTERM);
            kill(child, SIGCONT);
        }
        usleep(10'000);
    }
}

/// The orphans of each generation become this process's children in turn.
void kill_descendants()
{
    const Clock::time_point limit = Clock::now() + std::chrono::seconds(10);
    for (pid_t reaped = 0; (reaped = waitpid(-1, nullptr, WNOHANG)) >= 0 && Clock::now() < limit;) {
        if (reaped > 0)
            continue;
        for (const pid_t child : children())
            kill(child, SIGKILL);
        usleep(1000);
    }
}

void remove_leftovers(const fs::path& directory)
{
    std::ifstream list(directory / stored::leftovers);
    std::error_code ignored;
    for (std::string path; std::getline(list, path, '\0');)
        fs::remove_all(path, ignored);
}

LaunchEnd supervise(const Command& command, int lifeline)
{
    const TemporaryDirectory temporary;
    sigset_t watched;
    sigemptyset(&watched);
    for (const int number : {SIGCHLD, SIGTERM, SIGINT, SIGHUP})
        sigaddset(&watched, number);
    std::signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &watched, nullptr);
    const Descriptor signals(signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK));
    std::array<int, 2> output{};
    if (!signals || pipe2(output.data(), O_CLOEXEC) != 0)
        throw HarnessError(fmt::format("cannot watch a launch: {}", std::strerror(errno)));
    CappedLog log(command.directory / stored::output);
    const pid_t child = start(command, temporary.path(), output[1]);
    close(output[1]);
    const std::vector<std::jthread> wakers = make_ranks_take_turns(command.ranks);

    LaunchEnd end;
    StallWatch watch(command);
    std::optional<Clock::time_point> told_to_stop;
    std::array<pollfd, 3> sources{{{output[0], POLLIN, 0}, {lifeline, POLLIN, 0}, {signals.get(), POLLIN, 0}}};
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0 && (!told_to_stop || Clock::now() - *told_to_stop < grace)) {
        poll(sources.data(), sources.size(), 250);
        if (sources[0].revents != 0 && !log.drain(output[0]))
            sources[0].fd = -1;
        bool stop = sources[1].revents != 0;
        for (signalfd_siginfo info{}; read(signals.get(), &info, sizeof info) > 0;)
            stop = stop || info.ssi_signo != SIGCHLD;
        if (!told_to_stop && (stop || !log.cannot_record().empty() || watch.stalled())) {
            (stop ? end.interrupted : end.stalled) = true;
            kill(child, SIGTERM);
            told_to_stop = Clock::now();
        }
        if (stop)
            sources[1].fd = -1;
    }
    if (!told_to_stop) {
        end.code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
        end.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    }
    if (command.may_orphan_launcher)
        ask_orphans_to_end();
    kill_descendants();
    fcntl(output[0], F_SETFL, O_NONBLOCK);
    while (log.drain(output[0])) {
    }
    log.finish();
    end.trouble = log.cannot_record();
    remove_leftovers(command.directory);
    return end;
}

} // namespace

void run_supervisor(const Command& command, int lifeline, int report)
{
    // Its own session keeps Ctrl-C from reaching the launcher ahead of the driver.
    setsid();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    std::signal(SIGPIPE, SIG_IGN);
    close_inherited(lifeline, report);
    LaunchEnd end;
    try {
        end = supervise(command, lifeline);
    } catch (const std::exception& error) {
        kill_descendants();
        end.trouble = error.what();
    }
    try {
        replace_file(command.directory / stored::launch_end, to_json(end));
    } catch (const HarnessError& error) {
        end.trouble = error.what();
    }
    write_all(report, to_json(end));
    _exit(0);
}

} // namespace mpitcheck
