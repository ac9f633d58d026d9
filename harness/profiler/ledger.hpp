// The counts of one rank, by world rank of the peer. Any thread may call anything at any time.
#pragma once

#include "harness/traffic/matrix.hpp"

#include <atomic>
#include <cstdint>
#include <mutex>
#include <unordered_map>
#include <vector>

namespace mpitcheck::profiler {

struct Message {
    Channel channel;
    int peer; // negative for a process outside MPI_COMM_WORLD
    std::uint64_t bytes;
};

class Ledger {
public:
    // The bits of an MPI_Request.
    using RequestKey = std::uintptr_t;
    using Persistent = std::unordered_map<RequestKey, std::vector<Message>>::node_type;

    explicit Ledger(int ranks) : counters_(ranks) {}

    void add(const Message& message) noexcept
    {
        Counter& counter = message.peer < 0 ? outside_ : counters_[message.peer][message.channel];
        counter.messages.fetch_add(1, std::memory_order_relaxed);
        counter.bytes.fetch_add(message.bytes, std::memory_order_relaxed);
    }

    // A persistent request sends nothing when it is made, and its messages each time it is started.
    void add_on_start(RequestKey request, const Message& message)
    {
        const std::lock_guard lock(mutex_);
        persistent_[request].push_back(message);
    }

    // Takes a request's messages out of the ledger; empty for a request that has none.
    Persistent take(RequestKey request) noexcept
    {
        const std::lock_guard lock(mutex_);
        return persistent_.extract(request);
    }

    void put_back(RequestKey request, Persistent messages)
    {
        messages.key() = request;
        const std::lock_guard lock(mutex_);
        persistent_.insert(std::move(messages));
    }

    // Notes that a call could not be booked, after which no count is exact.
    void spoil() noexcept { spoiled_ = true; }
    bool spoiled() const noexcept { return spoiled_; }

    std::uint64_t messages_outside_world() const noexcept { return outside_.messages; }

    TrafficLine row() const
    {
        TrafficLine line(counters_.size());
        for (std::size_t peer = 0; peer < line.size(); ++peer)
            for (Channel channel : channels)
                line[peer][channel] = {counters_[peer][channel].messages, counters_[peer][channel].bytes};
        return line;
    }

private:
    struct Counter {
        std::atomic<std::uint64_t> messages{0}, bytes{0};
    };

    std::vector<PerChannel<Counter>> counters_;
    Counter outside_;
    std::atomic<bool> spoiled_{false};
    std::mutex mutex_;
    std::unordered_map<RequestKey, std::vector<Message>> persistent_;
};

} // namespace mpitcheck::profiler
