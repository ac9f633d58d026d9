// What variables and their handles keep, and what they may lose, as MPI and MPI_T start and end around them.
#include "harness/caselib/common/area_cases.hpp"

#include <list>
#include <map>
#include <utility>

#include <unistd.h>

using namespace mpitcheck::sdk;

namespace {

struct HeldCvar {
    explicit HeldCvar(const Cvar& of) : subject(of.subject), cvar(of), handle(of), value(handle.read()) {}
    std::string subject;
    Cvar cvar;
    CvarHandle handle;
    Reading value;
};

struct HeldPvar {
    HeldPvar(const PvarSession& session, const Pvar& of)
        : subject(of.subject), pvar(of), handle(session, of), value(handle.read())
    {
    }
    std::string subject;
    Pvar pvar;
    PvarHandle handle;
    Reading value;
};

/// Handles to every unbound variable that can be read.
struct Holdings {
    void add_new()
    {
        sweep(cvars(), [&](const Cvar& cvar) {
            if (cvar.bind == MPI_T_BIND_NO_OBJECT && !std::exchange(seen[{0, cvar.index}], true))
                held_cvars.emplace_back(cvar);
        });
        sweep(pvars(), [&](const Pvar& pvar) {
            if (pvar.bind == MPI_T_BIND_NO_OBJECT && !std::exchange(seen[{1, pvar.index}], true))
                held_pvars.emplace_back(session, pvar);
        });
    }

    /// For an interface that stays open, or has closed: freeing handles of inactive variables is not under test.
    void forget()
    {
        for (HeldCvar& it : held_cvars)
            it.handle.release();
        for (HeldPvar& it : held_pvars)
            it.handle.release();
        session.release();
    }

    /// Every handle works as long as its variable is listed.
    void expect_usable()
    {
        const auto expect_read = [](const Area& area, const Entity& variable, const std::function<int()>& read) {
            const int code = read();
            if (Entity now; code != MPI_SUCCESS) {
                if (const Aside aside;
                    code == MPI_T_ERR_INVALID_INDEX || query(area, variable.index, now) == MPI_T_ERR_INVALID_INDEX)
                    return;
            }
            EXPECT_CLASS(code, MPI_SUCCESS);
        };
        sweep(held_cvars, [&](const HeldCvar& it) {
            expect_read(cvar_area(), it.cvar, [&] { return MPI_T_cvar_read(it.handle, it.handle.buffer().data()); });
        });
        sweep(held_pvars, [&](const HeldPvar& it) {
            expect_read(pvar_area(), it.pvar,
                        [&] { return MPI_T_pvar_read(session, it.handle, it.handle.buffer().data()); });
        });
    }

    PvarSession session;
    std::list<HeldCvar> held_cvars;
    std::list<HeldPvar> held_pvars;
    std::map<std::pair<int, int>, bool> seen;
};

void check_early_listing(const Area& area, const Census& before_init, const Census& after_init)
{
    std::map<std::string, MPI_Datatype> later;
    for (const Entity& variable : after_init.entities)
        later[variable.subject] = variable.datatype;
    sweep(before_init.entities, [&](const Entity& variable) {
        under("datatype.before-mpi-init", area.info_call);
        if (later.contains(variable.subject) && datatype_size(later[variable.subject]) > 0)
            EXPECT(variable.datatype == later[variable.subject], "the predefined handle before MPI_Init too",
                   "another handle");
    });
    record("before_init", before_init.entities.size());
    record("after_init", after_init.entities.size());
    under("init.variables-early", "");
    if (!after_init.entities.empty())
        EXPECT(!before_init.entities.empty(), "some listed before MPI_Init", "no " + area.name + " until then");
}

const AtLoad continuity_cases([] {
    for (const Area* area : {&cvar_area(), &pvar_area()})
        add_case(area->name + "/across_lifecycle",
                 {bare(), one_rank(),
                  rule(fmt::format("{0}.get-num.never-shrinks {0}.index.stable {0}.get-info.stable "
                                   "datatype.before-mpi-init init.variables-early",
                                   area->name))},
                 [area] { check_continuity(*area, check_early_listing); });
});

bool inactive(const Area& area, const Entity& variable)
{
    Entity now;
    return query(area, variable.index, now) != MPI_SUCCESS;
}

void expect_a_code(int code)
{
    EXPECT(is_tool_error(code), "an MPI_T_ERR_ code from an inactive variable", class_name(code));
}

void expect_indices_kept(const Area& area, const Census& before)
{
    int count = 0;
    NEED("init.reinit", area.get_num(&count));
    EXPECT(count >= before.count, "a count that is not lower", "a lower count");
    for (const Entity& entity : before.entities)
        if (Entity now; step("init.reinit", [&] { return query(area, entity.index, now); }) == MPI_SUCCESS)
            EXPECT(now.name == entity.name, "the same entity at its index", "another one",
                   now.name + " for " + entity.name);
}

} // namespace

CASE("cvar/constant_across_lifecycle", rule("cvar.scope.constant"), bare(), one_rank())
{
    std::map<std::string, Reading> first;
    across_lifecycle([&] {
        sweep(cvars(), [&](const Cvar& cvar) {
            if (cvar.scope != MPI_T_SCOPE_CONSTANT || cvar.bind != MPI_T_BIND_NO_OBJECT)
                return;
            const Reading value = CvarHandle(cvar).read();
            if (const auto [earlier, fresh] = first.try_emplace(cvar.name, value); !fresh)
                EXPECT(value.same_as(earlier->second), "the same value as before", "another value",
                       value.text() + " after " + earlier->second.text());
        });
    });
    some(first, "constant cvar");
}

CASE("init/inactive_variables", rule("cvar.inactive.access pvar.inactive.access"), bare(), one_rank())
{
    leave_open();
    open_tool();
    start_mpi();
    Holdings holdings;
    holdings.add_new();
    finalize_mpi();
    bool any = false;
    // One kind of crash on hundreds of variables would cost a launch for each, so each kind is one subject.
    with_subject("inactive cvars", [&] {
        for (const HeldCvar& it : holdings.held_cvars) {
            if (!inactive(cvar_area(), it.cvar))
                continue;
            any = true;
            misusing("cvar.inactive.access");
            expect_a_code(MPI_T_cvar_read(it.handle, it.handle.buffer().data()));
            expect_a_code(MPI_T_cvar_write(it.handle, it.value.input().data()));
        }
    });
    with_subject("inactive pvars", [&] {
        for (const HeldPvar& it : holdings.held_pvars) {
            if (!inactive(pvar_area(), it.pvar))
                continue;
            any = true;
            misusing("pvar.inactive.access");
            expect_a_code(MPI_T_pvar_read(holdings.session, it.handle, it.handle.buffer().data()));
            expect_a_code(MPI_T_pvar_reset(holdings.session, it.handle));
        }
    });
    holdings.forget();
    if (!any)
        skip("no variable goes inactive at MPI_Finalize");
}

CASE("init/handles_after_mpi_init", rule("init.inherited-by-created-processes"), bare(), ranks({2}, 2))
{
    // A process that the library makes inside MPI_Init comes back from it with another process id.
    const auto process = getpid();
    open_tool();
    Holdings holdings;
    holdings.add_new();
    start_mpi();
    int created = getpid() != process ? 1 : 0;
    MPI_Allreduce(MPI_IN_PLACE, &created, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    if (created != 0)
        holdings.expect_usable();
    holdings.forget();
    leave_open();
    finalize_mpi();
    if (created == 0)
        skip("the launcher creates the ranks, and not MPI_Init");
}

CASE("init/nested", every_phase(), local(),
     rule("init.init-thread.nested init.init-thread.nested-keeps-state init.finalize.refcount"))
{
    Holdings holdings;
    holdings.add_new();
    const std::vector<Entity> before = entities(cvar_area());
    // A value that a new initialization would put back.
    std::map<const HeldCvar*, Reading> written;
    sweep(holdings.held_cvars, [&](const HeldCvar& it) {
        if (it.cvar.scope != MPI_T_SCOPE_LOCAL || it.cvar.datatype != MPI_INT || !it.cvar.has_enumeration() ||
            written.size() >= 8)
            return;
        for (const EnumItem& item : enumeration_items(it.cvar.enumeration)) {
            const Reading other = it.value.filled_with(item.value);
            if (!other.same_as(it.value) && step("cvar.write.returns", [&] {
                                                return MPI_T_cvar_write(it.handle, other.input().data());
                                            }) == MPI_SUCCESS) {
                written.emplace(&it, it.handle.read());
                return;
            }
        }
    });
    int provided = 0;
    if (!EXPECT_CLASS(MPI_T_init_thread(tool_thread_level(), &provided), MPI_SUCCESS))
        return;
    under("init.init-thread.nested-keeps-state");
    holdings.expect_usable();
    sweep(before, [](const Entity& cvar) {
        if (Entity now; query(cvar_area(), cvar.index, now) == MPI_SUCCESS)
            EXPECT(now.name == cvar.name, "the same variable at its index", "another one");
    });
    for (const auto& entry : written) {
        with_subject(entry.first->subject, [&] {
            const HeldCvar& it = *entry.first;
            const Reading now = it.handle.read();
            EXPECT(entry.second.same_as(it.value) || !now.same_as(it.value), "the value written before",
                   "the value from before that");
            MPI_T_cvar_write(it.handle, it.value.input().data());
        });
    }
    NEED("init.finalize.balanced", MPI_T_finalize());
    under("init.finalize.refcount");
    int count = 0;
    if (EXPECT_CLASS(MPI_T_cvar_get_num(&count), MPI_SUCCESS))
        holdings.expect_usable();
}

CASE("init/indices_after_reopening", rule("init.reinit.indices-kept"), bare(), local())
{
    open_tool();
    std::vector<std::pair<const Area*, Census>> before;
    for (const Area* area : {&cvar_area(), &pvar_area(), &category_area()})
        with_subject(area->name + " indices", [&] { before.emplace_back(area, take_census(*area)); });
    NEED("init.finalize.balanced", MPI_T_finalize());
    int number = 0;
    NEED("init.reinit", MPI_T_init_thread(MPI_THREAD_MULTIPLE, &number));
    for (const auto& entry : before)
        with_subject(entry.first->name + " indices", [&] { expect_indices_kept(*entry.first, entry.second); });
}

CASE("init/calls_are_local", rule("init.api.local"), alone(), ranks({2}, 2), time_limit(10))
{
    // Together first, so that what fails for other reasons is passed over.
    std::vector<Cvar> usable_cvars;
    std::vector<Pvar> usable_pvars;
    sweep(cvars(), [&](const Cvar& cvar) { CvarHandle(cvar).read(), usable_cvars.push_back(cvar); });
    sweep(pvars(), [&](const Pvar& pvar) { PvarHandle(PvarSession(), pvar).read(), usable_pvars.push_back(pvar); });
    rendezvous();
    if (const Unjudged only_returning_counts; rank() == 0) {
        int number = 0;
        if (MPI_T_init_thread(tool_thread_level(), &number) == MPI_SUCCESS)
            MPI_T_finalize();
        for (const Area* area : areas()) {
            area->get_num(&number);
            for (int index = 0, count = number; index < count && index < 4; ++index)
                if (Entity entity; query(*area, index, entity) == MPI_SUCCESS)
                    held();
        }
        MPI_T_category_changed(&number);
        sweep(usable_cvars, [&](const Cvar& cvar) {
            const BoundObject object(cvar.bind);
            MPI_T_cvar_handle handle{};
            if (MPI_T_cvar_handle_alloc(cvar.index, object.address(), &handle, &number) != MPI_SUCCESS)
                return;
            MPI_T_cvar_read(handle, GuardedBuffer(std::max(number, 0) * datatype_size(cvar.datatype)).data());
            MPI_T_cvar_handle_free(&handle);
        });
        MPI_T_pvar_session session{};
        if (MPI_T_pvar_session_create(&session) == MPI_SUCCESS) {
            sweep(usable_pvars, [&](const Pvar& pvar) {
                const BoundObject object(pvar.bind);
                MPI_T_pvar_handle handle{};
                if (MPI_T_pvar_handle_alloc(session, pvar.index, object.address(), &handle, &number) != MPI_SUCCESS)
                    return;
                MPI_T_pvar_start(session, handle);
                MPI_T_pvar_read(session, handle,
                                GuardedBuffer(std::max(number, 0) * datatype_size(pvar.datatype)).data());
                MPI_T_pvar_stop(session, handle);
                MPI_T_pvar_reset(session, handle);
                MPI_T_pvar_handle_free(session, &handle);
            });
            MPI_T_pvar_session_free(&session);
        }
        held();
    }
    rendezvous(false);
}
