#include "plugins/pml-monitoring/compare.hpp"

#include "harness/traffic/monitoring_names.hpp"

#include <mpitcheck/check.hpp>
#include <mpitcheck/narrowing.hpp>
#include <mpitcheck/ranks.hpp>

#include <algorithm>
#include <cstdlib>

namespace mpitcheck::monitoring {
namespace {

using namespace sdk;

std::string count_of(const CollectiveSum& sum)
{
    return sum.prefix + std::string("_count");
}

std::string size_of(const CollectiveSum& sum)
{
    return sum.prefix + std::string("_size");
}

// In words that stay the same at every rank count, so that a baseline can tell one miscount from another.
const char* departure(const Flow& actual, const Flow& expected)
{
    if (actual == expected)
        return "booked to other peers";
    if (actual == Flow{})
        return "nothing counted";
    if (actual.messages != expected.messages)
        return actual.messages < expected.messages ? "too few messages" : "too many messages";
    return actual.bytes < expected.bytes ? "too few bytes" : "too many bytes";
}

} // namespace

std::vector<std::string> counting_pvars()
{
    std::vector<std::string> names;
    for (Channel channel : channels)
        names.insert(names.end(), {monitoring_pvars[channel].messages, monitoring_pvars[channel].bytes});
    for (const CollectiveSum& sum : collective_sums)
        names.insert(names.end(), {count_of(sum), size_of(sum)});
    return names;
}

void require_monitoring(int mode)
{
    const char* set = std::getenv(mode_variable);
    if (set == nullptr || set != std::to_string(mode))
        skip(fmt::format("the case needs {}={}", mode_variable, mode));
    const auto pvars = workloads::available_pvars();
    if (std::ranges::none_of(counting_pvars(), [&](const std::string& name) { return pvars.contains(name); }))
        skip("the library has no monitoring: it takes Open MPI, and a pml setting that leaves the monitoring "
             "component in, which pml=ob1 does not");
}

Monitor::Monitor(int mode, Channel needed)
{
    require_monitoring(mode);
    skip_unless_asked_for(counting_pvars());
    const auto pvars = workloads::available_pvars();
    for (const std::string& name : counting_pvars())
        if (pvars.contains(name))
            meter_.add(name, pvars.at(name));
    if (!has(needed))
        skip(fmt::format("the library has no {}; see pml-monitoring/pvars/present and pml-monitoring/prof/*",
                         monitoring_pvars[needed].messages));
}

bool Monitor::has(Channel channel) const
{
    return meter_.has(monitoring_pvars[channel].messages) && meter_.has(monitoring_pvars[channel].bytes);
}

bool Monitor::has(const CollectiveSum& sum) const
{
    return meter_.has(count_of(sum)) && meter_.has(size_of(sum));
}

Counts Monitor::read() const
{
    Counts counts{TrafficLine(rank_count()), {}};
    for (Channel channel : channels) {
        if (!has(channel))
            continue;
        const auto messages = meter_.read_all(monitoring_pvars[channel].messages);
        const auto bytes = meter_.read_all(monitoring_pvars[channel].bytes);
        if (messages.size() != counts.row.size() || bytes.size() != counts.row.size()) {
            fail("one value for each rank", "another number of values", monitoring_pvars[channel].messages);
            abandon();
        }
        for (std::size_t peer = 0; peer < counts.row.size(); ++peer)
            counts.row[peer][channel] = {messages[peer], bytes[peer]};
    }
    for (std::size_t i = 0; i < collective_sums.size(); ++i)
        if (has(collective_sums[i]))
            counts.sums[i] = {meter_.read(count_of(collective_sums[i])), meter_.read(size_of(collective_sums[i]))};
    return counts;
}

Counts Monitor::during(const std::function<void()>& traffic) const
{
    const Counts before = read();
    traffic();
    Counts counts = read();
    counts.row = difference(counts.row, before.row);
    for (std::size_t i = 0; i < collective_sums.size(); ++i)
        counts.sums[i] = counts.sums[i] - before.sums[i];
    return counts;
}

bool expect_row(const TrafficLine& actual, const TrafficLine& expected, Channel channel, const char* origin)
{
    const Concerning concerning({monitoring_pvars[channel].messages, monitoring_pvars[channel].bytes});
    std::string detail;
    for (std::size_t peer = 0; peer < expected.size(); ++peer)
        if (actual[peer][channel] != expected[peer][channel])
            detail += fmt::format("{}[{}][{}] is {} instead of {}", detail.empty() ? "" : "; ", rank(), peer,
                                  to_string(actual[peer][channel]), to_string(expected[peer][channel]));
    return EXPECT(detail.empty(), fmt::format("{} {} matrix", origin, name_of(channel)),
                  fmt::format("{}: {}", name_of(channel), departure(total(actual, channel), total(expected, channel))),
                  detail);
}

bool expect_flow(const Flow& actual, const Flow& expected, const std::string& what)
{
    const Concerning concerning({what + "_count", what + "_size"});
    return EXPECT(actual == expected, "the workload's " + what,
                  fmt::format("{}: {}", what, departure(actual, expected)),
                  fmt::format("{} instead of {}", to_string(actual), to_string(expected)));
}

} // namespace mpitcheck::monitoring
