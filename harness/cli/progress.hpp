// Shows on standard error how far a run is: one line redrawn on a terminal, a plain line for each launch elsewhere.
#pragma once

#include "harness/judge/launch_log.hpp"

namespace mpitcheck {

class Progress {
public:
    explicit Progress(bool quiet);

    void expect(std::size_t cases) { total_ += cases; }
    void started(const std::string& target, const std::string& first_case);
    /// `left` of the launch's cases are to be launched again.
    void ended(const std::string& target, const LaunchLog& log, std::size_t left);
    void clear() const;

private:
    void show(const std::string& text) const;

    bool quiet_, terminal_;
    std::size_t done_ = 0, total_ = 0;
};

} // namespace mpitcheck
