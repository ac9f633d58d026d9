#include "harness/launch/process.hpp"

#include "harness/launch/supervisor.hpp"
#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/json.hpp"

#include <csignal>
#include <cstring>

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

namespace mpitcheck {
namespace {

volatile std::sig_atomic_t stop_signal = 0;

std::pair<Descriptor, Descriptor> make_pipe()
{
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
        throw HarnessError(fmt::format("cannot make a pipe: {}", std::strerror(errno)));
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

} // namespace

Process::Process(const Command& command)
{
    auto [lifeline_end, lifeline] = make_pipe();
    auto [report, report_end] = make_pipe();
    supervisor_ = fork();
    if (supervisor_ < 0)
        throw HarnessError(fmt::format("cannot start a process: {}", std::strerror(errno)));
    if (supervisor_ == 0)
        run_supervisor(command, lifeline_end.get(), report_end.get());
    lifeline_ = std::move(lifeline);
    report_ = std::move(report);
}

Process::~Process()
{
    cancel();
    while (supervisor_ > 0 && waitpid(supervisor_, nullptr, 0) < 0 && errno == EINTR) {
    }
}

void Process::cancel()
{
    const Descriptor cut(std::move(lifeline_));
}

LaunchEnd Process::wait()
{
    std::string text;
    std::array<char, 4096> block{};
    for (ssize_t got = 0; (got = read(report_.get(), block.data(), block.size())) != 0;) {
        if (got > 0)
            text.append(block.data(), got);
        else if (errno != EINTR)
            break;
        else if (stop_requested())
            cancel();
    }
    return text.ends_with('\n') ? from_json<LaunchEnd>(text, "report")
                                : LaunchEnd{.trouble = "the process that watched the launch was killed"};
}

std::optional<std::size_t> Process::wait_for_any(const std::vector<Process*>& processes)
{
    std::vector<pollfd> reports(processes.size());
    for (std::size_t i = 0; i < reports.size(); ++i)
        reports[i] = {processes[i]->report_.get(), POLLIN, 0};
    while (!stop_requested()) {
        // The limit covers a signal that arrives just ahead of the wait.
        poll(reports.data(), reports.size(), 200);
        for (std::size_t i = 0; i < reports.size(); ++i)
            if (reports[i].revents != 0)
                return i;
    }
    return std::nullopt;
}

void catch_stop_signals()
{
    struct sigaction action {};
    action.sa_handler = [](int number) { stop_signal = number; };
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        struct sigaction before {};
        sigaction(number, nullptr, &before);
        if (number != SIGHUP || before.sa_handler != SIG_IGN)
            sigaction(number, &action, nullptr);
    }
    // A reader of the progress lines that goes away must not cost the results.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
}

bool stop_requested()
{
    return stop_signal != 0;
}

std::string short_temporary_pattern()
{
    constexpr std::size_t longest_base = 32;
    const char* chosen = std::getenv("TMPDIR");
    const bool usable = chosen && chosen[0] == '/' && std::strlen(chosen) <= longest_base && !std::strchr(chosen, ' ');
    return std::string(usable ? chosen : "/tmp") + "/mpit.XXXXXX";
}

TemporaryDirectory::TemporaryDirectory(const std::vector<std::string>& patterns)
{
    for (std::string pattern : patterns) {
        if (mkdtemp(pattern.data())) {
            path_ = pattern;
            return;
        }
    }
    throw HarnessError(fmt::format("cannot make a directory {}: {}", patterns.back(), std::strerror(errno)));
}

TemporaryDirectory::~TemporaryDirectory()
{
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

} // namespace mpitcheck
