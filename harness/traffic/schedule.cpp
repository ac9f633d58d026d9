#include "harness/traffic/schedule.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_map>

#include <fmt/format.h>

namespace mpitcheck::mpiuse {
namespace {

/// Matching and polling take time in the square of the open requests, and some libraries run out of them.
constexpr std::uint64_t requests_in_a_wave = 8192;
/// A wave aims at this part of the memory limit, which leaves room for messages that straddle two waves.
constexpr std::uint64_t parts_of_memory = 4;

/// Calls `place(rank, index, wave)` for each send. What one rank sends to another is spread evenly over the waves, in
/// its order, which needs no knowledge of third ranks' messages and keeps the repeats of a key in order.
template <class Place>
void spread_sends(const TimeStep& step, const LogOptions& options, const Place& place)
{
    const std::uint64_t window = std::max(options.memory / parts_of_memory, requests_in_a_wave);
    const std::uint64_t overhead = window / requests_in_a_wave;
    std::unordered_map<int, std::uint64_t> loads;
    std::uint64_t heaviest = 0;
    for (const auto& [rank, own] : step)
        heaviest = std::max(heaviest, loads[options.folding.process_of(rank)] += own.bytes + own.requests * overhead);
    const std::uint64_t waves = (heaviest + window - 1) / window;

    struct Route {
        std::uint64_t total = 0, placed = 0;
    };
    for (const auto& [rank, own] : step) {
        std::unordered_map<int, Route> routes;
        for (const Posting& it : own.postings)
            if (it.send)
                routes[it.peer].total += it.size + overhead;
        for (std::uint32_t index = 0; index < own.postings.size(); ++index) {
            const Posting& it = own.postings[index];
            if (!it.send)
                continue;
            Route& route = routes[it.peer];
            // Staggered, or the routes with only a few messages would all start in the first wave.
            const std::uint64_t weight = it.size + overhead;
            const std::uint64_t position = route.placed + weight * ((rank + it.peer) % 16) / 16;
            place(rank, index, static_cast<std::uint32_t>(position / (route.total / waves + 1)));
            route.placed += weight;
        }
    }
}

std::uint64_t identity_of(int step, int sender, std::uint32_t line)
{
    constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
    return (static_cast<std::uint64_t>(sender) << 32U | line) + odd * static_cast<std::uint64_t>(step);
}

/// Numbers the keys of each pair of processes and subtype, where the logged tags cannot serve.
void assign_tags(std::vector<Request>& requests, const Folding& folding, bool folded, int tag_limit)
{
    using Key = std::tuple<int, int, std::uint64_t>;
    std::map<std::tuple<int, int, std::uint8_t>, std::vector<std::pair<Key, Request*>>> channels;
    for (Request& it : requests)
        channels[{folding.process_of(it.source()), folding.process_of(it.destination()), it.posting->subtype}]
            .emplace_back(Key{it.source(), it.destination(), it.posting->tag}, &it);
    const auto tags = static_cast<std::uint64_t>(tag_limit) + 1;
    for (auto& channel : channels) {
        auto& members = channel.second;
        std::ranges::sort(members);
        const bool as_logged =
            !folded && std::ranges::all_of(members, [&](const auto& it) { return it.second->posting->tag < tags; });
        std::uint64_t number = 0;
        for (std::size_t i = 0; i < members.size(); ++i) {
            Request& request = *members[i].second;
            number += i > 0 && members[i].first != members[i - 1].first ? 1 : 0;
            request.wire_tag = static_cast<int>(as_logged ? request.posting->tag : number % tags);
            request.lane = static_cast<int>(as_logged ? 0 : number / tags);
        }
    }
}

} // namespace

void check_memory(const Log& log, const LogOptions& options)
{
    for (const auto& [number, step] : log.steps) {
        std::unordered_map<std::uint64_t, std::uint64_t> in_flight;
        spread_sends(
            step, options, [&, &number = number, &step = step](int rank, std::uint32_t index, std::uint64_t wave) {
                const RankPostings& own = step.at(rank);
                const Posting& it = own.postings[index];
                for (const int end : {rank, it.peer}) {
                    const int process = options.folding.process_of(end);
                    if ((in_flight[wave << 32U | static_cast<std::uint64_t>(process)] += it.size) > options.memory)
                        throw LogError(
                            log.files[own.file], it.line,
                            fmt::format("step {}: with this size of {} bytes, the buffers that process {} has in "
                                        "flight are past the memory limit of {} MiB",
                                        number, it.size, process, options.memory >> 20U));
                }
            });
    }
}

std::vector<Request> schedule(const Log& log, int number, const LogOptions& options, int tag_limit)
{
    const TimeStep& step = log.steps.at(number);
    const auto is_mine = [&](int rank) { return options.folding.process_of(rank) == options.process; };
    std::vector<Request> requests;
    spread_sends(step, options, [&](int rank, std::uint32_t index, std::uint32_t wave) {
        const Posting& send = step.at(rank).postings[index];
        const std::uint64_t identity = identity_of(number, rank, send.line);
        if (is_mine(rank))
            requests.push_back({&send, rank, identity, wave});
        if (is_mine(send.peer))
            requests.push_back({&step.at(send.peer).postings[send.partner], send.peer, identity, wave});
    });
    assign_tags(requests, options.folding, log.ranks > options.folding.processes, tag_limit);

    // Folded ranks interleave by their clocks. Those go backwards now and then, which must not reorder a rank's rows.
    std::unordered_map<int, std::vector<std::uint64_t>> clocks;
    for (const auto& [rank, own] : step) {
        if (!is_mine(rank))
            continue;
        std::vector<std::uint64_t>& clock = clocks[rank];
        for (const Posting& it : own.postings)
            clock.push_back(std::max(it.tick, clock.empty() ? 0 : clock.back()));
    }
    const auto place = [&](const Request& it) {
        const auto index = it.posting - step.at(it.rank).postings.data();
        return std::tuple(it.wave, clocks.at(it.rank)[index], it.rank, index);
    };
    std::ranges::sort(requests, {}, place);
    return requests;
}

} // namespace mpitcheck::mpiuse
