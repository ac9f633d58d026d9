#include <mpitcheck/inventory.hpp>

#include "harness/model/text.hpp"
#include "harness/sdk/datatypes.hpp"
#include "harness/sdk/trail.hpp"

#include <algorithm>
#include <cstring>
#include <map>

namespace mpitcheck::sdk {
namespace {

/// No library has this many; a count beyond it is garbage, and walking it would look like a hang.
constexpr int max_entities = 10'000'000;

/// Takes a string in one call, so that listing does not depend on size queries, which are under test themselves.
class Text {
public:
    char* data() { return bytes_.data(); }
    int* length() { return &(length_ = static_cast<int>(bytes_.size()) - 1); }

    /// False if it may have been cut, and the call is to be made again.
    bool take(std::string& text)
    {
        constexpr std::size_t largest = std::size_t{1} << 24U;
        text = bytes_.data();
        std::memset(bytes_.data(), 0, text.size());
        if (text.size() + 2 < bytes_.size() || bytes_.size() >= largest)
            return true;
        bytes_.assign(bytes_.size() * 16, '\0');
        return false;
    }

private:
    std::vector<char> bytes_ = std::vector<char>(4096);
    int length_ = 0;
};
thread_local Text name_text, description_text;

/// Every area but the pvars has three numbers.
template <class Number>
std::array<Number, 3> first_three(const std::array<Number, 6>& numbers)
{
    std::array<Number, 3> three{};
    std::copy_n(numbers.begin(), three.size(), three.begin());
    return three;
}

int cvar_info(int index, const Outputs& to)
{
    const auto [verbosity, bind, scope] = first_three(to.numbers);
    return MPI_T_cvar_get_info(index, to.name, to.name_length, verbosity, to.datatype, to.enumeration, to.description,
                               to.description_length, bind, scope);
}

int pvar_info(int index, const Outputs& to)
{
    const auto [verbosity, bind, var_class, readonly, continuous, atomic] = to.numbers;
    return MPI_T_pvar_get_info(index, to.name, to.name_length, verbosity, var_class, to.datatype, to.enumeration,
                               to.description, to.description_length, bind, readonly, continuous, atomic);
}

int category_info(int index, const Outputs& to)
{
    const auto [num_cvars, num_pvars, num_categories] = first_three(to.numbers);
    return MPI_T_category_get_info(index, to.name, to.name_length, to.description, to.description_length, num_cvars,
                                   num_pvars, num_categories);
}

/// An event type's enumeration only labels its elements, so one that cannot be queried must not hide the type.
bool enumeration_works(const Entity& type)
{
    return with_subject("enumeration of " + type.subject, [&] {
        int count = 0;
        NEED("event.get-info.enum", query_enumeration(type.enumeration, count));
    });
}

} // namespace

MPI_T_enum unwritten_enumeration()
{
    MPI_T_enum pattern{};
    std::memset(&pattern, 0xa5, sizeof pattern);
    return pattern;
}

const Area& cvar_area()
{
    static const Area area{"cvar",
                           "MPI_T_cvar_get_info",
                           {"verbosity", "bind", "scope"},
                           true,
                           true,
                           [](int* count) { return MPI_T_cvar_get_num(count); },
                           cvar_info};
    return area;
}

const Area& pvar_area()
{
    static const Area area{"pvar",
                           "MPI_T_pvar_get_info",
                           {"verbosity", "bind", "class", "readonly", "continuous", "atomic"},
                           true,
                           true,
                           [](int* count) { return MPI_T_pvar_get_num(count); },
                           pvar_info};
    return area;
}

const Area& category_area()
{
    static const Area area{"category",
                           "MPI_T_category_get_info",
                           {"num_cvars", "num_pvars", "num_categories"},
                           false,
                           false,
                           [](int* count) { return MPI_T_category_get_num(count); },
                           category_info};
    return area;
}

std::vector<const Area*> areas()
{
    if (claims("4.0"))
        return {&cvar_area(), &pvar_area(), &category_area(), &event_area(), &source_area()};
    return {&cvar_area(), &pvar_area(), &category_area()};
}

Outputs Entity::outputs()
{
    Outputs pointers{.datatype = &datatype, .enumeration = &enumeration};
    std::ranges::transform(numbers, pointers.numbers.begin(), [](int& number) { return &number; });
    return pointers;
}

Entity::CvarNumbers Entity::as_cvar() const
{
    const auto [verbosity, bind, scope] = first_three(numbers);
    return {verbosity, bind, scope};
}

Entity::PvarNumbers Entity::as_pvar() const
{
    const auto [verbosity, bind, var_class, readonly, continuous, atomic] = numbers;
    return {verbosity, bind, var_class, readonly, continuous, atomic};
}

Entity::CategoryNumbers Entity::as_category() const
{
    const auto [num_cvars, num_pvars, num_categories] = first_three(numbers);
    return {num_cvars, num_pvars, num_categories};
}

Entity::EventNumbers Entity::as_event() const
{
    const auto [verbosity, bind, num_elements] = first_three(numbers);
    return {verbosity, bind, num_elements};
}

const char* name_of_datatype(MPI_Datatype datatype)
{
    const Datatype* known = find_datatype(datatype);
    return known ? known->name : nullptr;
}

void Entity::name_datatype_in_findings() const
{
    const Datatype* known = find_datatype(datatype);
    subject_has_datatype(known ? known->name : "");
}

bool Entity::PvarNumbers::is_sum() const
{
    return var_class == MPI_T_PVAR_CLASS_COUNTER || var_class == MPI_T_PVAR_CLASS_AGGREGATE ||
           var_class == MPI_T_PVAR_CLASS_TIMER;
}

int query(const Area& area, int index, Entity& entity)
{
    for (;;) {
        entity = {.index = index};
        Outputs outputs = entity.outputs();
        outputs.name = name_text.data();
        outputs.name_length = name_text.length();
        outputs.description = description_text.data();
        outputs.description_length = description_text.length();
        outputs.name[0] = outputs.description[0] = '\0';
        const int code = area.get_info(index, outputs);
        const bool whole_name = name_text.take(entity.name);
        const bool whole = description_text.take(entity.description) && whole_name;
        if (whole && code == MPI_SUCCESS)
            remember_entity(area, entity);
        if (whole || code != MPI_SUCCESS)
            return code;
    }
}

int count_of(const Area& area)
{
    int count = 0;
    NEED(area.name + ".get-num.valid", area.get_num(&count));
    return count < 0 || count > max_entities ? 0 : count;
}

std::vector<Entity> entities(const Area& area)
{
    std::vector<Entity> found;
    std::map<std::string, int> uses;
    const int count = count_of(area);
    for (int index = 0; index < count; ++index) {
        const std::string numbered = fmt::format("{} #{}", area.name, index);
        with_subject(numbered, [&] {
            Entity entity;
            if (step("errors.code-from-table", [&] { return query(area, index, entity); }) != MPI_SUCCESS)
                return;
            // A subject must name one entity, though pvars of different classes may share a name.
            const int use = ++uses[entity.name];
            entity.subject = entity.name.empty() ? numbered
                             : use == 1          ? entity.name
                                                 : fmt::format("{} ({})", entity.name, use);
            note_listed(printable(entity.name));
            if (&area == &event_area() && entity.has_enumeration())
                entity.enumeration_works = enumeration_works(entity);
            found.push_back(std::move(entity));
        });
    }
    // Outside MPI, a library need not have its variables yet.
    if (found.empty() && worker_config().launch.lifecycle == Lifecycle::world) {
        const std::scoped_lock lock(case_state().lock);
        case_state().freedoms.insert(count == 0 ? "it lists no " + area.name
                                                : fmt::format("every {} is inactive or refused", area.name));
    }
    return found;
}

std::vector<Cvar> cvars()
{
    std::vector<Cvar> found;
    for (Entity& entity : entities(cvar_area())) {
        const Entity::CvarNumbers it = entity.as_cvar();
        found.push_back({std::move(entity), it.verbosity, it.bind, it.scope});
    }
    return found;
}

std::vector<Pvar> pvars()
{
    std::vector<Pvar> found;
    for (Entity& entity : entities(pvar_area())) {
        const Entity::PvarNumbers it = entity.as_pvar();
        found.push_back({std::move(entity), it.verbosity, it.var_class, it.bind, it.readonly != 0, it.continuous != 0,
                         it.atomic != 0});
    }
    return found;
}

int query_enumeration(MPI_T_enum enumeration, int& count)
{
    std::array<char, 256> name{};
    int length = name.size();
    return MPI_T_enum_get_info(enumeration, &count, name.data(), &length);
}

std::string enumeration_name(MPI_T_enum enumeration)
{
    std::string name;
    int count = 0;
    do
        NEED("enum.get-info.count-positive",
             MPI_T_enum_get_info(enumeration, &count, name_text.data(), name_text.length()));
    while (!name_text.take(name));
    return name;
}

std::vector<EnumItem> enumeration_items(MPI_T_enum enumeration)
{
    int count = 0;
    NEED("enum.get-info.count-positive", query_enumeration(enumeration, count));
    std::vector<EnumItem> items(count > max_entities ? 0 : std::max(count, 0), {"", unwritten});
    for (int i = 0; i < std::ssize(items); ++i) {
        do
            NEED("enum.get-item.in-range",
                 MPI_T_enum_get_item(enumeration, i, &items[i].value, name_text.data(), name_text.length()));
        while (!name_text.take(items[i].name));
    }
    return items;
}

std::string datatype_name(MPI_Datatype datatype)
{
    const Datatype* known = find_datatype(datatype);
    return known ? known->name : datatype == MPI_DATATYPE_NULL ? "MPI_DATATYPE_NULL" : "an unknown datatype";
}

std::size_t datatype_size(MPI_Datatype datatype)
{
    const Datatype* known = find_datatype(datatype);
    return known ? known->size : 0;
}

bool is_tool_datatype(MPI_Datatype datatype)
{
    const Datatype* known = find_datatype(datatype);
    return known && known->since && claims(known->since);
}

#define MPITCHECK_NAME_IF_EQUAL(constant)                                                                              \
    if (value == (constant))                                                                                           \
        return #constant;

std::string verbosity_name(int value)
{
    MPITCHECK_EACH_VERBOSITY(MPITCHECK_NAME_IF_EQUAL)
    return "";
}

std::string bind_name(int value)
{
    if (value == MPI_T_BIND_MPI_SESSION && !claims("4.0"))
        return "";
    MPITCHECK_EACH_BIND(MPITCHECK_NAME_IF_EQUAL)
    return "";
}

std::string scope_name(int value)
{
    MPITCHECK_EACH_SCOPE(MPITCHECK_NAME_IF_EQUAL)
    return "";
}

std::string pvar_class_name(int value)
{
    MPITCHECK_EACH_CLASS(MPITCHECK_NAME_IF_EQUAL)
    return "";
}

} // namespace mpitcheck::sdk
