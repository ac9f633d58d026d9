// The four thread levels of the tool interface, and what they leave alone of MPI's own.
#include "harness/caselib/common/constants.hpp"
#include "harness/caselib/common/phases.hpp"

#include <mpitcheck/stamp.hpp>

#include <algorithm>
#include <atomic>
#include <memory>
#include <thread>

MPITCHECK_PLUGIN("mpit-threads");

using namespace mpitcheck::sdk;

namespace {

constexpr std::array<std::pair<const char*, int>, 4> levels{{{"single", MPI_THREAD_SINGLE},
                                                             {"funneled", MPI_THREAD_FUNNELED},
                                                             {"serialized", MPI_THREAD_SERIALIZED},
                                                             {"multiple", MPI_THREAD_MULTIPLE}}};

/// The level granted, if it is one.
std::optional<int> open_at(int level, bool nested)
{
    int provided = unwritten;
    NEED(nested ? "init.init-thread.nested" : "init.init-thread.succeeds", MPI_T_init_thread(level, &provided));
    const Checking checking("provided", nested ? "nested opening" : "first opening");
    under("threads.provided.valid");
    const bool valid = std::ranges::any_of(levels, [&](const auto& it) { return it.second == provided; });
    EXPECT(valid, "one of the four thread levels", provided == unwritten ? "no level" : "another value");
    return valid ? std::optional(provided) : std::nullopt;
}

void open_nested(int level, std::optional<int> first)
{
    const std::optional<int> nested = open_at(level, true);
    under("threads.provided.nested-same");
    if (first && nested)
        EXPECT(nested == first, "the level of the first call", "another level");
}

void check_granted_levels(int first_request)
{
    const std::optional<int> first = open_at(first_request, false);
    record("provided", first.value_or(-1));
    for (const auto& level : levels) {
        open_nested(level.second, first);
        NEED("init.finalize.balanced", MPI_T_finalize());
    }
    NEED("init.finalize.balanced", MPI_T_finalize());
}

void expect_main_thread(bool is_main)
{
    int flag = unwritten;
    MPI_Is_thread_main(&flag);
    EXPECT((flag != 0) == is_main, "true only on the thread that initialized MPI",
           is_main ? "false on that thread" : "true on another thread");
}

void check_mpi_level(int mpi_request)
{
    const int provided = start_mpi(mpi_request);
    const auto expect_unchanged = [&] {
        int reported = unwritten;
        under("threads.query-thread.unchanged");
        MPI_Query_thread(&reported);
        EXPECT(reported == provided, "the level that MPI_Init_thread gave", "another level",
               fmt::format("{}, not {}", reported, provided));
    };
    // Some libraries act only on the first call, so that one asks for the level farthest from MPI's.
    const std::optional<int> first =
        open_at(provided >= MPI_THREAD_SERIALIZED ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE, false);
    expect_unchanged();
    for (const auto& level : levels) {
        open_nested(level.second, first);
        expect_unchanged();
        NEED("init.finalize.balanced", MPI_T_finalize());
    }
    NEED("init.finalize.balanced", MPI_T_finalize());
    expect_unchanged();
    {
        under("threads.main-thread.unchanged");
        expect_main_thread(true);
    }
    finalize_mpi();
}

/// The other thread stays alive throughout, so that its identity is not handed on.
void check_main_thread(bool tool_first)
{
    // This case's extra thread must not use up the last one that the machine has for MPI's start.
    constexpr int spare_threads = 8;
    run_threads(spare_threads, [](int) {});
    std::atomic<int> progress = 0;
    const auto await = [&](int wanted) {
        for (int now = 0; (now = progress) < wanted;)
            progress.wait(now);
    };
    const auto reach = [&](int next) { progress = std::max<int>(progress, next), progress.notify_all(); };
    constexpr int over = 9;
    int provided = MPI_THREAD_SINGLE;
    std::exception_ptr failure;
    std::jthread other([&] {
        try {
            await(1);
            if (progress < over)
                open_tool();
            reach(2);
            await(3);
            under("threads.main-thread.unchanged");
            if (progress < over)
                expect_main_thread(false);
        } catch (...) {
            failure = std::current_exception();
        }
        reach(over);
    });
    const std::shared_ptr<void> release(nullptr, [&](void*) { reach(over); });
    leave_open();
    if (tool_first)
        reach(1), await(2);
    provided = start_mpi(MPI_THREAD_MULTIPLE);
    if (provided == MPI_THREAD_MULTIPLE) {
        reach(1), await(2);
        expect_main_thread(true);
        reach(3), await(over);
    }
    finalize_mpi();
    if (provided != MPI_THREAD_MULTIPLE)
        skip("MPI does not grant MPI_THREAD_MULTIPLE");
    if (failure)
        std::rethrow_exception(failure);
}

const AtLoad level_cases([] {
    for (const auto& entry : levels) {
        const int level = entry.second;
        add_case(
            std::string("level/") + entry.first,
            {bare(), local(), rule("threads.provided.valid threads.provided.nested-same init.init-thread.succeeds")},
            [level] { check_granted_levels(level); });
        add_case(std::string("level/mpi_") + entry.first,
                 {bare(), one_rank(),
                  rule("threads.query-thread.unchanged threads.main-thread.unchanged threads.provided.valid "
                       "threads.provided.nested-same")},
                 [level] { check_mpi_level(level); });
    }
    for (const bool tool_first : {true, false})
        add_case(tool_first ? "main_thread/tool_first" : "main_thread/mpi_first",
                 {bare(), one_rank(), rule("threads.main-thread.unchanged")},
                 [tool_first] { check_main_thread(tool_first); });
});

} // namespace

CASE("level/ordered", rule("threads.levels.ordered"), bare(), local())
{
    expect_ascending("thread");
}
