// Threads that open and close the tool interface at once. A lost update of its count shows as an interface that closes
// too early or too late. Openings and closings race apart first, since their lost updates would cancel out.
#include "harness/sdk/reply.hpp"
#include "plugins/mpit-threads/collisions.hpp"

using namespace mpitcheck::sdk;

namespace {

/// Starts and ends with the interface opened once.
class OpeningRace {
public:
    void race_openings() const
    {
        for (Collisions collisions; collisions.more_needed();) {
            const Collisions::Round round = collisions.race([this] { return open(); });
            pass_over_refusal(round.failure);
            expect_open(repeat(round.successes, close_) == MPI_SUCCESS && is_open());
        }
    }

    void race_closings() const
    {
        for (Collisions collisions; collisions.more_needed();) {
            pass_over_refusal(repeat(Collisions::calls_per_round(), [this] { return open(); }));
            expect_open(collisions.race(close_).failure == MPI_SUCCESS && is_open());
        }
    }

    void race_both() const
    {
        const auto open_and_close = [this] {
            const int code = open();
            return code == MPI_SUCCESS ? close_() : code;
        };
        for (Collisions collisions; collisions.more_needed();) {
            pass_over_refusal(collisions.race(open_and_close).failure);
            expect_open(is_open());
        }
    }

private:
    int open() const
    {
        int provided = 0;
        return open_(MPI_THREAD_MULTIPLE, &provided);
    }

    bool is_open() const
    {
        int count = 0;
        return count_(&count) != MPI_T_ERR_NOT_INITIALIZED;
    }

    static int repeat(long times, const std::function<int()>& call)
    {
        int code = MPI_SUCCESS;
        for (long done = 0; done < times && code == MPI_SUCCESS; ++done)
            code = call();
        return code;
    }

    static void pass_over_refusal(int code)
    {
        if (is_refusal("MPI_T_init_thread", code))
            pass_over("the library declines to be opened that often");
        if (!EXPECT_CLASS(code, MPI_SUCCESS))
            abandon();
    }

    static void expect_open(bool open)
    {
        if (!EXPECT(open, "an interface that is open until its last closing", "an interface that closed too early"))
            abandon();
    }

    decltype(&MPI_T_init_thread) open_ = FUNCTION(MPI_T_init_thread);
    decltype(&MPI_T_finalize) close_ = FUNCTION(MPI_T_finalize);
    decltype(&MPI_T_cvar_get_num) count_ = FUNCTION(MPI_T_cvar_get_num);
};

CASE("race/open_and_close", racing(), bare(), local(), rule("threads.multiple"))
{
    int provided = 0;
    NEED("init.init-thread.succeeds", MPI_T_init_thread(MPI_THREAD_MULTIPLE, &provided));
    leave_open();
    if (provided != MPI_THREAD_MULTIPLE)
        skip("the library does not grant MPI_THREAD_MULTIPLE");
    NEED("init.init-thread.nested", MPI_T_init_thread(MPI_THREAD_MULTIPLE, &provided));
    NEED("init.finalize.balanced", MPI_T_finalize());
    NEED("init.finalize.refcount", MPI_T_cvar_get_num(&provided));
    {
        const OpeningRace race;
        const Calling calling("MPI_T_init_thread and MPI_T_finalize");
        race.race_openings();
        race.race_closings();
        race.race_both();
    }
    EXPECT_CLASS(MPI_T_finalize(), MPI_SUCCESS);
    misusing("threads.multiple");
    EXPECT(MPI_T_finalize() != MPI_SUCCESS, "a count that is back at 0", "an interface that is still open");
}

} // namespace
