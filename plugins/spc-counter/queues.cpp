#include "plugins/spc-counter/queues.hpp"

#include "harness/caselib/transport/in_use.hpp"
#include "harness/model/stopwatch.hpp"
#include "plugins/spc-counter/counters.hpp"

#include <mpitcheck/check.hpp>
#include <mpitcheck/narrowing.hpp>
#include <mpitcheck/ranks.hpp>

#include <algorithm>
#include <chrono>

namespace mpitcheck::spc {
namespace {

using namespace sdk;
using workloads::Meter;
using Names = std::vector<std::string>;

enum Tag { data_tag, marker_tag, go_tag, done_tag };

bool is_spc(const std::string& name)
{
    return name.front() >= 'A' && name.front() <= 'Z';
}

void require_own_queues()
{
    const FoundTransport transport = transport_in_use(false);
    if (transport.matches_messages())
        skip(fmt::format("the transport {} matches messages itself, so the library's own queues stay empty",
                         transport.name));
}

// Adds those that the library has, and returns their names. Open MPI's come first.
Names add_present(Meter& meter, const Names& wanted)
{
    auto pvars = workloads::available_pvars();
    pvars.merge(live_counters());
    Names present;
    for (const std::string& name : wanted) {
        if (pvars.contains(name)) {
            meter.add(name, pvars.at(name));
            present.push_back(name);
        }
    }
    if (!present.empty()) {
        require_own_queues();
        return present;
    }
    std::string remedy;
    if (is_spc(wanted.front()))
        remedy = how_to_get_spc;
    if (!is_spc(wanted.back()))
        remedy += fmt::format("{}configure MPICH with --enable-mpit-pvars=all, as `ci/install-mpi mpich-pvars` does",
                              remedy.empty() ? "" : "; or ");
    skip(fmt::format("the library has no {}: {}", wanted.front(), remedy));
}

// When rank 1 looks at its queue. Rank 0 sends nothing between `before` and `drained` but the flood.
struct Moments {
    std::function<void()> before, full, drained;
};

// Makes exactly `messages` messages unexpected on rank 1: a marker follows them, and only its receive is posted.
void flood(int messages, int bytes, const Moments& at)
{
    std::vector<char> data(bytes + 1);
    rendezvous();
    if (rank() == 0) {
        std::vector<MPI_Request> requests(messages);
        MPI_Recv(nullptr, 0, MPI_BYTE, 1, go_tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (MPI_Request& request : requests)
            MPI_Isend(data.data(), bytes, MPI_BYTE, 1, data_tag, MPI_COMM_WORLD, &request);
        MPI_Send(nullptr, 0, MPI_BYTE, 1, marker_tag, MPI_COMM_WORLD);
        MPI_Waitall(messages, requests.data(), MPI_STATUSES_IGNORE);
        MPI_Recv(nullptr, 0, MPI_BYTE, 1, done_tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        return;
    }
    MPI_Request marker = MPI_REQUEST_NULL;
    MPI_Irecv(nullptr, 0, MPI_BYTE, 0, marker_tag, MPI_COMM_WORLD, &marker);
    at.before();
    MPI_Send(nullptr, 0, MPI_BYTE, 0, go_tag, MPI_COMM_WORLD);
    MPI_Wait(&marker, MPI_STATUS_IGNORE);
    at.full();
    for (int message = 0; message < messages; ++message)
        MPI_Recv(data.data(), bytes, MPI_BYTE, 0, data_tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    at.drained();
    MPI_Send(nullptr, 0, MPI_BYTE, 0, done_tag, MPI_COMM_WORLD);
}

void check_unexpected(const std::string& name, std::uint64_t full, std::uint64_t drained, int messages, int bytes)
{
    const Concerning concerning({pvar_name_of(name)});
    // A queue may allocate more than the data, and holds only the envelope of a large message.
    constexpr int surely_eager = 1000;
    if (name != "unexpected_recvq_buffer_size")
        expect_rise(name, full, messages);
    else if (bytes <= surely_eager)
        expect_rise_of_at_least(name, full, static_cast<std::uint64_t>(messages) * bytes);
    if (name == "UNEXPECTED")
        expect_rise(name, drained, messages);
    else
        EXPECT(drained == 0, name + " back where it was", name + " elsewhere after the queue was drained",
               fmt::format("off by {}", static_cast<std::int64_t>(drained)));
}

constexpr const char* level_counter = "UNEXPECTED_IN_QUEUE";
constexpr const char* peak_counter = "MAX_UNEXPECTED_IN_QUEUE";

void add_watermark(Meter& meter)
{
    add_present(meter, {peak_counter});
    add_present(meter, {level_counter});
}

} // namespace

void unexpected_queue()
{
    Meter meter;
    const Names names =
        add_present(meter, {level_counter, "UNEXPECTED", "unexpected_recvq_length", "unexpected_recvq_buffer_size"});
    for (const auto& [count, size] : {std::pair{1, 0}, {20, 100}, {7, 1000}, {3, 1'000'000}}) {
        const int messages = count, bytes = size;
        with_subject(fmt::format("{} x {} bytes", messages, bytes), [&] {
            Reading before, full, drained;
            flood(messages, bytes,
                  {[&] { before = read(meter, names); }, [&] { full = read(meter, names); },
                   [&] { drained = read(meter, names); }});
            under("spc.queue.level", "");
            for (const auto& [name, start] : before)
                check_unexpected(name, full[name] - start, drained[name] - start, messages, bytes);
        });
    }
}

void posted_queue()
{
    Meter meter;
    const std::string name = add_present(meter, {"posted_recvq_length"}).front();
    const int peer = 1 - rank();
    std::vector<MPI_Request> requests(12);
    const std::uint64_t before = meter.read(name);
    for (MPI_Request& request : requests)
        MPI_Irecv(nullptr, 0, MPI_BYTE, peer, data_tag, MPI_COMM_WORLD, &request);
    const std::uint64_t posted = meter.read(name);
    rendezvous();
    for (std::size_t i = 0; i < requests.size(); ++i)
        MPI_Send(nullptr, 0, MPI_BYTE, peer, data_tag, MPI_COMM_WORLD);
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    const std::uint64_t matched = meter.read(name);

    under("spc.queue.level", "");
    const Concerning concerning({name});
    expect_rise(name, posted - before, requests.size());
    EXPECT(matched == before, name + " back where it was", name + " elsewhere after every receive was matched");
}

void watermark()
{
    Meter meter;
    add_watermark(meter);
    const Concerning concerning({pvar_name_of(peak_counter)});
    for (const int messages : {25, 60}) {
        std::uint64_t earlier = 0, level = 0, peak = 0;
        flood(messages, 8,
              {[&] { earlier = meter.read(peak_counter), level = meter.read(level_counter); }, [] {},
               [&] { peak = meter.read(peak_counter); }});
        // Whether the first reading reset it is the other case's matter.
        under("spc.queue.watermark", "");
        if (const std::uint64_t reached = level + messages; rank() == 1)
            EXPECT(peak == reached || peak == std::max(earlier, reached), "the length of the full queue",
                   peak < reached ? "less" : "more", fmt::format("{} instead of {}", peak, reached));
    }
}

void watermark_sessions()
{
    constexpr int messages = 30;
    Meter reader, bystander;
    add_watermark(reader);
    add_watermark(bystander);
    const Concerning concerning({pvar_name_of(peak_counter)});
    flood(messages, 8, {[] {}, [] {}, [] {}});
    if (rank() != 1)
        return;
    const std::uint64_t first = reader.read(peak_counter), second = bystander.read(peak_counter);
    if (first < messages)
        skip("the watermark does not follow the queue; see spc-counter/queue/watermark");
    EXPECT(second >= messages, "the peak, in a session that has not read it yet",
           second == 0 ? "0 after another session's read" : "less after another session's read",
           fmt::format("{}, then {}", first, second));
}

// Only bounds that hold on any machine: matching takes some time, and no more than has passed.
void matching_timers()
{
    Meter meter;
    const Names names = add_present(meter, {"MATCH_TIME", "time_failed_matching_postedq", "time_matching_unexpectedq"});
    std::map<std::string, double> rise;
    const auto add_readings = [&](double sign) {
        for (const std::string& name : names)
            rise[name] += sign * meter.read_real(name) * (name == "MATCH_TIME" ? 1e-6 : 1);
    };
    const Clock::time_point start = Clock::now();
    flood(2000, 8, {[&] { add_readings(-1); }, [] {}, [&] { add_readings(1); }});
    const double passed = std::chrono::duration<double>(Clock::now() - start).count();

    under("spc.timer.plausible", "");
    for (const auto& [name, seconds] : rise) {
        const Concerning concerning({pvar_name_of(name)});
        record(name, seconds);
        // A timer that counts cycles may assume another frequency than the real one.
        EXPECT(seconds > 0 && seconds <= 2 * passed, name + " to rise, by no more than the time that passed",
               name + (seconds > 0 ? " too high" : " did not rise"), fmt::format("{} s within {} s", seconds, passed));
    }
}

} // namespace mpitcheck::spc
