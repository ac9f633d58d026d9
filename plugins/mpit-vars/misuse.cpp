// Invalid arguments, which may do anything: each call with one gets a throwaway process.
#include "harness/caselib/common/misuse.hpp"

#include <utility>

using namespace mpitcheck::sdk;

namespace {

constexpr int far_index = 1'000'000'000;

/// Scratch outputs, and the valid arguments that a misuse needs beside its invalid one.
struct MisuseArguments {
    int number = 0, length = 0;
    std::array<char, 65536> value{};
    MPI_T_cvar_handle cvar_handle = MPI_T_CVAR_HANDLE_NULL;
    MPI_T_pvar_handle pvar_handle = MPI_T_PVAR_HANDLE_NULL;
    MPI_T_pvar_session session = MPI_T_PVAR_SESSION_NULL;
    Entity entity;

    MPI_T_pvar_session live_session()
    {
        if (session == MPI_T_PVAR_SESSION_NULL)
            NEED("pvar.session.create", MPI_T_pvar_session_create(&session));
        return session;
    }

    MPI_T_pvar_session freed_session()
    {
        const MPI_T_pvar_session stale = live_session();
        NEED("pvar.session.free-nulls", MPI_T_pvar_session_free(&session));
        return stale;
    }

    MPI_T_cvar_handle live_cvar()
    {
        for (const Cvar& cvar : cvars())
            if (cvar.bind == MPI_T_BIND_NO_OBJECT && cvar.datatype == MPI_INT &&
                with_subject(cvar.subject, [&] { cvar_handle = CvarHandle(cvar).release(); }))
                return cvar_handle;
        skip("the library offers no unbound cvar");
    }

    MPI_T_cvar_handle freed_cvar()
    {
        const MPI_T_cvar_handle stale = live_cvar();
        NEED("cvar.handle-free.nulls", MPI_T_cvar_handle_free(&cvar_handle));
        return stale;
    }

    /// Sets `session` and `pvar_handle`.
    MisuseArguments& with_pvar()
    {
        PvarSession own;
        for (const Pvar& pvar : pvars()) {
            if (pvar.bind == MPI_T_BIND_NO_OBJECT &&
                with_subject(pvar.subject, [&] { pvar_handle = PvarHandle(own, pvar).release(); })) {
                session = own.release();
                return *this;
            }
        }
        skip("the library offers no unbound pvar");
    }

    MPI_T_pvar_handle freed_pvar()
    {
        const MPI_T_pvar_handle stale = with_pvar().pvar_handle;
        NEED("pvar.handle-free.nulls", MPI_T_pvar_handle_free(session, &pvar_handle));
        return stale;
    }
};

int first_index(const Area& area)
{
    return some(entities(area), area.name.c_str()).front().index;
}

MPI_T_enum an_enumeration()
{
    return some(cvars(), "enumeration", [](const Cvar& it) { return it.datatype == MPI_INT && it.has_enumeration(); })
        .front()
        .enumeration;
}

void add(const std::string& name, const std::string& rules, const std::vector<int>& accepted,
         const std::function<int(MisuseArguments&)>& call)
{
    add_misuse(name, rules, accepted, [call] {
        static MisuseArguments arguments;
        return call(arguments);
    });
}

void add_bad_indices(const std::string& which, int index)
{
    const std::vector<int> invalid{MPI_T_ERR_INVALID_INDEX};
    for (const Area* area : {&cvar_area(), &pvar_area(), &category_area()})
        add(area->name + "_info_" + which, area->name + ".bad-index", invalid,
            [=](MisuseArguments& p) { return query(*area, index, p.entity); });
    add("cvar_bind_" + which, "cvar.bad-index", invalid,
        [=](MisuseArguments& p) { return MPI_T_cvar_handle_alloc(index, nullptr, &p.cvar_handle, &p.number); });
    add("pvar_bind_" + which, "pvar.bad-index", invalid, [=](MisuseArguments& p) {
        return MPI_T_pvar_handle_alloc(p.live_session(), index, nullptr, &p.pvar_handle, &p.number);
    });
    add("category_cvars_" + which, "category.bad-index", invalid,
        [=](MisuseArguments& p) { return MPI_T_category_get_cvars(index, 1, &p.number); });
    add("category_pvars_" + which, "category.bad-index", invalid,
        [=](MisuseArguments& p) { return MPI_T_category_get_pvars(index, 1, &p.number); });
    add("category_categories_" + which, "category.bad-index", invalid,
        [=](MisuseArguments& p) { return MPI_T_category_get_categories(index, 1, &p.number); });
    const auto get_item = [=](MisuseArguments& p) {
        return MPI_T_enum_get_item(an_enumeration(), index, &p.number, nullptr, &p.length);
    };
    add("enum_item_" + which + "_v3", "enum.get-item.bad-index.v3", {MPI_T_ERR_INVALID_ITEM}, get_item);
    add("enum_item_" + which + "_v4", "enum.get-item.bad-index.v4", invalid, get_item);
}

void add_bad_handles()
{
    const std::vector<int> handle{MPI_T_ERR_INVALID_HANDLE};
    const std::vector<int> session{MPI_T_ERR_INVALID_SESSION};
    const std::vector<int> any_enum{MPI_T_ERR_INVALID_INDEX, MPI_T_ERR_INVALID_HANDLE, MPI_T_ERR_INVALID};
    add("enum_info_null", "enum.bad-handle", any_enum,
        [](MisuseArguments& p) { return MPI_T_enum_get_info(MPI_T_ENUM_NULL, &p.number, nullptr, &p.length); });
    add("enum_item_null", "enum.bad-handle", any_enum,
        [](MisuseArguments& p) { return MPI_T_enum_get_item(MPI_T_ENUM_NULL, 0, &p.number, nullptr, &p.length); });
    add("cvar_read_null", "cvar.bad-handle", handle,
        [](MisuseArguments& p) { return MPI_T_cvar_read(p.cvar_handle, p.value.data()); });
    add("cvar_write_null", "cvar.bad-handle", handle,
        [](MisuseArguments& p) { return MPI_T_cvar_write(p.cvar_handle, p.value.data()); });
    add("cvar_free_null", "cvar.bad-handle", handle,
        [](MisuseArguments& p) { return MPI_T_cvar_handle_free(&p.cvar_handle); });
    add("cvar_read_freed", "cvar.bad-handle", handle,
        [](MisuseArguments& p) { return MPI_T_cvar_read(p.freed_cvar(), p.value.data()); });

    using Call = int (*)(MPI_T_pvar_session, MPI_T_pvar_handle, void*);
    const std::initializer_list<std::pair<std::string, Call>> calls{
        {"start", [](MPI_T_pvar_session in, MPI_T_pvar_handle it, void*) { return MPI_T_pvar_start(in, it); }},
        {"stop", [](MPI_T_pvar_session in, MPI_T_pvar_handle it, void*) { return MPI_T_pvar_stop(in, it); }},
        {"reset", [](MPI_T_pvar_session in, MPI_T_pvar_handle it, void*) { return MPI_T_pvar_reset(in, it); }},
        {"read",
         [](MPI_T_pvar_session in, MPI_T_pvar_handle it, void* value) { return MPI_T_pvar_read(in, it, value); }},
        {"write",
         [](MPI_T_pvar_session in, MPI_T_pvar_handle it, void* value) { return MPI_T_pvar_write(in, it, value); }},
        {"readreset",
         [](MPI_T_pvar_session in, MPI_T_pvar_handle it, void* value) { return MPI_T_pvar_readreset(in, it, value); }},
        {"free", [](MPI_T_pvar_session in, MPI_T_pvar_handle it, void*) { return MPI_T_pvar_handle_free(in, &it); }}};
    const char* const id = "pvar.bad-handle-or-session";
    for (const auto& entry : calls) {
        const std::string name = "pvar_" + entry.first;
        const Call call = entry.second;
        add(name + "_null", id, handle,
            [call](MisuseArguments& p) { return call(p.live_session(), MPI_T_PVAR_HANDLE_NULL, p.value.data()); });
        add(name + "_null_session", id, {MPI_T_ERR_INVALID_SESSION, MPI_T_ERR_INVALID_HANDLE},
            [call](MisuseArguments& p) {
                return call(MPI_T_PVAR_SESSION_NULL, p.with_pvar().pvar_handle, p.value.data());
            });
        if (entry.first != "start" && entry.first != "stop" && entry.first != "reset")
            add(name + "_all_handles", "pvar.all-handles.misuse", handle,
                [call](MisuseArguments& p) { return call(p.live_session(), MPI_T_PVAR_ALL_HANDLES, p.value.data()); });
    }
    add("pvar_read_freed", id, handle, [](MisuseArguments& p) {
        const MPI_T_pvar_handle stale = p.freed_pvar();
        return MPI_T_pvar_read(p.session, stale, p.value.data());
    });
    add("session_free_null", id, session, [](MisuseArguments& p) { return MPI_T_pvar_session_free(&p.session); });
    add("pvar_start_all_freed_session", id, session,
        [](MisuseArguments& p) { return MPI_T_pvar_start(p.freed_session(), MPI_T_PVAR_ALL_HANDLES); });
}

void add_bad_pointers()
{
    const char* const id = "errors.invalid-arguments";
    const std::vector<int> invalid{MPI_T_ERR_INVALID};
    for (const Area* area : {&cvar_area(), &pvar_area(), &category_area()})
        add(area->name + "_count_null", id, invalid, [area](MisuseArguments&) { return area->get_num(nullptr); });
    add("cvar_lookup_null", id, {MPI_T_ERR_INVALID, MPI_T_ERR_INVALID_NAME},
        [](MisuseArguments& p) { return MPI_T_cvar_get_index(nullptr, &p.number); });
    add("cvar_bind_null_output", id, invalid,
        [](MisuseArguments&) { return MPI_T_cvar_handle_alloc(first_index(cvar_area()), nullptr, nullptr, nullptr); });
    add("cvar_read_null_buffer", id, invalid,
        [](MisuseArguments& p) { return MPI_T_cvar_read(p.live_cvar(), nullptr); });
    add("session_create_null", id, invalid, [](MisuseArguments&) { return MPI_T_pvar_session_create(nullptr); });
    add("category_changed_null", id, invalid, [](MisuseArguments&) { return MPI_T_category_changed(nullptr); });
}

const AtLoad misuses([] {
    add_bad_indices("negative", -1);
    add_bad_indices("too_large", far_index);
    add_bad_handles();
    add_bad_pointers();
});

} // namespace
