// The calls that only ask: counts, descriptions, lookups, categories, enumerations and clocks.
#include "plugins/mpit-explore/model.hpp"

#include <algorithm>

namespace mpitcheck::explore {
namespace {

constexpr int max_count = 10'000'000;

const Area& some_area(int form)
{
    static const std::vector<const Area*> all = areas();
    return *all[form % all.size()];
}

std::string call_of(const Area& area, const char* suffix)
{
    return fmt::format("MPI_T_{}_{}", area.name, suffix);
}

bool is_variable(const Area& area)
{
    return &area == &cvar_area() || &area == &pvar_area();
}

void compare(const Described& earlier, const Described& now)
{
    const Area& area = *now.area;
    under(area.name + ".index.stable");
    if (!CHECK(now.name == earlier.name,
               fmt::format("strcmp({}, {}) == 0", traced(earlier.call, 1), traced(now.call, 1)),
               "the same name as before", "another name", fmt::format("{} after {}", now.name, earlier.name)) ||
        !is_variable(area))
        return;
    under(area.name + ".get-info.stable");
    const auto same = [&](bool equal, int argument, const std::string& what) {
        CHECK(equal, fmt::format("{} == {}", traced(earlier.call, argument), traced(now.call, argument)),
              "the same as before", "another " + what);
    };
    // Where the outputs of `Entity::numbers` are among the arguments.
    const bool of_cvar = &area == &cvar_area();
    const std::vector arguments = of_cvar ? std::vector{3, 8, 9} : std::vector{3, 9, 4, 10, 11, 12};
    same(now.datatype == earlier.datatype, of_cvar ? 4 : 5, "datatype");
    for (std::size_t i = 0; i < arguments.size(); ++i)
        same(now.numbers[i] == earlier.numbers[i], arguments[i], area.numbers[i]);
}

/// A name into a buffer that is too small for it.
void describe_in_part(const Described& whole, int form)
{
    if (whole.name.size() < 2)
        return;
    const int room = 1 + form % static_cast<int>(whole.name.size());
    const GuardedBuffer name(room);
    std::array<char, 64> description{};
    int name_length = room;
    int description_length = description.size();
    Entity rest;
    Outputs outputs = rest.outputs();
    outputs.name = name.data(), outputs.name_length = &name_length;
    outputs.description = description.data(), outputs.description_length = &description_length;
    const Area& area = *whole.area;
    const Reply reply(area.info_call, {}, "string.truncate.content",
                      [&] { return area.get_info(whole.index, outputs); });
    const std::string in_c = traced(last_call(), 1);
    if (!reply.succeeded(&whole))
        return;
    CHECK(name.terminated() && name.text() == whole.name.substr(0, room - 1),
          fmt::format("{0}[{2}] != (char)filler && strlen({0}) == {2} && strncmp({0}, {1}, {2}) == 0", in_c,
                      traced(whole.call, 1), room - 1),
          "the start of the name", "another text");
    under("string.no-overrun");
    if (!name.intact())
        holds_in_c(fmt::format("(unsigned char){}[{}] == filler", in_c, room));
    name.expect_intact();
}

Reply find_index(const Area& area, Arguments arguments, const char* name, int var_class, int& index)
{
    if (&area == &cvar_area())
        return ASK(MPI_T_cvar_get_index(name, &index), {}, arguments);
    if (&area == &pvar_area())
        return ASK(MPI_T_pvar_get_index(name, var_class, &index), {}, arguments);
    if (&area == &category_area())
        return ASK(MPI_T_category_get_index(name, &index), {}, arguments);
    return ASK(MPI_T_event_get_index(name, &index), {}, arguments);
}

void look_up(const Described& entry)
{
    const Area& area = *entry.area;
    if (!claims("3.1") || &area == &source_area() || entry.name.empty())
        return;
    int index = unwritten;
    const Reply reply = find_index(area, Arguments::plain, entry.name.c_str(), entry.as_pvar().var_class, index);
    const std::string in_c = traced(last_call(), &area == &pvar_area() ? 2 : 1);
    if (reply.succeeded(&entry))
        CHECK(index == entry.index, fmt::format("{} == {}", in_c, entry.index), "the index of that name",
              "another index");
}

/// The calls that fail by a rule of the standard, and after which everything must go on as before.
void miss(const Area& area, int form)
{
    int index = 0;
    MPI_Count ticks = 0;
    Entity none;
    constexpr int beyond = 1'000'000;
    if (&area == &source_area())
        ASK(MPI_T_source_get_timestamp(beyond, &ticks), {}, Arguments::bad_index).succeeded();
    else if (&area == &event_area() && form % 2 == 0)
        Reply(area.info_call, {{}, Arguments::bad_index}, "", [&] { return query(area, beyond, none); }).succeeded();
    else if (claims("3.1"))
        find_index(area, Arguments::unknown_name, "no_such_name", MPI_T_PVAR_CLASS_COUNTER, index).succeeded();
}

void list_members(const Described& category, int form)
{
    const std::array kinds{&cvar_area(), &pvar_area(), &category_area(), &event_area()};
    const int kind = form % (claims("4.0") ? 4 : 3);
    int count = category.numbers[kind % 3];
    if (kind == 3 && !ASK(MPI_T_category_get_num_events(category.index, &count)).succeeded())
        return;
    if (count <= 0 || count > max_count)
        return;
    const int room = form / 4 % 2 == 0 ? count : 1 + form % count;
    std::vector<int> members(count + 64, -1);
    const std::string rule = room < count ? "category.members.short-array" : "category.members.long-array";
    const int index = category.index;
    const Reply reply = kind == 0   ? ASK_UNDER(rule, MPI_T_category_get_cvars(index, room, members.data()))
                        : kind == 1 ? ASK_UNDER(rule, MPI_T_category_get_pvars(index, room, members.data()))
                        : kind == 2 ? ASK_UNDER(rule, MPI_T_category_get_categories(index, room, members.data()))
                                    : ASK_UNDER(rule, MPI_T_category_get_events(index, room, members.data()));
    const std::int64_t call = last_call();
    if (!reply.succeeded(&category) || count_entries(*kinds[kind]) < 0)
        return;
    const Seen& bound = *model().inventories[kinds[kind]].count;
    const auto end = members.begin() + room;
    const auto wrong = std::find_if(members.begin(), end, [&](int it) { return it < 0 || it >= bound.number; });
    constexpr std::array calls{"MPI_T_category_get_cvars", "MPI_T_category_get_pvars", "MPI_T_category_get_categories",
                               "MPI_T_category_get_events"};
    under("category.members.valid-indices", calls[kind]);
    CHECK(wrong == end,
          fmt::format("{0}[{1}] != filler * 0x1010101u && {0}[{1}] >= 0 && {0}[{1}] < {2}", traced(call, 2),
                      wrong - members.begin(), bound.in_c),
          "indices below the count", "another number");
}

void ask_update_number()
{
    int number = 0;
    const Reply reply = ASK(MPI_T_category_changed(&number));
    if (!reply.succeeded())
        return;
    const Seen now{number, traced(last_call(), 0)};
    if (const std::optional<Seen> before = std::exchange(model().update_number, now))
        CHECK(number >= before->number, now.in_c + " >= " + before->in_c, "no lower number than before", "a lower one");
}

void ask_clock(const Described& source)
{
    MPI_Count ticks = 0;
    ASK(MPI_T_source_get_timestamp(source.index, &ticks)).succeeded();
}

void enumerate(const Area& area, int pick, int form)
{
    const Variable variable = choose(area, pick, &Entity::has_enumeration);
    if (variable)
        with_subject("enumeration of " + variable->subject, [&] { some_item(*variable, form); });
}

} // namespace

int count_entries(const Area& area)
{
    int count = unwritten;
    const Reply reply(call_of(area, "get_num"), {}, "", [&] { return area.get_num(&count); });
    if (!reply.succeeded())
        return -1;
    const Seen now{count, traced(last_call(), 0)};
    if (!CHECK(count >= 0, now.in_c + " >= 0", "a count of 0 or more", "a negative count") || count > max_count)
        return -1;
    Inventory& inventory = model().inventories[&area];
    inventory.count_is_fresh = true;
    under(area.name + (is_variable(area) ? ".get-num.never-shrinks" : ".index.stable"));
    if (const std::optional<Seen> before = std::exchange(inventory.count, now))
        CHECK(count >= before->number, now.in_c + " >= " + before->in_c, "no lower count than before", "a lower count");
    return count;
}

Variable describe(const Area& area, int index)
{
    Variable found;
    with_subject(fmt::format("{} #{}", area.name, index), [&] {
        Described entry;
        if (!Reply(area.info_call, {}, "", [&] { return query(area, index, entry); }).succeeded())
            return;
        entry.area = &area;
        entry.call = last_call();
        entry.subject = entry.name.empty() ? fmt::format("{} #{}", area.name, index) : entry.name;
        found = std::make_shared<const Described>(std::move(entry));
        if (const Variable earlier = std::exchange(model().inventories[&area].described[index], found))
            about(*earlier, [&] { compare(*earlier, *found); });
    });
    return model().inventories[&area].listed_now[index] = found;
}

Variable choose(const Area& area, int pick, const std::function<bool(const Described&)>& suits)
{
    const Inventory& inventory = model().inventories[&area];
    const int count = inventory.count_is_fresh ? inventory.count->number : count_entries(area);
    for (int tried = 0; tried < count; ++tried) {
        const int index = (pick + tried) % count;
        const auto known = inventory.listed_now.find(index);
        Variable entry = known != inventory.listed_now.end() ? known->second : describe(area, index);
        if (entry && (!suits || suits(*entry)))
            return entry;
    }
    return nullptr;
}

void doubt_inventories()
{
    for (auto& [area, inventory] : model().inventories) {
        inventory.count_is_fresh = false;
        inventory.listed_now.clear();
    }
    model().item_counts.clear();
}

std::optional<int> some_item(const Described& variable, int pick)
{
    // The enumeration of a variable that is no longer listed may have gone with it.
    const std::map<int, Variable>& known = model().inventories[variable.area].listed_now;
    const Variable listed =
        known.contains(variable.index) ? known.at(variable.index) : describe(*variable.area, variable.index);
    if (!listed || !listed->has_enumeration())
        return std::nullopt;
    const MPI_T_enum enumeration = listed->enumeration;
    int count = unwritten;
    const char* rule = variable.area == &event_area() ? "event.get-info.enum" : "enum.get-info.count-positive";
    const Reply reply("MPI_T_enum_get_info", {}, rule, [&] { return query_enumeration(enumeration, count); });
    if (!reply.succeeded())
        return std::nullopt;
    const Seen now{count, traced(last_call(), 1)};
    if (!CHECK(count >= 1, now.in_c + " >= 1", "one item or more", "no item"))
        return std::nullopt;
    under("enum.get-info.count-fixed");
    const Seen& first = model().item_counts.try_emplace(enumeration, now).first->second;
    CHECK(count == first.number, now.in_c + " == " + first.in_c, "the same count as before", "another count");
    std::array<char, 256> name{};
    int length = name.size();
    int value = 0;
    if (!ASK(MPI_T_enum_get_item(enumeration, pick % count, &value, name.data(), &length)).succeeded())
        return std::nullopt;
    return value;
}

void take_query(const Step& step)
{
    const Area& area = step.verb == Verb::members ? category_area()
                       : step.verb == Verb::clock ? source_area()
                                                  : some_area(step.form);
    const int form = step.form / 5;
    if (step.verb == Verb::clock && !claims("4.0"))
        return;
    if (step.verb == Verb::count && form % 6 == 5)
        return ask_update_number();
    if (step.verb == Verb::count)
        return static_cast<void>(count_entries(area));
    if (step.verb == Verb::miss)
        return miss(area, form);
    if (step.verb == Verb::enumerate)
        return enumerate(area.has_enumeration ? area : cvar_area(), step.pick, form);
    Variable entry = choose(area, step.pick);
    if (entry && (step.verb == Verb::describe || step.verb == Verb::members))
        entry = describe(area, entry->index);
    if (!entry)
        return;
    about(*entry, [&] {
        if (step.verb == Verb::describe && form % 2 == 1)
            describe_in_part(*entry, form / 2);
        else if (step.verb == Verb::look_up)
            look_up(*entry);
        else if (step.verb == Verb::members)
            list_members(*entry, step.form);
        else if (step.verb == Verb::clock)
            ask_clock(*entry);
    });
}

} // namespace mpitcheck::explore
