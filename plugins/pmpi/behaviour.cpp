// The two names of a function act alike, and a tool that replaces one sees the calls and can pass them on.
#include "harness/caselib/common/phases.hpp"
#include "harness/sdk/reply.hpp"
#include "plugins/pmpi/calls/entry_points.hpp"
#include "plugins/pmpi/interceptor.hpp"

#include <dlfcn.h>

using namespace mpitcheck;
using namespace mpitcheck::sdk;

// Notes the call like those of the MPI names, and finds it at run time, since a library may lack it.
#define TWIN(name, ...)                                                                                                \
    [&] {                                                                                                              \
        const auto function = reinterpret_cast<decltype(&(name))>(find_function("P" #name));                           \
        const Calling calling("P" #name);                                                                              \
        return function(__VA_ARGS__);                                                                                  \
    }()
#define EITHER(shifted, name, ...) ((shifted) ? TWIN(name, __VA_ARGS__) : name(__VA_ARGS__))

namespace {

Trait intercepted()
{
    return preload("plugins/pmpi/partial-interceptor");
}

const Intercepted& seen(const char* name)
{
    const auto lookup =
        reinterpret_cast<decltype(&mpitcheck_intercepted)>(dlsym(RTLD_DEFAULT, "mpitcheck_intercepted"));
    if (!lookup)
        cannot_judge("the interceptor is not preloaded");
    return *lookup(name);
}

/// `call` makes one call of `name`, which the interceptor replaces. False if the library declined.
bool expect_intercepted(const char* name, const std::function<int()>& call)
{
    return with_subject(name, [&] {
        find_function(fmt::format("P{}", name).c_str());
        const int before = seen(name).calls;
        const int code = call();
        if (EXPECT(seen(name).reentries == 0, "a twin that does the work", "a twin that calls the wrapper again"))
            EXPECT_CLASS(code, MPI_SUCCESS);
        expect_equal(seen(name).calls - before, 1, "wrapper call count");
    });
}

/// One name makes each object or message, and the other takes it.
void check_mixed(bool first_shifted)
{
    const bool one = first_shifted;
    const bool other = !first_shifted;
    const int next = (rank() + 1) % rank_count();
    const int previous = (rank() + rank_count() - 1) % rank_count();
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Datatype triple = MPI_DATATYPE_NULL;
    if (!EXPECT_CLASS(EITHER(one, MPI_Comm_dup, MPI_COMM_WORLD, &comm), MPI_SUCCESS) ||
        !EXPECT_CLASS(EITHER(one, MPI_Type_contiguous, 3, MPI_INT, &triple), MPI_SUCCESS))
        abandon();
    EXPECT_CLASS(EITHER(other, MPI_Comm_set_errhandler, comm, MPI_ERRORS_RETURN), MPI_SUCCESS);
    EXPECT_CLASS(EITHER(other, MPI_Type_commit, &triple), MPI_SUCCESS);
    int number = unwritten;
    for (const MPI_Comm asked : {comm, MPI_COMM_WORLD}) {
        EITHER(other, MPI_Comm_rank, asked, &number);
        expect_equal(number, rank(), "rank");
        EITHER(other, MPI_Comm_size, asked, &number);
        expect_equal(number, rank_count(), "size");
    }
    EITHER(other, MPI_Type_size, triple, &number);
    expect_equal(number, static_cast<int>(3 * sizeof(int)), "size");

    const std::array sent{rank(), 7, 11};
    std::array<int, 3> received{};
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Status status{};
    EXPECT_CLASS(EITHER(one, MPI_Isend, sent.data(), 1, triple, next, 5, comm, &request), MPI_SUCCESS);
    EXPECT_CLASS(EITHER(other, MPI_Recv, received.data(), 3, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &status),
                 MPI_SUCCESS);
    EXPECT((received == std::array{previous, 7, 11}) && status.MPI_SOURCE == previous && status.MPI_TAG == 5,
           "the message that was sent", "another");
    EITHER(one, MPI_Get_count, &status, MPI_INT, &number);
    expect_equal(number, 3, "count");
    EXPECT_CLASS(EITHER(other, MPI_Wait, &request, MPI_STATUS_IGNORE), MPI_SUCCESS);
    // Even ranks use one name, and odd ranks the other.
    const bool own = (rank() % 2 == 0) == one;
    EXPECT_CLASS(EITHER(own, MPI_Allreduce, &sent[1], &number, 1, MPI_INT, MPI_SUM, comm), MPI_SUCCESS);
    expect_equal(number, 7 * rank_count(), "sum");
    number = rank() == 0 ? 13 : 0;
    EXPECT_CLASS(EITHER(own, MPI_Bcast, &number, 1, MPI_INT, 0, comm), MPI_SUCCESS);
    expect_equal(number, 13, "value");
    EXPECT_CLASS(EITHER(own, MPI_Barrier, comm), MPI_SUCCESS);
    EXPECT_CLASS(EITHER(other, MPI_Type_free, &triple), MPI_SUCCESS);
    EXPECT_CLASS(EITHER(other, MPI_Comm_free, &comm), MPI_SUCCESS);
}

void check_tool_interception()
{
    int number = 0;
    if (!expect_intercepted("MPI_T_init_thread", [&] { return MPI_T_init_thread(MPI_THREAD_MULTIPLE, &number); }))
        skip("the library declined to open MPI_T");
    expect_intercepted("MPI_T_cvar_get_num", [&] { return MPI_T_cvar_get_num(&number); });
    MPI_T_pvar_session session = MPI_T_PVAR_SESSION_NULL;
    expect_intercepted("MPI_T_pvar_session_create", [&] { return MPI_T_pvar_session_create(&session); });
    // This one the interceptor leaves to the library.
    if (session != MPI_T_PVAR_SESSION_NULL)
        NEED("pvar.session.free-nulls", MPI_T_pvar_session_free(&session));
    expect_intercepted("MPI_T_finalize", [] { return MPI_T_finalize(); });
}

} // namespace

CASE("names/mixed", rule("pmpi.same-behaviour"), ranks({2}))
{
    check_mixed(false);
    check_mixed(true);
}

CASE("names/tool_state", rule("pmpi.tool-interface.name-shift"), bare(), local())
{
    for (const char* name : {"MPI_T_init_thread", "MPI_T_finalize", "MPI_T_cvar_get_num", "MPI_T_cvar_handle_alloc",
                             "MPI_T_pvar_session_create"})
        if (!pmpi::replacing_tool(name).empty())
            skip(fmt::format("a preloaded tool replaces {}", name));
    const auto succeeds = [](int code) {
        if (is_refusal(last_function(), code))
            skip("the library declined with " + class_name(code));
        if (!EXPECT_CLASS(code, MPI_SUCCESS))
            abandon();
    };
    int number = 0;
    int twin_number = 0;
    succeeds(TWIN(MPI_T_init_thread, MPI_THREAD_SINGLE, &number));
    succeeds(MPI_T_cvar_get_num(&number));
    succeeds(TWIN(MPI_T_cvar_get_num, &twin_number));
    EXPECT(twin_number >= number, "the same variables by both names", "fewer");
    for (const Cvar& cvar : cvars()) {
        const auto read_by_twin = [&] {
            CvarHandle handle(cvar);
            handle.read();
            succeeds(TWIN(MPI_T_cvar_read, handle, handle.buffer().data()));
            MPI_T_cvar_handle freed = handle.release();
            succeeds(TWIN(MPI_T_cvar_handle_free, &freed));
        };
        if (cvar.bind == MPI_T_BIND_NO_OBJECT && with_subject(cvar.subject, read_by_twin))
            break;
    }
    with_subject("a pvar session", [&] {
        MPI_T_pvar_session freed = PvarSession().release();
        succeeds(TWIN(MPI_T_pvar_session_free, &freed));
    });
    // Each name closes what the other opened.
    for (int round = 0; round < 2; ++round) {
        NEED("init.init-thread.nested", MPI_T_init_thread(MPI_THREAD_SINGLE, &number));
        succeeds(TWIN(MPI_T_finalize));
    }
    succeeds(MPI_T_finalize());
    misusing("pmpi.tool-interface.name-shift");
    if (const int by_twin = TWIN(MPI_T_finalize); MPI_T_finalize() != MPI_SUCCESS)
        EXPECT(by_twin != MPI_SUCCESS, "one count for both names", "an interface that is still open");
}

CASE("intercept/calls", rule("pmpi.intercept pmpi.partial-replacement"), ranks({2}), intercepted())
{
    with_subject("MPI_Init_thread", [] { expect_equal(seen("MPI_Init_thread").calls, 1, "wrapper call count"); });
    const int next = (rank() + 1) % rank_count();
    const int sent = 7;
    int number = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    expect_intercepted("MPI_Comm_rank", [&] { return MPI_Comm_rank(MPI_COMM_WORLD, &number); });
    expect_equal(number, rank(), "rank");
    expect_intercepted("MPI_Type_size", [&] { return MPI_Type_size(MPI_INT, &number); });
    expect_intercepted("MPI_Send", [&] { return MPI_Send(&sent, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD); });
    expect_intercepted("MPI_Isend", [&] { return MPI_Isend(&sent, 1, MPI_INT, next, 0, MPI_COMM_WORLD, &request); });
    expect_intercepted("MPI_Recv", [&] {
        return MPI_Recv(&number, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    });
    expect_equal(number, sent, "message");
    // The interceptor has no MPI_Wait, so this completes a wrapped call with the library's own function.
    under("pmpi.partial-replacement");
    EXPECT_CLASS(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_SUCCESS);
    under("pmpi.intercept");
    expect_intercepted("MPI_Allreduce",
                       [&] { return MPI_Allreduce(&sent, &number, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); });
    expect_equal(number, sent * rank_count(), "sum");
    expect_intercepted("MPI_Barrier", [] { return MPI_Barrier(MPI_COMM_WORLD); });
}

CASE("intercept/tool_calls", rule("pmpi.tool-interface.intercept"), ranks({2}), intercepted())
{
    check_tool_interception();
}

CASE("intercept/tool_calls_before_init", rule("pmpi.tool-interface.intercept"), bare(), one_rank(), intercepted())
{
    check_tool_interception();
}

CASE("pcontrol/replaced", rule("pmpi.pcontrol.exists"), ranks({2}), intercepted())
{
    for (const int level : {0, 2, 1}) {
        expect_intercepted("MPI_Pcontrol", [&] {
            const Calling calling("MPI_Pcontrol");
            FUNCTION(MPI_Pcontrol)(level);
            // What it returns is the other rule's matter.
            return MPI_SUCCESS;
        });
        expect_equal(seen("MPI_Pcontrol").argument, level, "level");
    }
}

CASE("pcontrol/does_nothing", rule("pmpi.pcontrol.no-op"), ranks({2}), time_limit(10))
{
    for (const int level : {0, 1, 2, -1, 1000}) {
        if (rank() != 0)
            break;
        with_subject(fmt::format("level {}", level), [&] {
            int count = 0;
            NEED("cvar.get-num.valid", MPI_T_cvar_get_num(&count));
            for (const char* name : {"MPI_Pcontrol", "PMPI_Pcontrol"}) {
                const auto control = reinterpret_cast<decltype(&MPI_Pcontrol)>(find_function(name));
                const Calling calling(name);
                EXPECT_CLASS(control(level), MPI_SUCCESS);
                EXPECT_CLASS(control(level, "extra", 2.5), MPI_SUCCESS);
            }
            EXPECT_CLASS(MPI_T_cvar_get_num(&count), MPI_SUCCESS);
        });
    }
    // The others wait outside MPI, since it must not need them.
    rendezvous(false);
    EXPECT_CLASS(MPI_Barrier(MPI_COMM_WORLD), MPI_SUCCESS);
}
