// Traffic matrices, held one rank at a time so that nobody needs memory for the square of the rank count.
// Indices are ranks in MPI_COMM_WORLD. Nothing here uses MPI.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace mpitcheck {

// What one rank booked for one peer.
struct Flow {
    std::uint64_t messages = 0;
    std::uint64_t bytes = 0;

    Flow& operator+=(const Flow& other)
    {
        messages += other.messages;
        bytes += other.bytes;
        return *this;
    }
    friend Flow operator+(Flow left, const Flow& right) { return left += right; }
    friend Flow operator-(const Flow& left, const Flow& right)
    {
        return {left.messages - right.messages, left.bytes - right.bytes};
    }
    friend bool operator==(const Flow&, const Flow&) = default;
};

// Such as "3 messages, 300 bytes".
std::string to_string(const Flow& flow);

// The four matrices of Open MPI's monitoring.
enum class Channel { pml, coll, osc_sent, osc_received };
inline constexpr std::array channels{Channel::pml, Channel::coll, Channel::osc_sent, Channel::osc_received};

// "pml", "coll", "osc.sent" or "osc.received".
const char* name_of(Channel channel);

template <class T>
struct PerChannel {
    std::array<T, channels.size()> values{};

    T& operator[](Channel channel) { return values[static_cast<std::size_t>(channel)]; }
    const T& operator[](Channel channel) const { return values[static_cast<std::size_t>(channel)]; }
    friend bool operator==(const PerChannel&, const PerChannel&) = default;
};

// What one rank booked for one peer in all four matrices. Plain numbers: it can be sent as bytes.
using Cell = PerChannel<Flow>;

// One row of the four matrices, or one column: a cell per rank.
using TrafficLine = std::vector<Cell>;

// The sum of one channel over a line.
Flow total(const TrafficLine& line, Channel channel);

// What was booked between two readings of the same line.
TrafficLine difference(TrafficLine later, const TrafficLine& earlier);

// One entry of the matrices in the format of Open MPI's profiler, which has no direction.
struct SymmetricEntry {
    std::uint64_t messages = 0;
    std::uint64_t bytes = 0;
    std::uint64_t average = 0;

    friend bool operator==(const SymmetricEntry&, const SymmetricEntry&) = default;
};

struct SymmetricCell {
    SymmetricEntry pml, coll, osc, all;
};

// Entry [i][j] for i != j, from cells [i][j] and [j][i]: half of both directions, rounded down.
SymmetricCell symmetrize(const Cell& forward, const Cell& backward);

// Entry [i][i]: the raw values, with neither averages nor a sum.
SymmetricCell diagonal(const Cell& own);

} // namespace mpitcheck
