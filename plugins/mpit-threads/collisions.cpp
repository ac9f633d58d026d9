#include "plugins/mpit-threads/collisions.hpp"

#include "harness/model/stopwatch.hpp"

#include <atomic>

namespace mpitcheck::sdk {
namespace {

constexpr long calls_per_thread = 10'000;
constexpr long enough_meetings = 5'000;

} // namespace

Trait racing(int milliseconds)
{
    return Trait([=](const std::string& path, const std::vector<Trait>& own, const std::function<void()>& body) {
        std::vector traits{race(), time_limit(60), parameter("threads", 8, 2, 200),
                           parameter("milliseconds", milliseconds, 0, 30'000)};
        std::ranges::copy(own, std::back_inserter(traits));
        add_case(path, traits, body);
    });
}

Collisions::Collisions()
    : deadline_(Clock::now() + std::min<Clock::duration>(100 * std::chrono::milliseconds(integer_param("milliseconds")),
                                                         std::chrono::seconds(3)))
{
}

bool Collisions::more_needed() const
{
    return rounds_ == 0 || (meetings_ < enough_meetings && Clock::now() < deadline_);
}

long Collisions::calls_per_round()
{
    return calls_per_thread * integer_param("threads");
}

Collisions::Round Collisions::race(const std::function<int()>& call)
{
    std::atomic<int> latest_thread = 0, failure = MPI_SUCCESS;
    std::atomic<long> successes = 0, meetings = 0;
    run_threads(static_cast<int>(integer_param("threads")), [&](int thread) {
        long done = 0, met = 0;
        for (; done < calls_per_thread; ++done) {
            if (const int code = call(); code != MPI_SUCCESS) {
                failure = code;
                break;
            }
            // Relaxed, so that counting puts no fence between the library's own accesses.
            met += latest_thread.load(std::memory_order_relaxed) != thread ? 1 : 0;
            latest_thread.store(thread, std::memory_order_relaxed);
        }
        successes += done;
        meetings += met;
    });
    ++rounds_;
    meetings_ += meetings;
    return {successes, failure};
}

} // namespace mpitcheck::sdk
