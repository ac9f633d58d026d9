// Making threads meet inside one short call, which on a busy machine takes more than starting them together.
#pragma once

#include "harness/caselib/common/phases.hpp"

#include <chrono>

namespace mpitcheck::sdk {

/// With the parameters `threads` and `milliseconds`.
Trait racing(int milliseconds = 30);

/// Counts how often a thread's call follows another thread's, over as many rounds as it takes.
class Collisions {
public:
    struct Round {
        long successes;
        int failure; ///< the code of some call that failed, or MPI_SUCCESS
    };

    Collisions();

    /// True until the threads have met often, or their time is up: 100 times `milliseconds`, at most 3 seconds.
    bool more_needed() const;
    /// Each thread repeats the call some thousand times, or until it fails. It is not traced, or they would hardly
    /// meet.
    Round race(const std::function<int()>& call);
    static long calls_per_round();

private:
    std::chrono::steady_clock::time_point deadline_;
    long rounds_ = 0, meetings_ = 0;
};

} // namespace mpitcheck::sdk
