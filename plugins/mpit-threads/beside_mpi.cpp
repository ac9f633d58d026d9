// A tool's thread opens the tool interface while the program starts or ends MPI or a session.
#include "harness/caselib/common/phases.hpp"

#include <atomic>
#include <thread>

using namespace mpitcheck::sdk;

namespace {

constexpr const char* own_rule = "threads.opening-beside-mpi";

void must_succeed(int code)
{
    if (!EXPECT_CLASS(code, MPI_SUCCESS))
        abandon();
}

/// Runs `call` on this thread, which stays the main one, and looks afterwards whether the interface is whole.
void open_beside(const std::function<void()>& call)
{
    leave_open();
    int code = MPI_SUCCESS;
    {
        // A thread that sleeps here would wake after the first steps of the other, which are those that collide.
        std::atomic<int> arrived = 0;
        const auto meet = [&] {
            for (++arrived; arrived < 2;)
                std::this_thread::yield();
        };
        const std::jthread tool([&] {
            const Unjudged unjudged;
            under(own_rule);
            int provided = 0;
            meet();
            code = MPI_T_init_thread(MPI_THREAD_MULTIPLE, &provided);
        });
        meet();
        call();
    }
    under(own_rule, "MPI_T_init_thread");
    if (code == MPI_T_ERR_CANNOT_INIT)
        skip("the library declines to be opened meanwhile");
    must_succeed(code);
    int count = 0;
    must_succeed(MPI_T_cvar_get_num(&count));
}

void start_world()
{
    int provided = 0;
    must_succeed(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided));
}

/// A session whose objects all threads may use.
class Session {
public:
    Session()
    {
        find_function("MPI_Session_init");
        MPI_Info_create(&info_);
        MPI_Info_set(info_, "thread_level", "MPI_THREAD_MULTIPLE");
    }

    void start()
    {
        must_succeed(MPI_Session_init(info_, MPI_ERRORS_RETURN, &session_));
        MPI_Info_free(&info_);
    }

    void end() { must_succeed(MPI_Session_finalize(&session_)); }

private:
    MPI_Info info_ = MPI_INFO_NULL;
    MPI_Session session_{};
};

const AtLoad cases([] {
    const auto add = [](const std::string& call, void (*body)()) {
        add_case("race/open_beside_" + call, {bare(), one_rank(), race(), time_limit(5), rule(own_rule)}, body);
    };
    add("init", [] {
        open_beside(start_world);
        stir();
        must_succeed(MPI_Finalize());
    });
    add("finalize", [] {
        start_world();
        open_beside([] { must_succeed(MPI_Finalize()); });
    });
    add("session_init", [] {
        Session session;
        open_beside([&] { session.start(); });
        session.end();
    });
    add("session_finalize", [] {
        Session session;
        session.start();
        open_beside([&] { session.end(); });
    });
});

} // namespace
