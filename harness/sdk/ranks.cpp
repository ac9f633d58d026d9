// Each rank publishes in a file how far it has come, as a number that only grows. A barrier has log2(ranks) rounds, in
// each of which a rank waits for one other. Files are opened anew each time, which is what NFS needs to stay coherent.
// An NFS client also remembers for up to a minute that a file was missing, so no rank looks for one that may not exist.
#include <mpitcheck/ranks.hpp>

#include "harness/model/error.hpp"
#include "harness/model/stopwatch.hpp"
#include "harness/model/text.hpp"
#include "harness/sdk/crash_handler.hpp"
#include "harness/sdk/file_barrier.hpp"
#include "harness/sdk/journal.hpp"

#include <algorithm>
#include <chrono>
#include <climits>
#include <cstring>
#include <latch>
#include <thread>

#include <fcntl.h>
#include <unistd.h>

namespace mpitcheck::sdk {
namespace {

/// Stage, barrier within it and round, from the high bits down.
using Position = std::uint64_t;
constexpr Position last_barrier = (Position{1} << 32U) - 1;

constexpr Position withdrawn = std::numeric_limits<Position>::max();
constexpr Position dead = withdrawn - 1;

constexpr useconds_t short_pause = 2000;

std::array<char, PATH_MAX> own_file{};
pid_t own_process = 0;
Position stage = 1;
Position barriers = 0;
bool progress_allowed = false;

Position position(Position barrier, Position round)
{
    return stage << 40U | barrier << 8U | round;
}

fs::path file_of(int slot, const char* extension)
{
    return journal::directory() / fmt::format("rank-{}.{}", slot, extension);
}

/// Written twice, so that a reader can tell a write that is under way.
void publish(Position reached, const char* extension = "sync")
{
    const std::array twice{reached, reached};
    if (own_process == 0) {
        own_process = getpid();
        file_of(rank(), "sync").string().copy(own_file.data(), own_file.size() - 1);
    }
    const Descriptor file(open(file_of(rank(), extension).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
    if (!file || write(file.get(), twice.data(), sizeof twice) != sizeof twice)
        journal::give_up("cannot write to the output directory; is the disk full?");
}

Position reached_by(const fs::path& path)
{
    std::array<Position, 2> twice{};
    // The other rank may not have made its file yet. Over NFS, a request to create it bypasses the client's cache.
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0666));
    return file && read(file.get(), twice.data(), sizeof twice) == sizeof twice && twice[0] == twice[1] ? twice[0] : 0;
}

void sleep_for(useconds_t pause, bool progress)
{
    for (useconds_t slept = 0; slept < pause; slept += short_pause) {
        // A send of this rank's may be complete here and still need its help to arrive.
        if (int flag = 0; progress && progress_allowed && pause >= short_pause)
            PMPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
        usleep(std::min(pause - slept, short_pause));
    }
}

/// How far `peer` has come, once that is at least `wanted` or the deadline has passed.
Position await(int peer, Position wanted, bool progress, Clock::time_point deadline)
{
    // In a long wait, all ranks together then open 4,000 files a second, up to 2,000 ranks.
    const auto longest_pause = static_cast<useconds_t>(250 * std::clamp(rank_count(), 8, 2000));
    const fs::path path = file_of(peer, "sync");
    for (useconds_t pause = 20;; pause = std::min(longest_pause, pause + pause / 4)) {
        const Position reached = reached_by(path);
        if (reached == dead) {
            file_barrier::announce_death();
            journal::leave_process(exit_unexpected);
        }
        if (reached >= wanted || Clock::now() > deadline)
            return reached;
        sleep_for(pause, progress);
    }
}

bool meet(Position barrier, bool progress, Clock::time_point deadline)
{
    for (int round = 0; 1 << round < rank_count(); ++round) {
        publish(position(barrier, round));
        const int peer = (rank() + (1 << round)) % rank_count();
        const Position reached = await(peer, position(barrier, round), progress, deadline);
        if (reached < position(barrier, round))
            return false;
        // A peer that has gone on to the end of the case either passed this barrier on its way, or never came to it.
        if (barrier != last_barrier && reached >= position(last_barrier, 0) &&
            reached_by(file_of(peer, "met")) < position(barrier, 0))
            skip(fmt::format("rank {} left the case early", peer));
    }
    return true;
}

/// In place, since other hosts may remember the file that had this name before. It is cut to its length afterwards,
/// since ext4 writes a file that was emptied first to the disk at once.
void overwrite(const fs::path& path, std::string_view content)
{
    const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
    if (!file || !write_all(file.get(), content) || ftruncate(file.get(), std::ssize(content)) != 0)
        throw HarnessError(fmt::format("cannot write {}: {}", path.string(), std::strerror(errno)));
}

/// The texts in `joined`, each of which stands behind its length and a newline.
std::vector<std::string> texts_in(std::string_view joined)
{
    std::vector<std::string> texts;
    for (std::size_t end = 0; (end = joined.find('\n')) != std::string_view::npos;) {
        texts.emplace_back(joined.substr(end + 1, parse_integer(joined.substr(0, end)).value_or(0)));
        joined.remove_prefix(end + 1 + texts.back().size());
    }
    return texts;
}

} // namespace

int rank()
{
    return journal::slot();
}

int rank_count()
{
    return worker_config().launch.np;
}

void rendezvous(bool progress)
{
    meet(++barriers, progress, Clock::time_point::max());
}

// Rank 0 joins the texts, so that the others open one file each.
std::vector<std::string> gather_all(const std::string& text)
{
    std::vector<std::string> texts;
    try {
        overwrite(file_of(rank(), "share"), fmt::format("{}\n{}", text.size(), text));
        rendezvous();
        if (rank() == 0) {
            std::string joined;
            for (int peer = 0; peer < rank_count(); ++peer)
                joined += read_file(file_of(peer, "share"));
            overwrite(file_of(0, "shares"), joined);
        }
        rendezvous();
        texts = texts_in(read_file(file_of(0, "shares")));
    } catch (const std::runtime_error& error) {
        cannot_judge(error.what());
    }
    if (std::ssize(texts) != rank_count())
        cannot_judge("the ranks do not see what the others have written; is the output directory coherent?");
    return texts;
}

void renew_time_limit()
{
    crash_handler::set_timer(case_state().entry.timeout);
}

void note_progress()
{
    if (case_state().info->quick_steps)
        renew_time_limit();
}

bool file_barrier::end_stage(std::optional<double> patience)
{
    const auto deadline = patience ? Clock::now() + std::chrono::milliseconds(static_cast<long>(*patience * 1000))
                                   : Clock::time_point::max();
    if (barriers > 0 && rank_count() > 1)
        publish(position(barriers, 0), "met");
    const bool met = meet(last_barrier, true, deadline);
    ++stage;
    barriers = 0;
    return met;
}

void file_barrier::withdraw()
{
    publish(position(barriers, 0), "met");
    publish(withdrawn);
}

void file_barrier::announce_death()
{
    constexpr std::array twice{dead, dead};
    // The death of a forked case is not that of its rank.
    if (getpid() == own_process)
        write_all(Descriptor(open(own_file.data(), O_WRONLY)).get(),
                  {reinterpret_cast<const char*>(twice.data()), sizeof twice});
}

void file_barrier::allow_progress(bool allowed)
{
    progress_allowed = allowed;
}

void run_threads(int count, const std::function<void(int)>& body)
{
    const Focus focus = context().focus;
    std::vector<std::exception_ptr> failures(count);
    std::latch all_started(count);
    std::vector<std::jthread> threads;
    try {
        for (int index = 0; index < count; ++index)
            threads.emplace_back([&, index] {
                context().focus = focus;
                const crash_handler::ThreadWatch watch;
                all_started.arrive_and_wait();
                try {
                    body(index);
                } catch (...) {
                    failures[index] = std::current_exception();
                }
            });
    } catch (const std::system_error& error) {
        all_started.count_down(count - std::ssize(threads));
        cannot_judge(fmt::format("cannot start {} threads: {}", count, error.what()));
    }
    threads.clear();
    for (const std::exception_ptr& failure : failures)
        if (failure)
            std::rethrow_exception(failure);
}

} // namespace mpitcheck::sdk
