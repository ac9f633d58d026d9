#include "harness/schedule/progress.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

namespace mpitcheck {
namespace {

constexpr const char* erase_line = "\r\033[K";
constexpr std::chrono::seconds between_lines(20);

bool is_terminal()
{
    const char* kind = std::getenv("TERM");
    return isatty(STDERR_FILENO) != 0 && (!kind || std::string_view(kind) != "dumb");
}

} // namespace

Progress::Progress(bool quiet, bool verbose) : quiet_(quiet), verbose_(verbose), terminal_(is_terminal()) {}

void Progress::show(const std::string& text) const
{
    if (quiet_)
        return;
    const std::string line =
        fmt::format("[{:>{}}/{}] {}", std::min(done_, total_), std::to_string(total_).size(), total_, text);
    winsize window{};
    const bool sized = terminal_ && ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 1;
    write_all(STDERR_FILENO, terminal_ ? erase_line + printable(line.substr(0, sized ? window.ws_col - 1 : 79))
                                       : printable(line) + '\n');
}

void Progress::announce(std::size_t launches) const
{
    if (!quiet_ && launches > 0)
        write_all(STDERR_FILENO, fmt::format("Running {} in {} {}; a failure may change that number.\n",
                                             counted(total_, "case"), launches, launches == 1 ? "launch" : "launches"));
}

void Progress::started(const std::string& target, const std::string& first_case)
{
    if (terminal_)
        show(target + "  " + first_case);
}

void Progress::ended(const std::string& target, const LaunchLog& log, std::size_t left)
{
    const std::vector<Entry>& entries = log.launch.entries;
    const std::size_t finished = entries.size() - std::min(left, entries.size());
    done_ += finished;
    const auto now = std::chrono::steady_clock::now();
    if (finished == 0 || (!terminal_ && !verbose_ && now < last_line_ + between_lines))
        return;
    last_line_ = now;
    show(fmt::format("{}  {}{}, {}", target, entries.front().job.id,
                     finished > 1 ? fmt::format(" and {} more", finished - 1) : "",
                     counted(entries.front().job.np, "rank")));
}

void Progress::clear() const
{
    if (!quiet_)
        write_all(STDERR_FILENO, terminal_ ? erase_line : "");
}

} // namespace mpitcheck
