// Categories: their members, their graph, and the update number.
#include "harness/caselib/common/area_cases.hpp"

#include <mpitcheck/narrowing.hpp>

#include <algorithm>
#include <map>
#include <set>

using namespace mpitcheck::sdk;

namespace {

constexpr int spare_entries = 8;

struct MemberKind {
    const Area& area;
    const char* call;
    int (*list)(int category, int length, int* indices);
};

std::vector<MemberKind> member_kinds()
{
    std::vector<MemberKind> kinds{
        {cvar_area(), "MPI_T_category_get_cvars",
         [](int of, int length, int* to) { return MPI_T_category_get_cvars(of, length, to); }},
        {pvar_area(), "MPI_T_category_get_pvars",
         [](int of, int length, int* to) { return MPI_T_category_get_pvars(of, length, to); }},
        {category_area(), "MPI_T_category_get_categories",
         [](int of, int length, int* to) { return MPI_T_category_get_categories(of, length, to); }}};
    if (claims("4.0"))
        kinds.push_back({event_area(), "MPI_T_category_get_events",
                         [](int of, int length, int* to) { return MPI_T_category_get_events(of, length, to); }});
    return kinds;
}

const char* count_rule(const MemberKind& kind)
{
    return &kind.area == &event_area() ? "category.events" : "category.get-info.counts";
}

int stated_count(const Entity& category, const MemberKind& kind)
{
    int count = unwritten;
    if (&kind.area == &cvar_area())
        return category.as_category().num_cvars;
    if (&kind.area == &pvar_area())
        return category.as_category().num_pvars;
    if (&kind.area == &category_area())
        return category.as_category().num_categories;
    NEED("category.events", MPI_T_category_get_num_events(category.index, &count));
    return count;
}

/// The entries that were written, wherever they are. The filler is no index.
std::vector<int> entries_of(const GuardedBuffer& array)
{
    std::vector<int> entries(array.as<int>(), array.as<int>() + array.size() / sizeof(int));
    std::erase(entries, unwritten);
    return entries;
}

std::vector<int> members(const Entity& category, const MemberKind& kind)
{
    const int count = std::clamp(stated_count(category, kind), 0, 10'000'000);
    const GuardedBuffer array((count + spare_entries) * sizeof(int));
    NEED(count_rule(kind), kind.list(category.index, count + spare_entries, array.as<int>()));
    std::vector<int> entries = entries_of(array);
    if (!owns(count_rule(kind)))
        entries.resize(std::min<std::size_t>(entries.size(), count));
    return entries;
}

int update_number()
{
    int number = unwritten;
    NEED("category.changed.monotonic", MPI_T_category_changed(&number));
    return number;
}

/// Calls `check` for each kind of member of each category, and forgets about a category that grew meanwhile.
void for_members(const std::function<void(const Entity&, const MemberKind&, const std::vector<int>&)>& check)
{
    const std::vector<MemberKind> kinds = member_kinds();
    sweep(some(entities(category_area()), "category"), [&](const Entity& listed) {
        for (const MemberKind& kind : kinds) {
            const int stamp = update_number();
            Entity category;
            if (query(category_area(), listed.index, category) != MPI_SUCCESS)
                return;
            const std::vector<int> all = members(category, kind);
            if (const Aside aside; update_number() != stamp && members(category, kind) != all)
                pass_over("they changed meanwhile");
            check(category, kind, all);
        }
    });
}

struct Snapshot {
    int stamp = 0;
    bool steady = false;   ///< the update number stayed the same while it was taken
    bool complete = false; ///< every category could be read
    Census census;
    std::map<std::pair<int, std::string>, std::vector<int>> members;

    bool same_as(const Snapshot& other) const { return census.count == other.census.count && members == other.members; }
};

Snapshot take_snapshot()
{
    Snapshot snapshot{.stamp = update_number(), .census = take_census(category_area())};
    const std::vector<MemberKind> kinds = member_kinds();
    sweep(snapshot.census.entities, [&](const Entity& category) {
        for (const MemberKind& kind : kinds)
            snapshot.members[{category.index, kind.call}] = members(category, kind);
    });
    snapshot.complete = snapshot.members.size() == snapshot.census.count * kinds.size();
    snapshot.steady = update_number() == snapshot.stamp;
    return snapshot;
}

bool is_subsequence(const std::vector<int>& part, const std::vector<int>& whole)
{
    auto next = part.begin();
    for (const int member : whole)
        next += next != part.end() && *next == member ? 1 : 0;
    return next == part.end();
}

void compare(const Snapshot& earlier, const Snapshot& later)
{
    expect_continuity(category_area(), earlier.census, later.census);
    bool grown = later.census.count > earlier.census.count;
    sweep(earlier.census.entities, [&](const Entity& category) {
        for (const MemberKind& kind : member_kinds()) {
            const auto before = earlier.members.find({category.index, kind.call});
            const auto after = later.members.find({category.index, kind.call});
            if (before == earlier.members.end() || after == later.members.end())
                continue;
            grown = grown || after->second.size() > before->second.size();
            if (!kind.area.has_datatype || before->second.empty())
                continue;
            const std::set<int> kept(after->second.begin(), after->second.end());
            under("category.members.never-removed", kind.call);
            if (!EXPECT(std::ranges::all_of(before->second, [&](int member) { return kept.contains(member); }),
                        "every earlier member", "fewer members"))
                continue;
            under("category.members.order-kept");
            if (before->second.size() > 1)
                EXPECT(is_subsequence(before->second, after->second), "the earlier order", "another order");
        }
    });
    under("category.changed.monotonic", "MPI_T_category_changed");
    EXPECT(later.stamp >= earlier.stamp, "a number that never falls", "a lower number");
    under("category.changed.equal-means-same");
    if (grown && earlier.steady && later.steady)
        EXPECT(later.stamp != earlier.stamp, "another number after categories grew", "the same number");
}

} // namespace

CASE("category/member_counts", every_phase(), rule("category.get-info.counts category.events"))
{
    for_members([](const Entity& category, const MemberKind& kind, const std::vector<int>& all) {
        const int count = stated_count(category, kind);
        under(count_rule(kind), kind.call);
        EXPECT(count == std::ssize(all), "as many members as the count says",
               count < std::ssize(all) ? "more members" : "fewer members",
               fmt::format("{} for a count of {}", all.size(), count));
    });
}

CASE("category/member_indices", every_phase(), rule("category.members.valid-indices"))
{
    for_members([](const Entity&, const MemberKind& kind, const std::vector<int>& all) {
        const int count = count_of(kind.area);
        under("category.members.valid-indices", kind.call);
        for (const int member : all)
            EXPECT(member >= 0 && member < count, "an index below the count", "an index outside that",
                   fmt::format("{} of {}", member, count));
    });
}

CASE("category/short_array", every_phase(), rule("category.members.short-array"))
{
    for_members([](const Entity& category, const MemberKind& kind, const std::vector<int>& all) {
        // The standard does not speak of it, but this is what an empty std::vector passes.
        const int without_array = kind.list(category.index, 0, nullptr);
        ADVISE(without_array == MPI_SUCCESS, "MPI_SUCCESS for no array and a length of 0", class_name(without_array));
        const std::multiset<int> full(all.begin(), all.end());
        for (const std::size_t length : std::set<std::size_t>{0, 1, all.size() / 2, all.size() - 1}) {
            if (length >= all.size())
                continue;
            const GuardedBuffer array(length * sizeof(int));
            if (!EXPECT_CLASS(kind.list(category.index, static_cast<int>(length), array.as<int>()), MPI_SUCCESS) ||
                !array.expect_intact())
                return;
            std::vector<int> part = entries_of(array);
            std::ranges::sort(part);
            EXPECT(part.size() == length && std::ranges::includes(full, part),
                   "as many different members as there is room for",
                   part.size() == length ? "a repeated or foreign entry" : "fewer entries");
        }
    });
}

CASE("category/long_array", every_phase(), rule("category.members.long-array"))
{
    for_members([](const Entity& category, const MemberKind& kind, const std::vector<int>& all) {
        for (const std::size_t length : {all.size(), all.size() + 1, all.size() + spare_entries}) {
            const GuardedBuffer array(length * sizeof(int));
            if (!EXPECT_CLASS(kind.list(category.index, static_cast<int>(length), array.as<int>()), MPI_SUCCESS) ||
                !array.expect_intact())
                return;
            if (EXPECT(array.untouched(all.size() * sizeof(int)), "nothing after the last member", "a write after it"))
                EXPECT(std::ranges::is_permutation(entries_of(array), all), "every member at the front",
                       "other entries");
        }
    });
}

CASE("category/acyclic", every_phase(), rule("category.acyclic"))
{
    const std::vector<Entity> all = some(entities(category_area()), "category");
    std::map<int, std::vector<int>> children;
    {
        const Unnarrowed through_all_categories;
        sweep(all, [&](const Entity& category) { children[category.index] = members(category, member_kinds()[2]); });
    }
    sweep(all, [&](const Entity& category) {
        std::set<int> reached;
        for (std::vector<int> open = children[category.index]; !open.empty();) {
            const int next = open.back();
            open.pop_back();
            if (reached.insert(next).second)
                open.insert(open.end(), children[next].begin(), children[next].end());
        }
        EXPECT(!reached.contains(category.index), "no category within itself", "a cycle");
    });
}

CASE("category/update_number", every_phase(), rule("category.changed.monotonic category.changed.higher-means-grown"))
{
    const Snapshot first = take_snapshot();
    const int before = update_number();
    const int after = update_number();
    const Snapshot second = take_snapshot();
    under("category.changed.monotonic", "MPI_T_category_changed");
    EXPECT(before != unwritten, "an update number", "none");
    EXPECT(first.stamp <= before && before <= after && after <= second.stamp, "a number that never falls",
           "a lower number");
    under("category.changed.higher-means-grown");
    if (first.complete && second.complete && first.same_as(second))
        EXPECT(after <= before, "the same number while nothing changes", "a higher number");
}

CASE("category/across_lifecycle", bare(), one_rank(),
     rule("category.index.stable category.members.never-removed category.members.order-kept category.changed.monotonic "
          "category.changed.equal-means-same"))
{
    std::optional<Snapshot> earlier;
    across_lifecycle([&] {
        Snapshot now = take_snapshot();
        if (earlier)
            compare(*earlier, now);
        earlier = std::move(now);
    });
}
