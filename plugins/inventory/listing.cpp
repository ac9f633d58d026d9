// The cases behind `mpitcheck vars`. They record each fact as the text value KIND/INDEX/FACT, and judge nothing.
#include <mpitcheck/decorators.hpp>
#include <mpitcheck/handles.hpp>
#include <mpitcheck/stamp.hpp>

#include <map>
#include <set>

MPITCHECK_PLUGIN("inventory");

using namespace mpitcheck::sdk;

namespace {

/// Held back until the end, since a variable that kills the process starts the case over.
class Facts {
public:
    void add(const Area& area, int index, const std::string& fact, const std::string& text)
    {
        facts_.emplace_back(fmt::format("{}/{}/{}", area.name, index, fact), text);
    }

    void record_all() const
    {
        for (const auto& [name, text] : facts_)
            record(name, text);
        record("complete", true);
    }

private:
    std::vector<std::pair<std::string, std::string>> facts_;
};

/// A constant's name without its prefix, or the number if it is no constant.
std::string short_name(const std::string& name, std::string_view prefix, int value)
{
    return name.empty() ? std::to_string(value) : name.substr(name.starts_with(prefix) ? prefix.size() : 0);
}

std::string number_text(const std::string& field, int value)
{
    if (field == "verbosity")
        return short_name(verbosity_name(value), "MPI_T_VERBOSITY_", value);
    if (field == "bind")
        return short_name(bind_name(value), "MPI_T_BIND_", value);
    if (field == "scope")
        return short_name(scope_name(value), "MPI_T_SCOPE_", value);
    if (field == "class")
        return short_name(pvar_class_name(value), "MPI_T_PVAR_CLASS_", value);
    return value != 0 ? "true" : "false";
}

/// Each step has a subject of its own, so that a crash in one costs none of the entity's other facts.
void attempt(const Area& area, const Entity& entity, const char* what, const std::function<void()>& body)
{
    with_subject(fmt::format("{} #{} {}", area.name, entity.index, what), body);
}

std::vector<EnumItem> add_metadata(Facts& facts, const Area& area, const Entity& entity)
{
    facts.add(area, entity.index, "name", entity.name);
    facts.add(area, entity.index, "description", entity.description);
    if (area.has_datatype)
        facts.add(area, entity.index, "datatype", datatype_name(entity.datatype));
    for (std::size_t i = 0; i < area.numbers.size(); ++i)
        if (!area.numbers[i].starts_with("num_"))
            facts.add(area, entity.index, area.numbers[i], number_text(area.numbers[i], entity.numbers.at(i)));
    std::vector<EnumItem> items;
    if (area.has_enumeration && entity.has_enumeration()) {
        attempt(area, entity, "enumeration", [&] {
            facts.add(area, entity.index, "enumeration", enumeration_name(entity.enumeration));
            items = enumeration_items(entity.enumeration);
        });
    }
    for (std::size_t i = 0; i < items.size(); ++i)
        facts.add(area, entity.index, fmt::format("item/{}", i), fmt::format("{}={}", items[i].name, items[i].value));
    return items;
}

void add_variable(Facts& facts, const Area& area, const Entity& variable, const std::function<Reading()>& read)
{
    const std::vector<EnumItem> items = add_metadata(facts, area, variable);
    attempt(area, variable, "value", [&] {
        const Reading reading = read();
        facts.add(area, variable.index, "count", std::to_string(reading.count));
        facts.add(area, variable.index, "value", reading.text());
        for (const EnumItem& item : items)
            if (reading.text() == std::to_string(item.value))
                return facts.add(area, variable.index, "value_name", item.name);
    });
}

/// Calls `visit` on each active member.
void for_members(const Entity& category, const std::function<void(const Area&, const Entity&)>& visit)
{
    const int index = category.index;
    const auto add = [&](const Area& area, int count, const std::function<int(int*)>& get) {
        std::vector<int> members(std::max(count, 0), -1);
        if (count <= 0 || get(members.data()) != MPI_SUCCESS)
            return;
        for (const int member : members)
            if (Entity active; member >= 0 && query(area, member, active) == MPI_SUCCESS)
                visit(area, active);
    };
    const Entity::CategoryNumbers counts = category.as_category();
    add(cvar_area(), counts.num_cvars, [&](int* to) { return MPI_T_category_get_cvars(index, counts.num_cvars, to); });
    add(pvar_area(), counts.num_pvars, [&](int* to) { return MPI_T_category_get_pvars(index, counts.num_pvars, to); });
    add(category_area(), counts.num_categories,
        [&](int* to) { return MPI_T_category_get_categories(index, counts.num_categories, to); });
    if (int events = 0; claims("4.0") && MPI_T_category_get_num_events(index, &events) == MPI_SUCCESS)
        add(event_area(), events, [&](int* to) { return MPI_T_category_get_events(index, events, to); });
}

void add_elements(Facts& facts, const Entity& event)
{
    int count = std::max(event.as_event().num_elements, 0);
    std::vector<MPI_Datatype> datatypes(count, MPI_DATATYPE_NULL);
    std::vector<MPI_Aint> displacements(count);
    if (query_elements(event.index, datatypes.data(), displacements.data(), &count) != MPI_SUCCESS)
        return;
    std::string text;
    for (std::size_t i = 0; i < datatypes.size(); ++i)
        text += fmt::format("{}{} at {}", i > 0 ? "; " : "", datatype_name(datatypes[i]), displacements[i]);
    facts.add(event_area(), event.index, "elements", text);
}

void list_everything()
{
    Facts facts;
    // Performance variables come first: they are few, so starting over for them is cheap.
    for (const Pvar& pvar : pvars()) {
        add_variable(facts, pvar_area(), pvar, [&] {
            const PvarSession session;
            return PvarHandle(session, pvar).read();
        });
    }
    for (const Cvar& cvar : cvars())
        add_variable(facts, cvar_area(), cvar, [&] { return CvarHandle(cvar).read(); });
    for (const Entity& category : entities(category_area())) {
        add_metadata(facts, category_area(), category);
        attempt(category_area(), category, "members", [&] {
            for_members(category, [&](const Area& area, const Entity& member) {
                facts.add(area, member.index, fmt::format("in/{}", category.index), category.name);
            });
        });
    }
    if (claims("4.0")) {
        // A library that lacks these calls passes over the subject, and keeps the rest of its list.
        with_subject("events", [&] {
            for (const Entity& event : entities(event_area())) {
                add_metadata(facts, event_area(), event);
                attempt(event_area(), event, "elements", [&] { add_elements(facts, event); });
            }
            for (const Entity& source : entities(source_area()))
                add_metadata(facts, source_area(), source);
        });
    }
    facts.record_all();
    leave_open();
}

/// For the baseline entries that name what a build must offer, and for a later run to notice what is gone: "KIND NAME",
/// and "description", "enumeration" or "membership" in front of that for one that has such a thing.
CASE("offers", auxiliary(), race(), local(), ranks({1}, 1, 1))
{
    std::set<std::string> offers;
    std::map<std::pair<const Area*, int>, std::string> by_index;
    for (const Area* area : areas()) {
        for (const Entity& entity : entities(*area)) {
            const std::string& offer = by_index[{area, entity.index}] = area->name + " " + entity.subject;
            offers.insert(offer);
            if (!entity.description.empty())
                offers.insert("description " + offer);
            if (area->has_datatype && entity.datatype == MPI_INT && entity.has_enumeration())
                offers.insert("enumeration " + offer);
        }
    }
    for (const Entity& category : entities(category_area())) {
        attempt(category_area(), category, "members", [&] {
            for_members(category, [&](const Area& area, const Entity& member) {
                offers.insert("membership " + by_index[{&area, member.index}]);
            });
        });
    }
    int number = 0;
    for (const std::string& offer : offers)
        record(fmt::format("offer/{}", number++), offer);
    record("complete", true);
    leave_open();
}

// `race`, since a crash is only noted here and needs no second opinion.
CASE("before_init", auxiliary(), race(), tool())
{
    list_everything();
}

CASE("after_init", auxiliary(), race(), local(), ranks({1}, 1, 1))
{
    list_everything();
}

} // namespace
