#include "harness/judge/changes.hpp"

#include "harness/model/format.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

std::map<std::string, const Listed*> by_name(const Inventory& inventory)
{
    std::map<std::string, const Listed*> entries;
    for (const Listed& entry : inventory.entries) {
        // Performance variables of different classes may share a name.
        const auto namesake = [&](const Listed& other) { return other.name == entry.name && other.kind == entry.kind; };
        const bool shared = entry.kind == "pvar" && std::ranges::count_if(inventory.entries, namesake) > 1;
        entries[fmt::format("{} {}{}", entry.kind, entry.name, shared ? " " + entry.fact("class") : "")] = &entry;
    }
    return entries;
}

} // namespace

std::set<Difference> differences(const Inventory& before, const Inventory& after)
{
    std::set<Difference> found;
    const auto old_entries = by_name(before);
    const auto new_entries = by_name(after);
    for (const auto& entry : old_entries)
        if (!new_entries.contains(entry.first))
            found.insert({Change::removed, entry.first, ""});
    for (const auto& [key, now] : new_entries) {
        const auto old = old_entries.find(key);
        if (old == old_entries.end()) {
            found.insert({Change::added, key, ""});
            continue;
        }
        for (const std::string name : listed_facts) {
            const std::string was = old->second->fact(name);
            if (was == now->fact(name) || (now->kind == "pvar" && name.starts_with("value")))
                continue;
            const Change change = name != "problem"         ? Change::changed
                                  : was.empty()             ? Change::regression
                                  : now->fact(name).empty() ? Change::fixed
                                                            : Change::changed;
            found.insert({change, key, fmt::format("{} '{}'; in OLD '{}'", name, now->fact(name), was)});
        }
    }
    return found;
}

} // namespace mpitcheck
