// Registrations take no more memory than they give back, and keep none of the caller's.
#include "harness/caselib/activity/event_activity.hpp"
#include "harness/caselib/common/growth.hpp"
#include "harness/caselib/common/loans.hpp"

using namespace mpitcheck::sdk;

namespace {

void ignore_event(MPI_T_event_instance /*instance*/, MPI_T_event_registration /*registration*/,
                  MPI_T_cb_safety /*safety*/, void* /*user_data*/)
{
}

/// So that what fails in these steps is reported under its own rule.
void register_plainly(const EventType& type)
{
    Listener listener(type);
    listener.listen_at_every_level();
    NEED("event.handle-free.succeeds", listener.free(false));
}

int listen(MPI_T_event_registration handle)
{
    return MPI_T_event_register_callback(handle, MPI_T_CB_REQUIRE_ASYNC_SIGNAL_SAFE, MPI_INFO_NULL, nullptr,
                                         ignore_event);
}

void check_growth(const EventType& type)
{
    register_plainly(type);
    const BoundObject object(type.bind);
    int cycles = 0;
    expect_no_growth("MPI_T_event_handle_alloc and MPI_T_event_handle_free", [&] {
        // A library may finish a free only when it next makes progress.
        if (constexpr int often = 64; ++cycles % often == 0)
            stir(1);
        MPI_T_event_registration handle{};
        return MPI_T_event_handle_alloc(type.index, object.address(), MPI_INFO_NULL, &handle) == MPI_SUCCESS &&
               listen(handle) == MPI_SUCCESS && MPI_T_event_handle_free(handle, nullptr, nullptr) == MPI_SUCCESS;
    });
    expect_no_growth("MPI_T_event_get_info", [&] {
        MPI_Info info = MPI_INFO_NULL;
        return query_event_info(type.index, &info) == MPI_SUCCESS &&
               (info == MPI_INFO_NULL || MPI_Info_free(&info) == MPI_SUCCESS);
    });
}

void check_kept_arguments(const EventType& type)
{
    register_plainly(type);
    const BoundObject object(type.bind);
    MPI_T_event_registration handle{};
    {
        Loans loans;
        MPI_T_event_registration* made = loans.of(handle);
        MPI_T_event_get_index(loans.of_bytes(type.name), loans.of(0));
        if (!EXPECT_CLASS(MPI_T_event_handle_alloc(type.index, loans.of_object(object), MPI_INFO_NULL, made),
                          MPI_SUCCESS))
            return;
        handle = *made;
    }
    EXPECT_CLASS(listen(handle), MPI_SUCCESS);
    raise_events(type, 2);
    EXPECT_CLASS(MPI_T_event_handle_free(handle, nullptr, nullptr), MPI_SUCCESS);
}

} // namespace

CASE("memory/leaks", rule(growth_rule), alone(), one_rank())
{
    sweep(event_types(), check_growth);
}

CASE("memory/kept_arguments", with_traffic(), rule("init.api.arguments-not-kept"))
{
    for_raised_events(check_kept_arguments);
}
