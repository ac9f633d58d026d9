#include "harness/caselib/timeline/timeline.hpp"

#include <mpitcheck/check.hpp>
#include <mpitcheck/ranks.hpp>

#include <algorithm>
#include <cstdio>
#include <map>

namespace mpitcheck {
namespace {

using namespace sdk;

/// Names come from logs, and are only labels: what JSON would have to escape is left out.
std::string label(std::string name)
{
    std::ranges::replace_if(
        name, [](char byte) { return byte < ' ' || byte > '~' || byte == '"' || byte == '\\'; }, '?');
    return name;
}

} // namespace

std::string output_stem(const std::string& name)
{
    static std::map<std::string, int> uses;
    const int use = ++uses[name];
    return fmt::format("{}/{}{}", launch_directory(), name, use == 1 ? "" : fmt::format("-{}", use));
}

Timeline::Timeline(const std::string& stem, bool wanted) : path_(wanted ? stem + ".trace.json" : "")
{
    if (!wanted)
        return;
    using std::chrono::nanoseconds;
    const nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
    origin_ = Clock::now();
    nanoseconds earliest = now;
    for (const std::string& time : gather_all(std::to_string(now.count())))
        earliest = std::min(earliest, nanoseconds(std::stoll(time)));
    origin_ -= now - earliest;
    part_.open(part_of(rank()));
    part_ << fmt::format(R"({{"ph":"M","name":"process_name","pid":{0},"tid":{0},"args":{{"name":"rank {0}"}}}})",
                         rank());
}

void Timeline::phase(const std::string& name, Clock::time_point start, Clock::time_point end)
{
    if (!path_.empty())
        part_ << ",\n"
              << fmt::format(R"({{"ph":"X","name":"{0}","pid":{1},"tid":{1},"ts":{2:.3f},"dur":{3:.3f}}})", label(name),
                             rank(), microseconds(start), microseconds(end) - microseconds(start));
}

void Timeline::span(const std::string& name, Clock::time_point start, Clock::time_point end,
                    const std::string& arguments)
{
    if (path_.empty())
        return;
    const std::string common =
        fmt::format(R"("cat":"request","name":"{0}","pid":{1},"tid":{1},"id2":{{"local":"0x{2:x}"}})", label(name),
                    rank(), ++spans_);
    part_ << ",\n"
          << fmt::format(R"({{"ph":"b",{},"ts":{:.3f},"args":{{{}}}}})", common, microseconds(start), arguments)
          << ",\n"
          << fmt::format(R"({{"ph":"e",{},"ts":{:.3f}}})", common, microseconds(end));
}

void Timeline::finish()
{
    if (path_.empty())
        return;
    part_.close();
    if (!part_)
        cannot_judge(fmt::format("cannot write {}; is the disk full?", part_of(rank())));
    rendezvous();
    if (rank() != 0)
        return;
    std::ofstream whole(path_);
    for (int other = 0; other < rank_count(); ++other) {
        whole << (other == 0 ? "{\"traceEvents\":[\n" : ",\n") << std::ifstream(part_of(other)).rdbuf();
        std::remove(part_of(other).c_str());
    }
    if (!(whole << "\n]}\n" << std::flush))
        cannot_judge(fmt::format("cannot write {}; is the disk full?", path_));
    record("trace", std::string_view(path_).substr(path_.rfind('/') + 1));
}

std::string Timeline::part_of(int rank) const
{
    return fmt::format("{}.{}", path_, rank);
}

double Timeline::microseconds(Clock::time_point time) const
{
    return std::chrono::duration<double, std::micro>(time - origin_).count();
}

} // namespace mpitcheck
