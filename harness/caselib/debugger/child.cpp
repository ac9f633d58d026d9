#include "harness/caselib/debugger/child.hpp"

#include "harness/model/format.hpp"
#include "harness/model/signals.hpp"
#include "harness/model/spawn.hpp"
#include "harness/model/stopwatch.hpp"

#include <array>
#include <system_error>

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace mpitcheck::debugger {
namespace {

constexpr int pause_milliseconds = 5;
constexpr double seconds_to_leave = 3;

} // namespace

bool eventually(double seconds, const std::function<bool()>& condition)
{
    for (AwakeStopwatch waited; !condition(); usleep(pause_milliseconds * 1000))
        if (waited.seconds() > seconds)
            return false;
    return true;
}

std::string ending_of(int status)
{
    if (WIFEXITED(status))
        return fmt::format("exit code {}", WEXITSTATUS(status));
    return signal_name(WTERMSIG(status));
}

Child::Child(const std::vector<std::string>& command)
{
    // Unlike a pipe, a socket can be written without the risk of SIGPIPE.
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw std::system_error(errno, std::generic_category(), "cannot run " + command.front());
    channel_ = Descriptor(ends[0]);
    const Descriptor theirs(ends[1]);
    pid_ = spawn(command, theirs.get(), {STDIN_FILENO, STDOUT_FILENO});
}

Child::~Child()
{
    if (status())
        return;
    kill(pid_, SIGTERM);
    kill(pid_, SIGCONT);
    if (ends_soon())
        return;
    kill(pid_, SIGKILL);
    ends_soon();
}

void Child::say(const std::string& line)
{
    const std::string text = line + '\n';
    send(channel_.get(), text.data(), text.size(), MSG_NOSIGNAL);
}

std::optional<std::string> Child::hear(double seconds)
{
    AwakeStopwatch waited;
    while (unread_.find('\n') == std::string::npos) {
        if (closed_ || waited.seconds() > seconds)
            return std::nullopt;
        pollfd readable{channel_.get(), POLLIN, 0};
        if (poll(&readable, 1, pause_milliseconds) <= 0)
            continue;
        std::array<char, 4096> bytes{};
        const ssize_t count = read(channel_.get(), bytes.data(), bytes.size());
        if (count > 0)
            unread_.append(bytes.data(), static_cast<std::size_t>(count));
        else if (count == 0 || errno != EINTR)
            closed_ = true;
    }
    std::string line = unread_.substr(0, unread_.find('\n'));
    unread_.erase(0, line.size() + 1);
    return line;
}

void Child::hang_up()
{
    shutdown(channel_.get(), SHUT_WR);
    ends_soon();
}

std::optional<int> Child::status()
{
    if (int reaped = 0; !status_ && waitpid(pid_, &reaped, WNOHANG) == pid_)
        status_ = reaped;
    return status_;
}

bool Child::ends_soon()
{
    return eventually(seconds_to_leave, [&] { return status().has_value(); });
}

} // namespace mpitcheck::debugger
