// Shows on standard error how far a run is: one line that is redrawn on a terminal. Elsewhere, a line now and then, or
// for each launch if it is verbose.
#pragma once

#include "harness/judge/launch_log.hpp"

#include <chrono>

namespace mpitcheck {

class Progress {
public:
    Progress(bool quiet, bool verbose);

    void expect(std::size_t cases) { total_ += cases; }
    /// Says how much work the expected cases are, on a line that stays.
    void announce(std::size_t launches) const;
    void spared(std::size_t cases) { done_ += cases; }
    void started(const std::string& target, const std::string& first_case);
    /// `left` of the launch's cases are to be launched again.
    void ended(const std::string& target, const LaunchLog& log, std::size_t left);
    void clear() const;

private:
    void show(const std::string& text) const;

    bool quiet_, verbose_, terminal_;
    std::chrono::steady_clock::time_point last_line_ = std::chrono::steady_clock::now();
    std::size_t done_ = 0, total_ = 0;
};

} // namespace mpitcheck
