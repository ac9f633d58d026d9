// Enumerations, and the datatypes and enumerations that variables report.
#include "harness/caselib/common/area_cases.hpp"

#include <mpitcheck/narrowing.hpp>

#include <algorithm>
#include <map>
#include <set>

using namespace mpitcheck::sdk;

namespace {

struct Enumeration {
    std::string subject;
    MPI_T_enum handle;
};

/// Each enumeration once, but none of a variable that must not have one: that handle may be garbage.
std::vector<Enumeration> listed_enumerations()
{
    std::vector<Enumeration> found;
    std::set<MPI_T_enum> seen;
    for (const Area* area : areas())
        for (const Entity& entity : area->has_enumeration ? entities(*area) : std::vector<Entity>{})
            if (entity.has_enumeration() && (!area->has_datatype || entity.datatype == MPI_INT) &&
                is_asked_for(entity.name) && seen.insert(entity.enumeration).second)
                found.push_back({"enumeration of " + entity.subject, entity.enumeration});
    return found;
}

std::vector<Enumeration> enumerations()
{
    return some(listed_enumerations(), "enumeration");
}

int item_count(MPI_T_enum handle)
{
    int count = unwritten;
    NEED("enum.get-info.count-positive", query_enumeration(handle, count));
    return count;
}

/// Tools list its items all the same.
void check_stray_enumeration(const Entity& variable)
{
    int count = 0;
    if (query_enumeration(variable.enumeration, count) != MPI_SUCCESS || count < 1)
        return;
    int value = unwritten;
    std::array<char, 1> name{};
    int length = name.size();
    if (MPI_T_enum_get_item(variable.enumeration, 0, &value, name.data(), &length) == MPI_SUCCESS)
        ADVISE(value != unwritten, "a value for its first item", "no value");
}

void check_enumerations_of(const Area& area)
{
    sweep(some(entities(area), area.name.c_str()), [&](const Entity& variable) {
        if (variable.datatype != MPI_INT) {
            under(area.name + ".get-info.enum-non-int", area.info_call);
            if (!EXPECT(!variable.has_enumeration(), "none on a variable that is not MPI_INT", "an enumeration",
                        datatype_name(variable.datatype)))
                check_stray_enumeration(variable);
            return;
        }
        under(area.name + ".get-info.enum-int", area.info_call);
        int count = 0;
        if (EXPECT(variable.enumeration != unwritten_enumeration(), "MPI_T_ENUM_NULL or an enumeration",
                   "no enumtype") &&
            variable.has_enumeration())
            EXPECT_CLASS(query_enumeration(variable.enumeration, count), MPI_SUCCESS);
    });
}

void check_datatypes_of(const Area& area)
{
    sweep(some(entities(area), area.name.c_str()), [&](const Entity& variable) {
        under(claims("4.0") ? "datatype.set.v4" : "datatype.set.v3", area.info_call);
        EXPECT(is_tool_datatype(variable.datatype), "a datatype of the tool interface",
               "datatype " + datatype_name(variable.datatype),
               fmt::format("MPI_INT, MPI_UNSIGNED, MPI_UNSIGNED_LONG, MPI_UNSIGNED_LONG_LONG, MPI_COUNT, MPI_CHAR or "
                           "MPI_DOUBLE; {}MPI_[U]INT32_T or MPI_[U]INT64_T",
                           claims("4.0") ? "or " : "only a library that claims MPI 4.0 may use "));
    });
}

void expect_listed(const Entity& variable, const Reading& value)
{
    const std::vector<EnumItem> items = enumeration_items(variable.enumeration);
    under("enum.value-is-listed", "");
    for (const long double number : value.numbers())
        EXPECT(std::ranges::count(items, number, &EnumItem::value) > 0, "the value of an item", "an unlisted value",
               value.text());
}

const AtLoad variable_cases([] {
    for (const Area* area : {&cvar_area(), &pvar_area()}) {
        add_case(area->name + "/enumerations",
                 {every_phase(), rule(fmt::format("{0}.get-info.enum-int {0}.get-info.enum-non-int", area->name))},
                 [area] { check_enumerations_of(*area); });
        add_case("datatype/" + area->name + "s", {every_phase(), rule("datatype.set.v3 datatype.set.v4")},
                 [area] { check_datatypes_of(*area); });
    }
});

} // namespace

CASE("enum/counts", every_phase(), rule("enum.get-info.count-positive enum.get-info.count-fixed"))
{
    sweep(enumerations(), [](const Enumeration& enumeration) {
        const int count = item_count(enumeration.handle);
        EXPECT(count >= 1, "at least one item", count == unwritten ? "no count" : fmt::format("{} items", count));
        stir(1);
        for (int round = 0; round < 3; ++round) {
            const int again = item_count(enumeration.handle);
            under("enum.get-info.count-fixed");
            EXPECT(again == count, "the same count as before", "another count",
                   fmt::format("{} after {}", again, count));
        }
    });
}

// Each look takes the handles anew, since one may go with its variable.
CASE("enum/across_lifecycle", rule("enum.get-info.count-fixed"), bare(), one_rank())
{
    std::map<std::string, int> first_counts;
    across_lifecycle([&] {
        sweep(listed_enumerations(), [&](const Enumeration& enumeration) {
            const int count = item_count(enumeration.handle);
            if (const auto [first, fresh] = first_counts.try_emplace(enumeration.subject, count); !fresh)
                EXPECT(count == first->second, "the same count as before", "another count",
                       fmt::format("{} after {}", count, first->second));
        });
    });
    some(first_counts, "enumeration");
}

CASE("enum/names", every_phase(), rule("enum.get-info.name-nonempty enum.get-info.name-unique"))
{
    std::map<std::string, std::map<std::string, int>> by_name;
    const std::vector<Enumeration> all = enumerations();
    sweep(all, [&](const Enumeration& enumeration) {
        const std::string name = enumeration_name(enumeration.handle);
        if (!EXPECT(!name.empty(), "a name", "an empty name") || all.size() < 2)
            return;
        std::map<std::string, int> items;
        for (const EnumItem& item : enumeration_items(enumeration.handle))
            items[item.name] = item.value;
        under("enum.get-info.name-unique", "MPI_T_enum_get_info");
        EXPECT(by_name.try_emplace(name, items).first->second == items, "a unique name",
               "the name of one with other items", name);
    });
}

CASE("enum/items", every_phase(), rule("enum.get-item.in-range enum.get-item.name-nonempty enum.get-item.name-unique"))
{
    sweep(enumerations(), [](const Enumeration& enumeration) {
        std::set<std::string> names;
        const std::vector<EnumItem> items = enumeration_items(enumeration.handle);
        for (const EnumItem& item : items) {
            under("enum.get-item.in-range");
            EXPECT(item.value != unwritten, "a value", "no value");
            under("enum.get-item.name-nonempty");
            EXPECT(!item.name.empty(), "a name", "an empty name");
            under("enum.get-item.name-unique");
            if (items.size() > 1)
                EXPECT(names.insert(item.name).second, "unique item names", "the same name twice", item.name);
        }
    });
}

CASE("enum/values_listed", every_phase(), rule("enum.value-is-listed"))
{
    sweep(cvars(), [](const Cvar& cvar) {
        if (cvar.datatype == MPI_INT && cvar.has_enumeration())
            expect_listed(cvar, CvarHandle(cvar).read());
    });
    sweep(pvars(), [](const Pvar& pvar) {
        if (pvar.datatype != MPI_INT || !pvar.has_enumeration())
            return;
        const PvarSession session;
        const PvarHandle handle(session, pvar);
        handle.start();
        expect_listed(pvar, handle.read());
    });
}
