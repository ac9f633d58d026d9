// The functions that start and end MPI, which a process can call only once.
#include "harness/caselib/common/phases.hpp"
#include "harness/caselib/workloads/routing.hpp"
#include "plugins/pmpi/calls/culprits.hpp"
#include "plugins/pmpi/calls/sightings.hpp"
#include "plugins/pmpi/calls/tool_cases.hpp"

namespace mpitcheck::pmpi {
namespace {

using namespace sdk;

class OneName : public workloads::Router {
public:
    OneName(Names names, CallWatcher* watcher) : names_(names), watcher_(watcher) {}

    bool takes(const char* /*large_form*/) override { return false; }

    bool shifts(const char* function) override
    {
        if (watcher_)
            watcher_->before(function);
        return names_ == Names::shifted;
    }

    void returned(const char* function, int /*code*/) override
    {
        if (watcher_)
            watcher_->after(function);
    }

private:
    Names names_;
    CallWatcher* watcher_;
};

/// Either name of the question will do, since each has its own check.
bool is_so(int (*ask)(int*), int (*ask_twin)(int*))
{
    int plain = 0;
    int shifted = 0;
    ask(&plain);
    ask_twin(&shifted);
    return plain != 0 || shifted != 0;
}

bool start(bool with_threads)
{
    int provided = unwritten;
    const int code = with_threads ? workloads::MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided)
                                  : workloads::MPI_Init(nullptr, nullptr);
    if (!EXPECT_CLASS(code, MPI_SUCCESS) ||
        !EXPECT(is_so(MPI_Initialized, PMPI_Initialized), "an initialized MPI", "one that is not"))
        return false;
    int level = unwritten;
    PMPI_Query_thread(&level);
    if (with_threads)
        EXPECT(provided == level, "the thread level that is in force", "another");
    return true;
}

void start_and_end(bool with_threads, Names names, CallWatcher* watcher = nullptr)
{
    const OneName router(names, watcher);
    const char* const starter = with_threads ? "MPI_Init_thread" : "MPI_Init";
    bool started = false;
    with_subject(starter, [&] { started = start(with_threads); });
    if (!started)
        abandon();
    const bool ended = with_subject("MPI_Finalize", [] {
        if (!EXPECT_CLASS(workloads::MPI_Finalize(), MPI_SUCCESS) ||
            !EXPECT(is_so(MPI_Finalized, PMPI_Finalized), "a finalized MPI", "one that is not"))
            abandon();
    });
    if (!ended)
        abandon();
    record_functions("called", {starter, "MPI_Finalize"});
}

void add_cases(const std::string& name, bool with_threads)
{
    const Trait same = rule("pmpi.same-behaviour"), seconds = time_limit(30);
    const std::string by_plain_names = "both_names/" + name + "_control";
    const Trait controlled = control("pmpi/" + by_plain_names);
    add_case(by_plain_names, {same, bare(), one_rank(), seconds, auxiliary()},
             [=] { start_and_end(with_threads, Names::plain); });
    add_case("both_names/" + name, {same, bare(), one_rank(), seconds, controlled},
             [=] { start_and_end(with_threads, Names::shifted); });
    add_case("intercepted/" + name,
             {rule("pmpi.intercept"), bare(), one_rank(), seconds, controlled, preload(interceptor_module)}, [=] {
                 Sightings sightings;
                 start_and_end(with_threads, Names::plain, &sightings);
                 sightings.judge();
             });
    add_case("tool/" + name, {for_a_tool(), rule(tool_rule), bare(), one_rank(), seconds},
             [=] { start_and_end(with_threads, Names::plain); });
}

const AtLoad start_and_end_cases([] {
    add_cases("init", false);
    add_cases("init_thread", true);
});

} // namespace
} // namespace mpitcheck::pmpi
