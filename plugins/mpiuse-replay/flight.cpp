#include "plugins/mpiuse-replay/flight.hpp"

#include <mpitcheck/check.hpp>
#include <mpitcheck/ranks.hpp>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

namespace mpitcheck::mpiuse {
namespace {

using namespace sdk;
using namespace std::chrono_literals;

using Word = std::uint64_t;

/// Every byte depends on the message and on its place in it.
Word payload_word(std::uint64_t identity, std::size_t index)
{
    Word word = (identity * 0xd6e8feb86659fd93 + index + 1) * 0xbf58476d1ce4e5b9;
    word = (word ^ word >> 32U) * 0x94d049bb133111eb;
    return word ^ word >> 32U;
}

std::size_t words_in(std::size_t bytes)
{
    return (bytes + sizeof(Word) - 1) / sizeof(Word);
}

/// The offset of the first wrong byte, or `bytes`.
std::size_t first_difference(const Word* buffer, std::size_t bytes, std::uint64_t identity)
{
    for (std::size_t index = 0; index < words_in(bytes); ++index) {
        const Word wanted = payload_word(identity, index);
        if (buffer[index] == wanted)
            continue;
        const auto* expected = reinterpret_cast<const char*>(&wanted);
        const auto* found = reinterpret_cast<const char*>(buffer + index);
        const std::size_t within = std::mismatch(expected, expected + sizeof(Word), found).first - expected;
        return std::min(bytes, index * sizeof(Word) + within);
    }
    return bytes;
}

/// Tells whether any process is still getting somewhere. A process may wait long for a peer that is busy with others,
/// or that keeps the logged pace, and neither is a lost message.
class Pulse {
public:
    explicit Pulse(const Manner& manner) : manner_(manner), changed_(Clock::now()) {}

    void beat() { moved_.store(true, std::memory_order_relaxed); }

    bool has_stopped()
    {
        const std::unique_lock lock(mutex_, std::try_to_lock);
        const Clock::time_point now = Clock::now();
        if (!lock || now - looked_ < interval)
            return false;
        looked_ = now;
        // Opened anew each time, which is what NFS needs to show the others' writes.
        std::ofstream file(manner_.pulse_file, std::ios::app | std::ios::ate);
        const bool moved = moved_.exchange(false);
        if (moved)
            file << '.';
        if (const std::streamoff length = file.tellp(); std::exchange(length_, length) != length || moved)
            changed_ = now;
        return now - changed_ > manner_.patience;
    }

private:
    static constexpr auto interval = 200ms;

    const Manner& manner_;
    std::atomic<bool> moved_ = true;
    std::mutex mutex_;
    Clock::time_point changed_, looked_ = changed_;
    std::streamoff length_ = -1;
};

struct Open {
    std::size_t index;
    MPI_Request handle;
    std::unique_ptr<Word[]> buffer;
};

/// The open requests of one direction. The injector hands them over, and from then on only their poller has them.
struct Queue {
    std::mutex mutex;
    std::vector<Open> handed, polled;
};

class Pilot : boost::noncopyable {
public:
    Pilot(const Flight& flight, const Manner& manner)
        : flight_(flight), manner_(manner),
          pulse_(manner), landing_{.start = Clock::now(), .results = std::vector<RequestResult>(flight.requests.size())}
    {
    }

    /// The library may still use the buffer of a request that was given up, so that is never freed.
    ~Pilot()
    {
        const Unjudged unjudged;
        for (std::vector<Open>* list : {&sends_.handed, &sends_.polled, &receives_.handed, &receives_.polled}) {
            for (Open& open : *list) {
                [[maybe_unused]] const Word* const left = open.buffer.release();
                if (open.handle == MPI_REQUEST_NULL)
                    continue;
                if (!flight_.requests[open.index].posting->send)
                    MPI_Cancel(&open.handle);
                MPI_Request_free(&open.handle);
            }
        }
    }

    Landing fly()
    {
        if (manner_.threads)
            run_threads(3, [this](int thread) {
                repeat([&] { return thread == 0 ? inject() : poll(thread == 1 ? sends_ : receives_); });
            });
        else
            repeat([this] {
                const bool injected = inject();
                const bool sent = poll(sends_);
                return poll(receives_) || sent || injected;
            });
        landing_.end = Clock::now();
        landing_.complete = completed_ == flight_.requests.size();
        if (stalled_) {
            report_lost(receives_);
            report_lost(sends_);
        }
        return std::move(landing_);
    }

private:
    template <class Work>
    void repeat(const Work& work)
    {
        // Giving way keeps latencies honest while there are cores; sleeping lets an oversubscribed host get on.
        constexpr int rounds_before_sleep = 64;
        try {
            for (int idle = 0; completed_ < flight_.requests.size() && !stopped_;) {
                idle = work() ? 0 : std::min(idle + 1, rounds_before_sleep);
                if (idle == 0) {
                    pulse_.beat();
                    renew_time_limit();
                } else if (idle < rounds_before_sleep) {
                    std::this_thread::yield();
                } else {
                    std::this_thread::sleep_for(20us);
                }
                if (pulse_.has_stopped() && !stopped_.exchange(true))
                    stalled_ = true;
            }
        } catch (...) {
            stopped_ = true;
            throw;
        }
    }

    std::int64_t now() const { return std::chrono::nanoseconds(Clock::now() - landing_.start).count(); }

    /// Posts the requests that are due, up to a number that leaves a lone thread time to poll.
    bool inject()
    {
        constexpr std::size_t burst = 64;
        const std::size_t first = next_;
        for (; next_ < flight_.requests.size() && next_ - first < burst && !stopped_; ++next_) {
            const Request& request = flight_.requests[next_];
            if (next_ > 0 && request.wave != flight_.requests[next_ - 1].wave && completed_ < next_)
                break;
            const auto ticks = static_cast<double>(request.posting->tick - flight_.first_tick);
            if (ticks * manner_.seconds_per_tick * 1e9 > static_cast<double>(now())) {
                pulse_.beat();
                break;
            }
            post(next_);
        }
        return next_ != first;
    }

    void post(std::size_t index)
    {
        const Request& request = flight_.requests[index];
        const Posting& row = *request.posting;
        const std::size_t words = words_in(row.size);
        Open open{index, MPI_REQUEST_NULL, std::unique_ptr<Word[]>(new (std::nothrow) Word[words])};
        if (!open.buffer)
            cannot_judge(fmt::format("no memory for {}; lower the memory limit", describe(request)));
        // A receive starts as the opposite of its payload, so that no byte is right by being left alone.
        Word* const buffer = open.buffer.get();
        for (std::size_t word = 0; word < words; ++word)
            buffer[word] = payload_word(request.identity, word) ^ (row.send ? 0 : ~Word{0});

        const int size = static_cast<int>(row.size);
        const int peer = flight_.folding.process_of(row.peer);
        const int tag = request.wire_tag;
        MPI_Comm comm = flight_.communicators[request.lane][row.subtype];
        landing_.results[index].timing.injected = now();
        const int code = !row.send ? MPI_Irecv(buffer, size, MPI_BYTE, peer, tag, comm, &open.handle)
                         : manner_.is_synchronous(row)
                             ? MPI_Issend(buffer, size, MPI_BYTE, peer, tag, comm, &open.handle)
                             : MPI_Isend(buffer, size, MPI_BYTE, peer, tag, comm, &open.handle);
        if (code != MPI_SUCCESS) {
            fail("MPI_SUCCESS", class_name(code), describe(request));
            stopped_ = true;
            return;
        }
        Queue& queue = row.send ? sends_ : receives_;
        const std::scoped_lock lock(queue.mutex);
        queue.handed.push_back(std::move(open));
    }

    /// Tests each open request once.
    bool poll(Queue& queue)
    {
        {
            const std::scoped_lock lock(queue.mutex);
            std::ranges::move(queue.handed, std::back_inserter(queue.polled));
            queue.handed.clear();
        }
        for (Open& open : queue.polled)
            test(open);
        return std::erase_if(queue.polled, [](const Open& open) { return !open.buffer; }) > 0;
    }

    void test(Open& open)
    {
        const Request& request = flight_.requests[open.index];
        RequestResult& result = landing_.results[open.index];
        int done = 0;
        MPI_Status status{};
        const std::int64_t before = now();
        const int code = MPI_Test(&open.handle, &done, &status);
        const std::int64_t after = now();
        result.timing.add_test(after - before);
        if (code != MPI_SUCCESS) {
            fail("MPI_SUCCESS", class_name(code), describe(request));
            open.handle = MPI_REQUEST_NULL;
            [[maybe_unused]] const Word* const left = open.buffer.release();
        } else if (done == 0) {
            return;
        } else {
            result.timing.completed = after;
            result.bytes = request.posting->size;
            result.ok = request.posting->send ? held() : verify(request, open.buffer.get(), status, result.bytes);
            open.buffer.reset();
        }
        ++completed_;
        pulse_.beat();
        // A round over many large messages is long, and the others must hear of it meanwhile.
        pulse_.has_stopped();
    }

    bool verify(const Request& request, const Word* buffer, const MPI_Status& status, std::uint32_t& arrived) const
    {
        const std::size_t size = request.posting->size;
        int count = 0;
        (MPI_Get_count)(&status, MPI_BYTE, &count);
        arrived = std::max(count, 0);
        if (status.MPI_SOURCE != flight_.folding.process_of(request.source()) || status.MPI_TAG != request.wire_tag)
            return fail("the source and tag of the receive", "another source or tag",
                        fmt::format("{}: source {}, tag {}", describe(request), status.MPI_SOURCE, status.MPI_TAG));
        if (count < 0 || arrived != size)
            return fail("the size that was sent", "another size", fmt::format("{}: {}", describe(request), count));
        const std::size_t wrong = first_difference(buffer, size, request.identity);
        return EXPECT(wrong == size, "the payload that was sent",
                      is_swapped(request, buffer) ? "the payload of another message" : "a corrupted payload",
                      fmt::format("{}: differs from byte {}", describe(request), wrong));
    }

    bool is_swapped(const Request& request, const Word* buffer) const
    {
        return request.posting->size >= sizeof(Word) && std::ranges::any_of(flight_.requests, [&](const Request& it) {
                   return it.identity != request.identity && payload_word(it.identity, 0) == buffer[0];
               });
    }

    void report_lost(Queue& queue) const
    {
        const std::vector<Open>& open = queue.polled.empty() ? queue.handed : queue.polled;
        if (open.empty())
            return;
        const Request& first = flight_.requests[open.front().index];
        under("replay.delivery", "MPI_Test");
        fail("every request completes", first.posting->send ? "a send never completed" : "a message never arrived",
             fmt::format("{}; {} open after {} s in which no process got anywhere", describe(first),
                         queue.polled.size() + queue.handed.size(), manner_.patience.count()));
    }

    std::string describe(const Request& request) const
    {
        const Posting& row = *request.posting;
        return fmt::format("{}:{} (step {}, rank {} to {}, subtype {}, tag {}, {} bytes)",
                           flight_.log.files[flight_.log.steps.at(flight_.step).at(request.rank).file], row.line,
                           flight_.step, request.source(), request.destination(), flight_.log.subtypes[row.subtype],
                           row.tag, row.size);
    }

    const Flight& flight_;
    const Manner& manner_;
    Pulse pulse_;
    Landing landing_;
    Queue sends_, receives_;
    std::size_t next_ = 0;
    std::atomic<std::size_t> completed_ = 0;
    std::atomic<bool> stopped_ = false, stalled_ = false;
};

} // namespace

Landing fly(const Flight& flight, const Manner& manner)
{
    return Pilot(flight, manner).fly();
}

} // namespace mpitcheck::mpiuse
