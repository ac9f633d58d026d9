// From the ranks' records to a log that the reader accepts.
#include "harness/model/files.hpp"
#include "harness/traffic/log.hpp"
#include "harness/traffic/log_files.hpp"
#include "tests/unit/helpers.hpp"

#include <set>
#include <sstream>

#include <unistd.h>

using namespace mpitcheck;
using namespace mpitcheck::mpiuse;

namespace {

/// Step, source, destination and bytes.
using Messages = std::multiset<std::tuple<int, int, int, std::uint64_t>>;

struct Recording {
    Recording() { fs::create_directories(directory); }
    Recording(const Recording&) = delete;
    Recording& operator=(const Recording&) = delete;
    ~Recording()
    {
        std::error_code ignored;
        fs::remove_all(directory, ignored);
    }

    void send(int from, int to, std::uint64_t bytes, std::uint32_t phase = 0, std::uint64_t communicator = 0)
    {
        ++now;
        merger.add(from, {now, now + 1, communicator, bytes, to, 7, phase, 1});
    }

    void receive(int from, int to, std::uint32_t phase = 0, std::uint64_t communicator = 0)
    {
        ++now;
        merger.add(to, {now, now + 3, communicator, 0, from, 7, phase, 0});
    }

    /// The reader refuses a log in which a posting has no partner of its size.
    Messages played()
    {
        merger.finish();
        Messages messages;
        for (const auto& [number, step] : load_log({directory}, {}).steps)
            for (const auto& [rank, own] : step)
                for (const Posting& it : own.postings)
                    if (it.send)
                        messages.emplace(number, rank, it.peer, it.size);
        return messages;
    }

    static constexpr std::size_t most_held = 300;
    const std::string directory = fs::temp_directory_path() / ("mpitcheck-recording-" + std::to_string(getpid()));
    const RunFacts facts{.ticks_per_second = 1000, .ranks = 9, .collective_messages = 5};
    Tick now = 0;
    std::size_t largest_step = 0;
    StepMerger merger{most_held, [this](const RecordedStep& step) {
                          largest_step = std::max(largest_step, step.messages.size());
                          write_step(directory, step, facts);
                      }};
};

std::string refusal_of(const std::string& remarks)
{
    try {
        std::istringstream text(std::string(recorded_mark) + '\n' + remarks);
        LogBuilder({}).add(text, "log");
    } catch (const LogError& error) {
        return error.what();
    }
    return "accepted";
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(recording, Recording)

BOOST_AUTO_TEST_CASE(a_message_is_in_the_step_of_its_sender)
{
    receive(0, 1, 0);
    send(0, 1, 10, 2);
    send(1, 0, 20, 0);
    receive(1, 0, 3);
    BOOST_TEST((played() == Messages{{0, 1, 0, 20}, {2, 0, 1, 10}}));
}

BOOST_AUTO_TEST_CASE(every_send_is_kept_and_no_receive_that_took_nothing)
{
    send(0, 1, 10);
    send(0, 1, 20);
    receive(0, 1);
    receive(2, 1);
    send(0, no_peer, 30);
    BOOST_TEST((played() == Messages{{0, 0, 1, 10}, {0, 0, 1, 20}}));
}

BOOST_AUTO_TEST_CASE(any_traffic_gives_bounded_steps_that_can_be_played)
{
    std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): the same traffic each time
    std::multiset<std::uint64_t> sent;
    for (std::uint32_t turn = 0; turn < 20'000; ++turn) {
        const int from = static_cast<int>(random() % 3);
        const int to = static_cast<int>(random() % 3);
        // Later, there are more communicators than a log has subtypes.
        const std::uint64_t communicator = turn < 15'000 ? random() % 2 : turn / 4;
        if (random() % 2 == 0)
            send(from, to, *sent.insert(turn), turn / (1000 + 700 * from), communicator);
        else
            receive(from, to, 0, communicator);
    }
    std::multiset<std::uint64_t> found;
    for (const auto& message : played())
        found.insert(std::get<3>(message));
    BOOST_TEST((found == sent));
    BOOST_TEST(largest_step <= most_held);
}

BOOST_AUTO_TEST_CASE(a_record_is_completed_also_once_it_is_on_disk)
{
    SpoolWriter writer(spool_path(directory, 0));
    constexpr int count = 10'000;
    for (int tag = 0; tag < count; ++tag)
        writer.append({.tag = tag});
    for (const int tag : {1, count - 1})
        writer.replace(tag, {.completed = 5, .tag = tag});
    writer.close();
    SpoolReader reader(spool_path(directory, 0));
    int tag = 0;
    for (Record record; reader.next(record); ++tag)
        BOOST_TEST_REQUIRE((record.tag == tag && (record.completed == 5) == (tag == 1 || tag == count - 1)));
    BOOST_TEST(tag == count);
}

BOOST_AUTO_TEST_CASE(the_log_has_its_clock_its_idle_ranks_and_what_it_leaves_out)
{
    send(0, 1, 10);
    merger.finish();
    const Log log = load_log({directory}, {});
    BOOST_TEST((log.ticks_per_second() == 1000 && log.ranks == 9 && log.facts.collective_messages == 5));
    BOOST_TEST(mentions(refusal_of("## Ranks: 4\n## Ranks: 5\n"), "log:3: '## Ranks:' was 4 earlier"));
    BOOST_TEST(mentions(refusal_of("## Ticks per second: fast\n"), "one whole number"));
    BOOST_TEST(mentions(refusal_of("## Ranks: 4000000000\n"), "at most"));
}

BOOST_AUTO_TEST_CASE(the_log_of_another_program_is_never_removed)
{
    send(0, 1, 10);
    merger.finish();
    BOOST_CHECK_NO_THROW(require_no_other_log(directory));
    const fs::path other = fs::path(directory) / "mpiuse_report-rank5-step0.dat";
    replace_file(other, "# stic\n");
    BOOST_CHECK_THROW(require_no_other_log(directory), std::runtime_error);
    remove_recorded_log(directory);
    BOOST_TEST((!has_recorded_log(directory) && fs::exists(other)));
}

BOOST_AUTO_TEST_SUITE_END()
