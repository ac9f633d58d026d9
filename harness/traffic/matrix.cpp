#include "harness/traffic/matrix.hpp"

namespace mpitcheck {
namespace {

Flow half(const Flow& flow)
{
    return {flow.messages / 2, flow.bytes / 2};
}

SymmetricEntry with_average(const Flow& flow)
{
    return {flow.messages, flow.bytes, flow.messages == 0 ? 0 : flow.bytes / flow.messages};
}

} // namespace

std::string to_string(const Flow& flow)
{
    return std::to_string(flow.messages) + (flow.messages == 1 ? " message, " : " messages, ") +
           std::to_string(flow.bytes) + " bytes";
}

const char* name_of(Channel channel)
{
    constexpr PerChannel<const char*> names{{"pml", "coll", "osc.sent", "osc.received"}};
    return names[channel];
}

Flow total(const TrafficLine& line, Channel channel)
{
    Flow sum;
    for (const Cell& cell : line)
        sum += cell[channel];
    return sum;
}

TrafficLine difference(TrafficLine later, const TrafficLine& earlier)
{
    for (std::size_t peer = 0; peer < later.size(); ++peer)
        for (Channel channel : channels)
            later[peer][channel] = later[peer][channel] - earlier.at(peer)[channel];
    return later;
}

SymmetricCell symmetrize(const Cell& forward, const Cell& backward)
{
    const auto both = [&](Channel channel) { return forward[channel] + backward[channel]; };
    const Flow pml = half(both(Channel::pml));
    const Flow coll = half(both(Channel::coll));
    const Flow osc = half(both(Channel::osc_sent) + both(Channel::osc_received));
    return {with_average(pml), with_average(coll), with_average(osc), with_average(pml + coll + osc)};
}

SymmetricCell diagonal(const Cell& own)
{
    const auto raw = [&](Channel channel) { return SymmetricEntry{own[channel].messages, own[channel].bytes, 0}; };
    return {raw(Channel::pml), raw(Channel::coll), raw(Channel::osc_sent), {}};
}

} // namespace mpitcheck
