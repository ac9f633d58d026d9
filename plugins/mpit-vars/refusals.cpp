// Calls that must be refused, in each state of MPI, and that a refusal does no harm.
#include "harness/caselib/common/phases.hpp"
#include "harness/sdk/reply.hpp"

#include <utility>

using namespace mpitcheck;
using namespace mpitcheck::sdk;

namespace {

const CallState closed{.openings = Openings{}};

void expect_excess_refused()
{
    misusing("init.finalize.excess");
    const int code = MPI_T_finalize();
    if (is_tool_error(code) && code != MPI_T_ERR_NOT_INITIALIZED)
        note("an excess MPI_T_finalize returns " + class_name(code));
    expect_answer(answers_for("MPI_T_finalize", closed), code);
}

void expect_closed()
{
    int number = 0;
    Entity entity;
    MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
    MPI_T_pvar_session session = MPI_T_PVAR_SESSION_NULL;
    const auto probe = [](const char* name, const std::function<int()>& call) {
        with_subject(name, [&] {
            misusing("init.not-initialized");
            const int code = call();
            expect_answer(answers_for(last_function(), closed), code);
        });
    };
    for (const Area* area : areas()) {
        probe((area->name + " count").c_str(), [&] { return area->get_num(&number); });
        probe((area->name + " info").c_str(), [&] { return query(*area, 0, entity); });
    }
    probe("cvar binding", [&] { return MPI_T_cvar_handle_alloc(0, nullptr, &handle, &number); });
    probe("pvar session", [&] { return MPI_T_pvar_session_create(&session); });
    probe("category members", [&] { return MPI_T_category_get_cvars(0, 1, &number); });
    probe("update number", [&] { return MPI_T_category_changed(&number); });
    probe("category pvars", [&] { return MPI_T_category_get_pvars(0, 1, &number); });
    probe("subcategories", [&] { return MPI_T_category_get_categories(0, 1, &number); });
    if (!claims("3.1"))
        return;
    probe("cvar lookup", [&] { return MPI_T_cvar_get_index("name", &number); });
    probe("pvar lookup", [&] { return MPI_T_pvar_get_index("name", MPI_T_PVAR_CLASS_COUNTER, &number); });
    probe("category lookup", [&] { return MPI_T_category_get_index("name", &number); });
    if (!claims("4.0"))
        return;
    MPI_Count ticks = 0;
    probe("event lookup", [&] { return MPI_T_event_get_index("name", &number); });
    probe("category events", [&] { return MPI_T_category_get_num_events(0, &number); });
    probe("source time", [&] { return MPI_T_source_get_timestamp(0, &ticks); });
}

/// MPI may open MPI_T for itself, which must not count as the program's opening. If it does count, all that follows is
/// reported as that one missing refusal.
void check_refusals_inside_mpi(bool opened_before)
{
    start_mpi();
    if (opened_before) {
        open_tool(MPI_THREAD_SINGLE);
        NEED("init.finalize.balanced", MPI_T_finalize());
    }
    expect_closed();
    expect_excess_refused();
    under("init.finalize.excess");
    EXPECT_CLASS(MPI_Finalize(), MPI_SUCCESS);
}

int handler_calls = 0;

void count_handler_call(MPI_Comm* /*comm*/, int* /*code*/, ...)
{
    ++handler_calls;
}

void expect_harmless(const std::function<int()>& failure)
{
    MPI_Errhandler counting = MPI_ERRHANDLER_NULL;
    MPI_Comm_create_errhandler(count_handler_call, &counting);
    for (const MPI_Errhandler handler : {counting, MPI_ERRORS_ARE_FATAL}) {
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
        MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
        misusing("errors.no-handler");
        if (failure() == MPI_SUCCESS ||
            !EXPECT(std::exchange(handler_calls, 0) == 0, "no error handler", "a call of the error handler"))
            break;
    }
    under("errors.no-after-effect");
    MPI_Errhandler_free(&counting);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    const int sent = 42;
    int received = 0;
    if (EXPECT_CLASS(
            MPI_Sendrecv(&sent, 1, MPI_INT, 0, 0, &received, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE),
            MPI_SUCCESS))
        expect_equal(received, sent, "message");
    EXPECT_CLASS(MPI_Barrier(MPI_COMM_WORLD), MPI_SUCCESS);
}

void expect_harmless_while_open(const std::function<int()>& failure)
{
    expect_harmless(failure);
    under("errors.no-after-effect");
    int number = 0;
    for (const Area* area : areas())
        EXPECT_CLASS(area->get_num(&number), MPI_SUCCESS);
}

/// The refusals that take a variable, on the first of each kind that can be read.
void refuse_read_only_variables()
{
    bool cvar_tried = false, pvar_tried = false;
    sweep(cvars(), [&](const Cvar& cvar) {
        if (cvar_tried || !cvar.read_only() || cvar.datatype != MPI_INT)
            return;
        const CvarHandle handle(cvar);
        const GuardedBuffer value = handle.read().input();
        cvar_tried = true;
        expect_harmless_while_open([&] { return MPI_T_cvar_write(handle, value.data()); });
    });
    sweep(pvars(), [&](const Pvar& pvar) {
        if (pvar_tried || !pvar.readonly || pvar.datatype == MPI_CHAR)
            return;
        const PvarSession session;
        const PvarHandle handle(session, pvar);
        handle.read();
        pvar_tried = true;
        expect_harmless_while_open([&] { return MPI_T_pvar_reset(session, handle); });
    });
}

} // namespace

CASE("init/never_opened", rule("init.finalize.excess init.not-initialized init.finalize.balanced"), bare(), local())
{
    expect_closed();
    expect_excess_refused();
    open_tool();
    NEED("init.finalize.balanced", MPI_T_finalize());
}

CASE("init/closed_again", rule("init.finalize.excess init.not-initialized"), bare(), local())
{
    open_tool();
    NEED("init.finalize.balanced", MPI_T_finalize());
    expect_closed();
    expect_excess_refused();
    expect_excess_refused();
}

CASE("init/never_opened_inside_mpi", rule("init.finalize.excess init.not-initialized"), bare(), one_rank())
{
    check_refusals_inside_mpi(false);
}

CASE("init/closed_again_inside_mpi", rule("init.finalize.excess init.not-initialized"), bare(), one_rank())
{
    check_refusals_inside_mpi(true);
}

CASE("init/never_opened_after_mpi", rule("init.finalize.excess init.not-initialized"), bare(), one_rank())
{
    start_mpi();
    finalize_mpi();
    expect_closed();
    expect_excess_refused();
}

CASE("errors/failures_are_harmless", rule("errors.no-handler errors.no-after-effect"), bare(), one_rank())
{
    start_mpi();
    expect_harmless([] { return MPI_T_finalize(); });
    open_tool(MPI_THREAD_SINGLE);
    int number = 0;
    if (claims("3.1")) {
        expect_harmless_while_open([&] { return MPI_T_cvar_get_index("mpitcheck_has_no_such_name", &number); });
        expect_harmless_while_open(
            [&] { return MPI_T_pvar_get_index("mpitcheck_has_no_such_name", MPI_T_PVAR_CLASS_COUNTER, &number); });
        expect_harmless_while_open([&] { return MPI_T_category_get_index("mpitcheck_has_no_such_name", &number); });
    }
    refuse_read_only_variables();
    under("errors.no-after-effect");
    EXPECT_CLASS(MPI_T_finalize(), MPI_SUCCESS);
    finalize_mpi();
}
