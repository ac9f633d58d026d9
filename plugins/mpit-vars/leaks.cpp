// What a sampling tool does again and again must not take more memory each time. One variable stands for all that have
// the same traits.
#include "harness/caselib/common/growth.hpp"
#include "plugins/mpit-vars/pvar_trial.hpp"

#include <set>

using namespace mpitcheck::sdk;

namespace {

/// Calls `check` on the first variable of each kind that it does not pass over.
template <class Variables, class Check>
void for_each_kind(const Variables& variables, const Check& check)
{
    std::set<std::tuple<MPI_Datatype, bool, std::vector<int>>> checked;
    sweep(variables, [&](const auto& variable) {
        // The first number is the verbosity.
        const std::tuple kind{variable.datatype, variable.has_enumeration(),
                              std::vector(variable.numbers.begin() + 1, variable.numbers.end())};
        if (checked.contains(kind))
            return;
        check(variable);
        checked.insert(kind);
    });
}

void check_queries(const Area& area, const Entity& entity)
{
    Entity again;
    expect_no_growth(area.info_call, [&] { return query(area, entity.index, again) == MPI_SUCCESS; });
}

void check_cvar_leaks(const Cvar& cvar)
{
    const CvarHandle kept(cvar);
    // With room behind it, since a read beyond the value is for another case to find.
    const std::string value = kept.read().bytes + std::string(sizeof(long), '\0');
    const GuardedBuffer room = kept.buffer();
    const BoundObject object(cvar.bind);
    expect_no_growth("MPI_T_cvar_handle_alloc and MPI_T_cvar_handle_free", [&] {
        MPI_T_cvar_handle handle{};
        int count = 0;
        return MPI_T_cvar_handle_alloc(cvar.index, object.address(), &handle, &count) == MPI_SUCCESS &&
               MPI_T_cvar_handle_free(&handle) == MPI_SUCCESS;
    });
    expect_no_growth("MPI_T_cvar_read", [&] { return MPI_T_cvar_read(kept, room.data()) == MPI_SUCCESS; });
    const auto write = [&] { return MPI_T_cvar_write(kept, value.data()); };
    if (step("cvar.write.returns", write) == MPI_SUCCESS)
        expect_no_growth("MPI_T_cvar_write", [&] { return write() == MPI_SUCCESS; });
    int index = 0;
    expect_no_growth("MPI_T_cvar_get_index",
                     [&] { return MPI_T_cvar_get_index(cvar.name.c_str(), &index) == MPI_SUCCESS; });
    check_queries(cvar_area(), cvar);
}

void check_pvar_leaks(const Pvar& pvar)
{
    const PvarTrial kept(pvar);
    kept.handle.start();
    kept.handle.read();
    kept.handle.stop();
    const GuardedBuffer room = kept.handle.buffer();
    const BoundObject object(pvar.bind);
    MPI_T_pvar_handle handle{};
    int number = 0;
    const auto bind_in = [&](MPI_T_pvar_session session) {
        return MPI_T_pvar_handle_alloc(session, pvar.index, object.address(), &handle, &number) == MPI_SUCCESS;
    };
    expect_no_growth("MPI_T_pvar_handle_alloc and MPI_T_pvar_handle_free", [&] {
        return bind_in(kept.session) && MPI_T_pvar_handle_free(kept.session, &handle) == MPI_SUCCESS;
    });
    expect_no_growth("MPI_T_pvar_session_free with a handle in it", [&] {
        MPI_T_pvar_session session{};
        return MPI_T_pvar_session_create(&session) == MPI_SUCCESS && bind_in(session) &&
               MPI_T_pvar_session_free(&session) == MPI_SUCCESS;
    });
    expect_no_growth("MPI_T_pvar_start, MPI_T_pvar_read and MPI_T_pvar_stop", [&] {
        return (pvar.continuous || MPI_T_pvar_start(kept.session, kept.handle) == MPI_SUCCESS) &&
               MPI_T_pvar_read(kept.session, kept.handle, room.data()) == MPI_SUCCESS &&
               (pvar.continuous || MPI_T_pvar_stop(kept.session, kept.handle) == MPI_SUCCESS);
    });
    expect_no_growth("MPI_T_pvar_get_index",
                     [&] { return MPI_T_pvar_get_index(pvar.name.c_str(), pvar.var_class, &number) == MPI_SUCCESS; });
    check_queries(pvar_area(), pvar);
    if (!pvar.readonly)
        expect_no_growth("MPI_T_pvar_reset",
                         [&] { return MPI_T_pvar_reset(kept.session, kept.handle) == MPI_SUCCESS; });
}

} // namespace

// Alone, since a thread that another case has started in the library might take memory meanwhile.
CASE("memory/leaks", rule(growth_rule), alone(), one_rank(), with_counters())
{
    bring_out_late_variables();
    for_each_kind(cvars(), check_cvar_leaks);
    std::vector<Pvar> numbers = pvars();
    // A string may be a switch.
    std::erase_if(numbers, [](const Pvar& it) { return it.datatype == MPI_CHAR; });
    for_each_kind(numbers, check_pvar_leaks);
    if (const std::vector<Entity> categories = entities(category_area()); !categories.empty())
        check_queries(category_area(), categories.front());
    with_subject("sessions", [] {
        {
            const PvarSession plain;
        }
        expect_no_growth("MPI_T_pvar_session_create and MPI_T_pvar_session_free", [] {
            MPI_T_pvar_session session{};
            return MPI_T_pvar_session_create(&session) == MPI_SUCCESS &&
                   MPI_T_pvar_session_free(&session) == MPI_SUCCESS;
        });
    });
    with_subject("nested openings", [] {
        int provided = 0;
        NEED("init.init-thread.nested", MPI_T_init_thread(tool_thread_level(), &provided));
        NEED("init.finalize.balanced", MPI_T_finalize());
        expect_no_growth("MPI_T_init_thread and MPI_T_finalize", [&] {
            return MPI_T_init_thread(tool_thread_level(), &provided) == MPI_SUCCESS && MPI_T_finalize() == MPI_SUCCESS;
        });
    });
}
