// What a recorded log says about its whole run, in remarks such as "## Ranks: 4" at the top of each file.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace mpitcheck::mpiuse {

/// The first line of a recorded file.
constexpr std::string_view recorded_mark = "## Recorded by mpitcheck";

/// All are 0 in the logs of SWIFT.
struct RunFacts {
    std::uint64_t ticks_per_second = 0, ranks = 0;
    std::uint64_t collective_messages = 0, collective_bytes = 0;
    std::uint64_t one_sided_messages = 0, one_sided_bytes = 0;
};

struct Remark {
    std::string_view start; ///< the number follows
    std::uint64_t RunFacts::*fact;
};

inline constexpr std::array<Remark, 6> remarks{{
    {"## Ticks per second:", &RunFacts::ticks_per_second},
    {"## Ranks:", &RunFacts::ranks},
    {"## Collective messages left out:", &RunFacts::collective_messages},
    {"## Collective bytes left out:", &RunFacts::collective_bytes},
    {"## One-sided messages left out:", &RunFacts::one_sided_messages},
    {"## One-sided bytes left out:", &RunFacts::one_sided_bytes},
}};

} // namespace mpitcheck::mpiuse
