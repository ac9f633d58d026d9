#include "harness/caselib/common/area_cases.hpp"
#include "harness/sdk/reply.hpp"

#include <cctype>
#include <cstring>
#include <map>
#include <set>
#include <sstream>

namespace mpitcheck::sdk {
namespace {

bool is_pvar(const Area& area)
{
    return &area == &pvar_area();
}
bool is_category(const Area& area)
{
    return &area == &category_area();
}
bool is_variable(const Area& area)
{
    return area.has_datatype;
}

std::vector<Entity> some_of(const Area& area)
{
    return some(entities(area), area.name == "event" ? "event type" : area.name.c_str());
}

/// What must be unique: the name, and for a pvar its class too.
std::string key_of(const Area& area, const Entity& entity)
{
    return is_pvar(area) ? entity.name + " " + pvar_class_name(entity.as_pvar().var_class) : entity.name;
}

std::string uniqueness_rule(const Area& area)
{
    return area.name + (is_pvar(area) ? ".get-info.name-class-unique" : ".get-info.name-unique");
}

int get_index(const Area& area, const std::string& name, int var_class, int* index)
{
    const GuardedBuffer text = GuardedBuffer::holding({name.c_str(), name.size() + 1});
    if (is_pvar(area))
        return MPI_T_pvar_get_index(text.data(), var_class, index);
    if (is_category(area))
        return MPI_T_category_get_index(text.data(), index);
    return is_variable(area) ? MPI_T_cvar_get_index(text.data(), index) : MPI_T_event_get_index(text.data(), index);
}

/// An entity may go inactive between any two calls, after which nothing is expected of it.
void pass_over_if_inactive(const Area& area, const Entity& entity, int code)
{
    const Aside aside;
    if (Entity now; code != MPI_SUCCESS && query(area, entity.index, now) != MPI_SUCCESS)
        pass_over("they went inactive");
}

void check_indices(const Area& area)
{
    const int count = count_of(area);
    if (count == 0)
        some_of(area);
    for (int index = 0; index < count; ++index) {
        with_subject(fmt::format("{} #{}", area.name, index), [&] {
            Entity entity;
            const int code = step("errors.code-from-table", [&] { return query(area, index, entity); });
            expect_answer(answers_for(area.info_call, {}), code);
        });
    }
}

void check_names(const Area& area)
{
    std::set<std::string> keys;
    const std::vector<Entity> all = some_of(area);
    sweep(all, [&](const Entity& entity) {
        under(area.name + ".get-info.name-nonempty", area.info_call);
        EXPECT(!entity.name.empty(), "a name", "an empty name");
        under(uniqueness_rule(area));
        if (all.size() > 1)
            EXPECT(keys.insert(key_of(area, entity)).second, "a unique name", "the name of another");
    });
}

void check_stability(const Area& area)
{
    const std::vector<Entity> before = some_of(area);
    stir();
    sweep(before, [&](const Entity& entity) {
        for (int round = 0; round < 2; ++round) {
            Entity again;
            if (query(area, entity.index, again) != MPI_SUCCESS)
                return;
            const std::string changed = difference(area, entity, again);
            EXPECT(changed.empty(), "the same answer as before", "another " + changed);
        }
    });
}

/// Outputs are numbered: the numbers, then the further ones, datatype, enumeration, name and description. `left_out` is
/// one, or all.
void check_without_outputs(const Area& area, const Entity& entity, std::optional<std::size_t> left_out)
{
    Entity got{.index = entity.index};
    std::vector<char> name(entity.name.size() + 2);
    std::vector<char> description(entity.description.size() + 2);
    int name_length = static_cast<int>(name.size());
    int description_length = static_cast<int>(description.size());
    Outputs outputs = got.outputs();
    std::size_t position = 0;
    const auto passed = [&] { return left_out && *left_out != position++; };
    for (std::size_t i = 0; i < area.numbers.size(); ++i)
        if (!passed())
            outputs.numbers[i] = nullptr, got.numbers[i] = entity.numbers[i];
    outputs.further = passed();
    if (!passed())
        outputs.datatype = nullptr, got.datatype = entity.datatype;
    if (!passed())
        outputs.enumeration = nullptr, got.enumeration = entity.enumeration;
    if (passed())
        outputs.name = name.data(), outputs.name_length = &name_length;
    if (passed())
        outputs.description = description.data(), outputs.description_length = &description_length;
    const int code = area.get_info(entity.index, outputs);
    pass_over_if_inactive(area, entity, code);
    if (!EXPECT_CLASS(code, MPI_SUCCESS))
        return;
    got.name = outputs.name ? std::string(name.data(), strnlen(name.data(), name.size())) : entity.name;
    got.description = outputs.description
                          ? std::string(description.data(), strnlen(description.data(), description.size()))
                          : entity.description;
    const std::string changed = difference(area, entity, got);
    // An output that differs between two full queries is unstable anyway, so the null pointer is not to blame.
    if (Entity full;
        !changed.empty() && (query(area, entity.index, full) != MPI_SUCCESS || !difference(area, entity, full).empty()))
        pass_over("their metadata changes");
    EXPECT(changed.empty(), "the other outputs as in a full query", "another " + changed);
}

void check_null_outputs(const Area& area)
{
    sweep(some_of(area), [&](const Entity& entity) {
        for (std::size_t left_out = 0; left_out < area.numbers.size() + 5; ++left_out)
            check_without_outputs(area, entity, left_out);
        check_without_outputs(area, entity, std::nullopt);
    });
}

void check_missing_descriptions(const Area& area)
{
    const auto lacks_one = [](const Entity& entity) { return entity.description.empty(); };
    sweep(some(some_of(area), "entity of this kind without a description", lacks_one), [&](Entity entity) {
        const Checking checking("description", "empty string");
        const GuardedBuffer description(16);
        int length = static_cast<int>(description.size());
        Outputs outputs = entity.outputs();
        outputs.description = description.data();
        outputs.description_length = &length;
        if (area.get_info(entity.index, outputs) == MPI_SUCCESS && expect_equal(length, 1, "length"))
            EXPECT(description.text().empty(), "an empty string", "no null at the start of the buffer");
    });
}

void check_lookup(const Area& area)
{
    const std::vector<Entity> all = some_of(area);
    std::map<std::string, int> uses;
    for (const Entity& entity : all)
        ++uses[key_of(area, entity)];
    sweep(all, [&](const Entity& entity) {
        if (entity.name.empty() || uses[key_of(area, entity)] > 1 ||
            (is_pvar(area) && pvar_class_name(entity.as_pvar().var_class).empty()))
            pass_over("no name picks them out");
        int index = unwritten;
        const int code = get_index(area, entity.name, entity.as_pvar().var_class, &index);
        if (code == MPI_SUCCESS)
            EXPECT(index == entity.index, "the index that gave the name", "another index",
                   fmt::format("{}, not {}", index, entity.index));
        pass_over_if_inactive(area, entity, code);
        EXPECT_CLASS(code, MPI_SUCCESS);
    });
}

/// Ways to get a real name slightly wrong.
const std::map<std::string, std::string (*)(std::string)> slips{
    {"without its last character", [](std::string name) { return name.erase(name.size() - 1); }},
    {"without its first character", [](std::string name) { return name.erase(0, 1); }},
    {"with a space behind it", [](std::string name) { return name.append(" "); }},
    {"in the other letter case", [](std::string name) {
         for (char& letter : name)
             letter = static_cast<char>(std::islower(static_cast<unsigned char>(letter)) != 0 ? std::toupper(letter)
                                                                                              : std::tolower(letter));
         return name;
     }}};

/// If one altered name is found, it may be an alias. If all are, the lookup does not compare whole names.
void check_near_names(const Area& area, const std::vector<Entity>& all)
{
    constexpr std::size_t samples = 16, enough = 2;
    std::set<std::string> taken;
    for (const Entity& entity : all)
        taken.insert(entity.name);
    for (const auto& [how, slip] : slips) {
        std::size_t tried = 0, found = 0;
        for (std::size_t i = 0; i < all.size(); i += all.size() / samples + 1) {
            if (all[i].name.size() < 2 || taken.contains(slip(all[i].name)))
                continue;
            int index = unwritten;
            const int code = get_index(area, slip(all[i].name), all[i].as_pvar().var_class, &index);
            ++tried;
            if (code == MPI_SUCCESS)
                ++found;
            else
                EXPECT_CLASS(code, MPI_T_ERR_INVALID_NAME);
        }
        if (found == tried && found >= enough)
            fail("MPI_T_ERR_INVALID_NAME", "MPI_SUCCESS for a name " + how,
                 fmt::format("for all {} that were tried", tried));
    }
}

void check_unknown_names(const Area& area)
{
    const std::vector<Entity> all = entities(area);
    std::vector<std::string> names{"mpitcheck_has_no_such_name", std::string(300, 'q')};
    std::set<int> classes{MPI_T_PVAR_CLASS_COUNTER};
    if (!all.empty())
        names.insert(names.end(),
                     {all.front().name + "_mpitcheck_no_such_suffix", all.back().name + "_mpitcheck_no_such_suffix"});
#define MPITCHECK_LISTED(constant) constant,
    if (is_pvar(area))
        classes = {MPITCHECK_EACH_CLASS(MPITCHECK_LISTED)};
    for (const std::string& name : names) {
        for (const int var_class : classes) {
            int index = 0;
            EXPECT_ANSWER_TO("MPI_T_" + area.name + "_get_index", get_index(area, name, var_class, &index),
                             {.arguments = Arguments::unknown_name});
        }
    }
    check_near_names(area, all);
}

/// What all ranks must agree on, by field. Handles are local to a process, so they go by their names.
std::map<std::string, std::string> public_facts(const Area& area, const Entity& entity)
{
    std::map<std::string, std::string> facts{{"description", entity.description}};
    if (is_category(area))
        return facts;
    facts["datatype"] = datatype_name(entity.datatype);
    for (std::size_t i = 0; i < area.numbers.size(); ++i)
        facts[area.numbers[i]] = std::to_string(entity.numbers[i]);
    const bool enumerated = entity.has_enumeration() && (!is_variable(area) || entity.datatype == MPI_INT);
    facts["enumeration"] = enumerated ? "named " + enumeration_name(entity.enumeration) : "none";
    if (int count = entity.as_event().num_elements; !is_variable(area) && count > 0 && count < 100'000) {
        std::vector<MPI_Datatype> types(count);
        std::vector<MPI_Aint> offsets(count);
        NEED("event.get-info.num-elements", query_elements(entity.index, types.data(), offsets.data(), &count));
        for (const MPI_Datatype type : types)
            facts["datatype"] += " " + datatype_name(type);
    }
    return facts;
}

void check_across_ranks(const Area& area)
{
    const auto digest = [](const std::string& text) { return std::hash<std::string>{}(text); };
    const std::vector<Entity> all = entities(area);
    std::map<std::string, std::map<std::string, std::string>> own;
    std::string shared;
    sweep(all, [&](const Entity& entity) {
        if (own.contains(key_of(area, entity)))
            return;
        for (const auto& [field, fact] : own[key_of(area, entity)] = public_facts(area, entity))
            shared += fmt::format("{} {}\n", digest(key_of(area, entity) + field), digest(fact));
    });
    std::multimap<std::size_t, std::size_t> others;
    const std::vector<std::string> texts = gather_all(shared);
    for (int peer = 0; peer < rank_count(); ++peer) {
        std::istringstream lines(peer == rank() ? "" : texts[peer]);
        for (std::size_t place = 0, fact = 0; lines >> place >> fact;)
            others.emplace(place, fact);
    }
    sweep(some(all, area.name.c_str()), [&](const Entity& entity) {
        under(area.name + (is_category(area) ? ".cross-rank.description" : ".cross-rank.metadata"), area.info_call);
        for (const auto& [field, fact] : own[key_of(area, entity)])
            for (auto [other, end] = others.equal_range(digest(key_of(area, entity) + field)); other != end; ++other)
                EXPECT(other->second == digest(fact), "the same on every rank",
                       "another " + field + " on another rank");
    });
}

} // namespace

void check_count(const Area& area)
{
    const GuardedBuffer count(sizeof(int));
    if (EXPECT_CLASS(area.get_num(count.as<int>()), MPI_SUCCESS) && count.expect_intact() &&
        EXPECT(*count.as<int>() >= 0, "a count of 0 or more", count.untouched() ? "no count" : "a negative count"))
        record("count", *count.as<int>());
}

Census take_census(const Area& area)
{
    return {count_of(area), entities(area)};
}

void expect_continuity(const Area& area, const Census& earlier, const Census& later)
{
    under(area.name + (is_variable(area) ? ".get-num.never-shrinks" : ".index.stable"), "");
    EXPECT(later.count >= earlier.count, "a count that never falls", "a lower count",
           fmt::format("{} after {}", later.count, earlier.count));
    std::map<int, const Entity*> now;
    for (const Entity& entity : later.entities)
        now[entity.index] = &entity;
    sweep(earlier.entities, [&](const Entity& entity) {
        if (!now.contains(entity.index))
            return;
        under(area.name + ".index.stable", area.info_call);
        const Entity& same = *now[entity.index];
        if (!EXPECT(key_of(area, same) == key_of(area, entity), "the same entity at its index", "another entity",
                    same.name) ||
            is_category(area) || area.name == "source")
            return;
        under(area.name + ".get-info.stable");
        const std::string changed = difference(area, entity, same);
        EXPECT(changed.empty(), "the same answer as before", "another " + changed);
    });
}

void check_continuity(const Area& area, CensusCheck* around_init)
{
    std::optional<Census> earlier;
    int looks = 0;
    across_lifecycle([&] {
        const bool follows_init = ++looks == 2;
        Census now = take_census(area);
        if (earlier)
            expect_continuity(area, *earlier, now);
        if (earlier && follows_init && around_init)
            around_init(area, *earlier, now);
        earlier = std::move(now);
    });
}

void across_lifecycle(const std::function<void()>& look)
{
    // A call that fails in one phase does not keep the later phases from being checked.
    bool looked = false;
    const auto try_look = [&] { looked = with_subject("", look) || looked; };
    leave_open();
    open_tool();
    try_look();
    start_mpi();
    try_look();
    stir();
    bring_out_late_variables();
    try_look();
    finalize_mpi();
    try_look();
    if (!looked)
        abandon();
}

void add_area_cases(const Area& area)
{
    const auto add = [&](const char* name, const std::string& rules, void (*check)(const Area&)) {
        add_case(area.name + "/" + name, {every_phase(), rule(rules)}, [&area, check] { check(area); });
    };
    const std::string info = area.name + ".get-info.";
    add("count", area.name + ".get-num.valid", check_count);
    add("indices", info + "in-range", check_indices);
    add("names", info + "name-nonempty " + uniqueness_rule(area), check_names);
    if (!is_category(area))
        add("stable", info + "stable", check_stability);
    add("null_outputs", info + "null-outputs", check_null_outputs);
    add("missing_description", info + "desc-absent", check_missing_descriptions);
    add("lookup", area.name + ".get-index.round-trip", check_lookup);
    add("unknown_name", area.name + ".get-index.unknown", check_unknown_names);
    add_case(
        area.name + "/across_ranks",
        {rule(area.name + (is_category(area) ? ".cross-rank.description" : ".cross-rank.metadata")), ranks({2}, 2)},
        [&area] { check_across_ranks(area); });
}

} // namespace mpitcheck::sdk
