// Measuring time.
#pragma once

#include <algorithm>
#include <chrono>

namespace mpitcheck {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point start)
{
    return std::chrono::duration<double>(Clock::now() - start).count();
}

/// For a limit that a suspended job does not use up. Read it several times a second: longer gaps are not counted.
class AwakeStopwatch {
public:
    double seconds()
    {
        constexpr double longest_gap = 0.5;
        seconds_ += std::min(longest_gap, seconds_since(looked_));
        looked_ = Clock::now();
        return seconds_;
    }

private:
    Clock::time_point looked_ = Clock::now();
    double seconds_ = 0;
};

} // namespace mpitcheck
