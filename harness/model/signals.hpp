// The names under which signals stand in findings.
#pragma once

#include <array>
#include <csignal>
#include <string>
#include <utility>

namespace mpitcheck {

inline constexpr std::array<std::pair<int, const char*>, 10> signal_names{{{SIGSEGV, "SIGSEGV"},
                                                                           {SIGBUS, "SIGBUS"},
                                                                           {SIGFPE, "SIGFPE"},
                                                                           {SIGILL, "SIGILL"},
                                                                           {SIGABRT, "SIGABRT"},
                                                                           {SIGTRAP, "SIGTRAP"},
                                                                           {SIGSYS, "SIGSYS"},
                                                                           {SIGKILL, "SIGKILL"},
                                                                           {SIGTERM, "SIGTERM"},
                                                                           {SIGPIPE, "SIGPIPE"}}};
/// That many of the first are crashes. The rest are as often the launcher's way of ending a job.
constexpr std::size_t crash_signals = 7;

inline std::string signal_name(int number)
{
    for (const auto& [known, name] : signal_names)
        if (known == number)
            return name;
    return "signal " + std::to_string(number);
}

} // namespace mpitcheck
