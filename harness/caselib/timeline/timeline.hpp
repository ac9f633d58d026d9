// What the ranks did and when, as one file in the Trace Event format that Perfetto opens, with a process for each rank.
// Ranks are aligned by their system clocks. All ranks make a Timeline and finish it together.
#pragma once

#include "harness/model/stopwatch.hpp"

#include <fstream>
#include <string>

namespace mpitcheck {

/// A path in the launch's directory for a case's files to start with. It differs each time, and alike on all ranks.
std::string output_stem(const std::string& name);

class Timeline {
public:
    /// Writes `stem`.trace.json, or nothing unless `wanted`.
    Timeline(const std::string& stem, bool wanted);

    /// Phases may nest, but not overlap.
    void phase(const std::string& name, Clock::time_point start, Clock::time_point end);
    /// Spans may overlap. `arguments` are the members of a JSON object.
    void span(const std::string& name, Clock::time_point start, Clock::time_point end, const std::string& arguments);

    /// Joins the ranks' parts, and records the file's name as the value `trace`.
    void finish();

private:
    std::string part_of(int rank) const;
    double microseconds(Clock::time_point time) const;

    std::string path_;
    std::ofstream part_;
    Clock::time_point origin_;
    long spans_ = 0;
};

} // namespace mpitcheck
