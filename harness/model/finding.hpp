// One broken rule, with the evidence.
#pragma once

#include "harness/model/names.hpp"

#include <string>
#include <tuple>
#include <vector>

namespace mpitcheck {

struct Finding {
    std::string rule;
    Level level = Level::extension;
    Kind kind = Kind::wrong;
    int rank = 0;           ///< the lowest of `ranks`
    std::vector<int> ranks; ///< every rank that saw it; empty where that is not known
    std::vector<std::string> hosts;
    std::string subject, call;
    std::string expected;
    std::string actual;                  ///< the same in every run, since baselines match it
    std::string detail;                  ///< what may vary: addresses, counts, times
    std::string location;                ///< of the check, as file:line
    std::vector<std::string> trail;      ///< the calls that led to it, with arguments and results
    std::vector<std::string> backtrace;  ///< innermost frame first
    std::vector<std::string> last_calls; ///< of every rank, after a hang or an unexplained end
    bool unconfirmed = false;            ///< seen only in a shared or forked process, so it only warns
    bool known = false;
    std::string reason; ///< the baseline's, if known

    bool failing() const { return fails(level) && !unconfirmed; }
    /// Findings that agree in these are one, whichever ranks saw them.
    auto identity() const { return std::tie(rule, subject, call, actual, expected, level, kind); }
};

} // namespace mpitcheck
