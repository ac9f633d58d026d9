#include "harness/model/plan.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <ctime>
#include <fstream>
#include <utility>

#include <fmt/chrono.h>
#include <sys/utsname.h>

namespace mpitcheck {

Origin Origin::now()
{
    utsname kernel{};
    uname(&kernel);
    std::string system = fmt::format("{} {} {}", kernel.sysname, kernel.release, kernel.machine);
    std::ifstream release("/etc/os-release");
    for (std::string line; std::getline(release, line);)
        if (glob_match("PRETTY_NAME=\"*\"", line))
            system = fmt::format("{}, {}", split(line, '"').at(1), system);
    return {fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))), system, PACKAGE_VERSION};
}

bool Entry::resume_after(const CallSite& fatal, bool hung, bool never_returned, const std::set<CallSite>& fatal_sites)
{
    // These limits keep a library that crashes on everything from costing a process, or a timeout, for each variable.
    constexpr std::size_t max_launches = 100;
    constexpr std::size_t max_forks = 3000;
    constexpr int max_hangs = 3;
    constexpr std::size_t max_strikes = 4;
    if (fatal.subject.empty() || !fatal_subjects.insert(fatal.subject).second)
        return false;
    hangs += hung ? 1 : 0;
    const CallSite everywhere = on_every_subject(fatal);
    if (!never_returned || (!strikes.empty() && on_every_subject(strikes.front()) != everywhere))
        strikes.clear();
    if (never_returned)
        strikes.push_back(fatal);
    if (never_returned && (strikes.size() >= max_strikes || fatal_sites.contains(everywhere))) {
        // Their other steps can still be checked.
        for (const CallSite& strike : std::exchange(strikes, {}))
            fatal_subjects.erase(strike.subject);
        return left_out.insert(everywhere).second;
    }
    return fatal_subjects.size() <= (fork ? max_forks : max_launches) && hangs <= max_hangs;
}

std::size_t Entry::first_subject(std::size_t count) const
{
    switch (count == 0 ? 0 : strikes.size()) {
    case 1: return count - 1;
    case 2: return count / 2;
    case 3: return count / 4;
    default: return 0;
    }
}

} // namespace mpitcheck
