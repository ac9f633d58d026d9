// The functions of MPI_T for variables, categories and enumerations, each on the first thing that it can take. Whether
// a library gets every variable right is for the plugin mpit-vars to say.
#include "harness/caselib/workloads/functions/tool_text.hpp"

#include <algorithm>
#include <optional>

namespace mpitcheck::workloads {
namespace {

struct Variable {
    int index = unset;
    ToolText name;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_T_enum enumeration = MPI_T_ENUM_NULL;
    int bind = unset, scope = unset, variable_class = unset, readonly = unset, continuous = unset, atomic = unset;
};

using Wanted = bool (*)(const Variable&);

int describe_cvar(Variable& it)
{
    ToolText description;
    int verbosity = unset;
    return MPI_T_cvar_get_info(it.index, it.name.data(), it.name.room(), &verbosity, &it.type, &it.enumeration,
                               description.data(), description.room(), &it.bind, &it.scope);
}

int describe_pvar(Variable& it)
{
    ToolText description;
    int verbosity = unset;
    return MPI_T_pvar_get_info(it.index, it.name.data(), it.name.room(), &verbosity, &it.variable_class, &it.type,
                               &it.enumeration, description.data(), description.room(), &it.bind, &it.readonly,
                               &it.continuous, &it.atomic);
}

// Among those that are bound to no object. An index that is refused belongs to an inactive variable.
template <auto& get_num>
std::optional<Variable> first_variable(Participant& self, int (*describe)(Variable&), Wanted wanted)
{
    int count = unset;
    self.called(get_num.name(), get_num(&count));
    self.expect(count >= 0, "the number of variables");
    for (int index = 0; index < count; ++index) {
        Variable variable{index};
        if (describe(variable) != MPI_SUCCESS)
            continue;
        self.expect(variable.name.is_whole() && variable.bind != unset, "the variable's description");
        if (variable.bind == MPI_T_BIND_NO_OBJECT && wanted(variable))
            return variable;
    }
    return std::nullopt;
}

Workload on_a_cvar(const char* name, Wanted wanted, void (*use)(Participant&, Variable&))
{
    return measured(name, [=](Participant& self) {
        if (std::optional<Variable> cvar = first_variable<MPI_T_cvar_get_num>(self, describe_cvar, wanted))
            use(self, *cvar);
    });
}

void look_up_cvar(Participant& self, Variable& cvar)
{
    int index = unset;
    CALL(MPI_T_cvar_get_index(cvar.name.data(), &index));
    self.expect(index == cvar.index, "the index");
}

// It gets the value that it has, since no other is known to be legal. That too may be refused.
void read_and_write_cvar(Participant& self, Variable& cvar)
{
    MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
    int count = unset;
    CALL(MPI_T_cvar_handle_alloc(cvar.index, nullptr, &handle, &count));
    self.expect(count > 0, "the count");
    std::vector<int> value(std::max(count, 1), unset);
    CALL(MPI_T_cvar_read(handle, value.data()));
    self.expect(value.front() != unset, "the value");
    if (value.front() != unset) {
        const int code = MPI_T_cvar_write(handle, value.data());
        self.expect(code == MPI_SUCCESS || code == MPI_T_ERR_CVAR_SET_NOT_NOW || code == MPI_T_ERR_CVAR_SET_NEVER,
                    "the code");
    }
    CALL(MPI_T_cvar_handle_free(&handle));
    self.expect(handle == MPI_T_CVAR_HANDLE_NULL, "the freed handle");
}

void list_items(Participant& self, Variable& cvar)
{
    ToolText name, item;
    int count = unset, value = unset;
    CALL(MPI_T_enum_get_info(cvar.enumeration, &count, name.data(), name.room()));
    self.expect(count > 0 && name.is_whole(), "the enumeration");
    CALL(MPI_T_enum_get_item(cvar.enumeration, 0, &value, item.data(), item.room()));
    self.expect(value != unset && item.is_whole(), "the item");
}

struct BoundPvar {
    Variable& pvar;
    MPI_T_pvar_session session = MPI_T_PVAR_SESSION_NULL;
    MPI_T_pvar_handle handle = MPI_T_PVAR_HANDLE_NULL;
    std::vector<long long> value; // with room for any number
};

constexpr long long unread = 0x5a5a'5a5a'5a5a'5a5a;

void read_pvar(Participant& self, BoundPvar& it)
{
    std::ranges::fill(it.value, unread);
    CALL(MPI_T_pvar_read(it.session, it.handle, it.value.data()));
    self.expect(it.value.front() != unread, "the value");
}

void look_up_pvar(Participant& self, BoundPvar& it)
{
    int index = unset;
    CALL(MPI_T_pvar_get_index(it.pvar.name.data(), it.pvar.variable_class, &index));
    self.expect(index == it.pvar.index, "the index");
}

void write_and_reset_pvar(Participant& self, BoundPvar& it)
{
    read_pvar(self, it);
    CALL(MPI_T_pvar_write(it.session, it.handle, it.value.data()));
    CALL(MPI_T_pvar_reset(it.session, it.handle));
}

void read_and_reset_pvar(Participant& self, BoundPvar& it)
{
    CALL(MPI_T_pvar_readreset(it.session, it.handle, it.value.data()));
    self.expect(it.value.front() != unread, "the value");
}

// The pvar runs while `use` does.
Workload on_a_pvar(const char* name, Wanted wanted, void (*use)(Participant&, BoundPvar&))
{
    return measured(name, [=](Participant& self) {
        std::optional<Variable> pvar = first_variable<MPI_T_pvar_get_num>(self, describe_pvar, wanted);
        if (!pvar)
            return;
        BoundPvar it{*pvar};
        int count = unset;
        CALL(MPI_T_pvar_session_create(&it.session));
        CALL(MPI_T_pvar_handle_alloc(it.session, pvar->index, nullptr, &it.handle, &count));
        self.expect(count > 0, "the count");
        it.value.assign(2 * static_cast<std::size_t>(std::max(count, 1)), unread);
        if (pvar->continuous == 0)
            CALL(MPI_T_pvar_start(it.session, it.handle));
        use(self, it);
        if (pvar->continuous == 0)
            CALL(MPI_T_pvar_stop(it.session, it.handle));
        CALL(MPI_T_pvar_handle_free(it.session, &it.handle));
        self.expect(it.handle == MPI_T_PVAR_HANDLE_NULL, "the freed handle");
        CALL(MPI_T_pvar_session_free(&it.session));
    });
}

void hold_session(Participant& self)
{
    MPI_T_pvar_session session = MPI_T_PVAR_SESSION_NULL;
    CALL(MPI_T_pvar_session_create(&session));
    self.expect(session != MPI_T_PVAR_SESSION_NULL, "the new session");
    CALL(MPI_T_pvar_session_free(&session));
    self.expect(session == MPI_T_PVAR_SESSION_NULL, "the freed handle");
}

void open_again(Participant& self)
{
    int level = unset, count = unset;
    CALL(MPI_T_init_thread(MPI_THREAD_MULTIPLE, &level));
    CALL(MPI_T_finalize());
    CALL(MPI_T_cvar_get_num(&count));
    self.expect(count >= 0, "the number of variables");
}

// Checks that a call fills as many indices as the category was said to have.
template <auto& get_members>
void expect_members_of(Participant& self, int category, int count)
{
    std::vector<int> indices(std::max(count, 0) + 1, unset);
    self.called(get_members.name(), get_members(category, count, indices.data()));
    self.expect(std::ranges::count(indices, unset) == 1 && indices.back() == unset, "the members of the category");
}

// Calls `use` on each category that can be described.
void walk_categories(Participant& self, const std::function<void(int index, ToolText& name)>& use)
{
    // A few are enough to meet each kind of member.
    constexpr int most = 12;
    int count = unset;
    CALL(MPI_T_category_get_num(&count));
    self.expect(count >= 0, "the number of categories");
    for (int index = 0; index < std::min(count, most); ++index) {
        ToolText name, description;
        int cvars = unset, pvars = unset, categories = unset;
        if (MPI_T_category_get_info(index, name.data(), name.room(), description.data(), description.room(), &cvars,
                                    &pvars, &categories) != MPI_SUCCESS)
            continue;
        self.expect(name.is_whole() && cvars >= 0 && pvars >= 0 && categories >= 0, "the category's description");
        expect_members_of<MPI_T_category_get_cvars>(self, index, cvars);
        expect_members_of<MPI_T_category_get_pvars>(self, index, pvars);
        expect_members_of<MPI_T_category_get_categories>(self, index, categories);
        use(index, name);
    }
}

void list_categories(Participant& self)
{
    int stamp = unset;
    CALL(MPI_T_category_changed(&stamp));
    self.expect(stamp != unset, "the update number");
    walk_categories(self, [](int /*index*/, ToolText& /*name*/) {});
}

void look_up_categories(Participant& self)
{
    walk_categories(self, [&](int index, ToolText& name) {
        int found = unset;
        CALL(MPI_T_category_get_index(name.data(), &found));
        self.expect(found == index, "the index");
    });
}

void list_events_of_categories(Participant& self)
{
    walk_categories(self, [&](int index, ToolText& /*name*/) {
        int count = unset;
        CALL(MPI_T_category_get_num_events(index, &count));
        self.expect(count >= 0, "the number of event types");
        expect_members_of<MPI_T_category_get_events>(self, index, count);
    });
}

} // namespace

std::vector<Workload> variable_calls()
{
    using It = const Variable&;
    return {
        measured("MPI_T_init_thread", open_again),
        on_a_cvar(
            "MPI_T_cvar_get_index", [](It) { return true; }, look_up_cvar),
        on_a_cvar(
            "MPI_T_cvar_read", [](It it) { return it.type == MPI_INT; }, read_and_write_cvar),
        on_a_cvar(
            "MPI_T_enum_get_info", [](It it) { return it.enumeration != MPI_T_ENUM_NULL; }, list_items),
        measured("MPI_T_pvar_session_create", hold_session),
        on_a_pvar(
            "MPI_T_pvar_get_index", [](It) { return true; }, look_up_pvar),
        on_a_pvar(
            "MPI_T_pvar_read", [](It it) { return it.type != MPI_CHAR; }, read_pvar),
        on_a_pvar(
            "MPI_T_pvar_start", [](It it) { return it.type != MPI_CHAR && it.continuous == 0; }, read_pvar),
        on_a_pvar(
            "MPI_T_pvar_write", [](It it) { return it.type != MPI_CHAR && it.readonly == 0; }, write_and_reset_pvar),
        on_a_pvar(
            "MPI_T_pvar_readreset", [](It it) { return it.type != MPI_CHAR && it.readonly == 0 && it.atomic != 0; },
            read_and_reset_pvar),
        measured("MPI_T_category_get_info", list_categories),
        measured("MPI_T_category_get_index", look_up_categories),
        measured("MPI_T_category_get_events", list_events_of_categories),
    };
}

} // namespace mpitcheck::workloads
