// Each call on a variable is made with arguments that are gone when it has returned, and the variable is then used.
#include "harness/caselib/common/loans.hpp"
#include "plugins/mpit-vars/pvar_trial.hpp"

using namespace mpitcheck::sdk;

namespace {

constexpr const char* arguments_rule = "init.api.arguments-not-kept";

/// The same call has just worked with arguments that stay, so any failure but that of an inactive variable is news.
void expect_success(int code)
{
    if (code == MPI_T_ERR_INVALID_INDEX || !EXPECT_CLASS(code, MPI_SUCCESS))
        pass_over("a call failed");
}

void describe(const Area& area, const Entity& entity)
{
    Loans loans;
    Outputs outputs{.name = loans.of_bytes(entity.name),
                    .name_length = loans.of(static_cast<int>(entity.name.size() + 1)),
                    .description = loans.of_bytes(entity.description),
                    .description_length = loans.of(static_cast<int>(entity.description.size() + 1)),
                    .datatype = loans.of(entity.datatype),
                    .enumeration = loans.of(entity.enumeration)};
    for (int*& number : outputs.numbers)
        number = loans.of(0);
    expect_success(area.get_info(entity.index, outputs));
}

void check_cvar_arguments(const Cvar& cvar)
{
    const CvarHandle plain(cvar);
    const Reading value = plain.read();
    // With room behind it, since a read beyond the value is for another case to find.
    const std::string padded = value.bytes + std::string(sizeof(long), '\0');
    const int written = step("cvar.write.returns", [&] { return MPI_T_cvar_write(plain, padded.data()); });
    const BoundObject object(cvar.bind);
    MPI_T_cvar_handle handle{};
    describe(cvar_area(), cvar);
    if (Loans loans; claims("3.1"))
        MPI_T_cvar_get_index(loans.of_bytes(cvar.name), loans.of(0));
    {
        Loans loans;
        MPI_T_cvar_handle* made = loans.of(handle);
        expect_success(MPI_T_cvar_handle_alloc(cvar.index, loans.of_object(object), made, loans.of(0)));
        handle = *made;
    }
    expect_success(MPI_T_cvar_read(handle, Loans().of_bytes(value.bytes)));
    if (written == MPI_SUCCESS)
        MPI_T_cvar_write(handle, Loans().of_bytes(value.bytes));
    stir(1);
    expect_success(MPI_T_cvar_read(handle, plain.buffer().data()));
    expect_success(MPI_T_cvar_handle_free(Loans().of(handle)));
    expect_success(MPI_T_cvar_read(plain, plain.buffer().data()));
}

void check_pvar_arguments(const Pvar& pvar)
{
    const PvarTrial plain(pvar);
    plain.handle.start();
    const Reading value = plain.handle.read();
    plain.handle.stop();
    const BoundObject object(pvar.bind);
    MPI_T_pvar_session session{};
    MPI_T_pvar_handle handle{};
    describe(pvar_area(), pvar);
    if (Loans loans; claims("3.1"))
        MPI_T_pvar_get_index(loans.of_bytes(pvar.name), pvar.var_class, loans.of(0));
    {
        Loans loans;
        MPI_T_pvar_session* made_session = loans.of(session);
        MPI_T_pvar_handle* made = loans.of(handle);
        expect_success(MPI_T_pvar_session_create(made_session));
        session = *made_session;
        expect_success(MPI_T_pvar_handle_alloc(session, pvar.index, loans.of_object(object), made, loans.of(0)));
        handle = *made;
    }
    if (!pvar.continuous)
        expect_success(MPI_T_pvar_start(session, handle));
    expect_success(MPI_T_pvar_read(session, handle, Loans().of_bytes(value.bytes)));
    if (!pvar.readonly && pvar.is_sum())
        step("pvar.write.succeeds", [&] { return MPI_T_pvar_write(session, handle, Loans().of_bytes(value.bytes)); });
    stir(1);
    expect_success(MPI_T_pvar_read(session, handle, plain.handle.buffer().data()));
    if (!pvar.continuous)
        expect_success(MPI_T_pvar_stop(session, handle));
    expect_success(MPI_T_pvar_handle_free(session, Loans().of(handle)));
    expect_success(MPI_T_pvar_session_free(Loans().of(session)));
}

} // namespace

CASE("memory/kept_arguments", rule(arguments_rule), alone(), one_rank(), with_counters())
{
    bring_out_late_variables();
    sweep(cvars(), check_cvar_arguments);
    sweep(pvars(), [](const Pvar& pvar) {
        // A string may be a switch.
        if (pvar.datatype != MPI_CHAR)
            check_pvar_arguments(pvar);
    });
    sweep(entities(category_area()), [](const Entity& category) { describe(category_area(), category); });
}
