// Time limits that a suspended job does not use up.
#pragma once

#include <algorithm>
#include <chrono>

namespace mpitcheck {

/// For a loop that looks at it several times a second. A longer gap is time in which this process did not run.
class AwakeStopwatch {
public:
    double seconds()
    {
        constexpr double longest_gap = 0.5;
        const Clock::time_point now = Clock::now();
        seconds_ += std::min(longest_gap, std::chrono::duration<double>(now - looked_).count());
        looked_ = now;
        return seconds_;
    }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point looked_ = Clock::now();
    double seconds_ = 0;
};

} // namespace mpitcheck
