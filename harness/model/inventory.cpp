#include "harness/model/inventory.hpp"

#include "harness/model/error.hpp"
#include "harness/model/json.hpp"
#include "harness/model/plan.hpp"
#include "harness/model/text.hpp"

#include <nlohmann/json.hpp>

namespace mpitcheck {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(const Listed& entry)
{
    Json json{{"kind", entry.kind}, {"index", entry.index}, {"name", entry.name}};
    for (const auto& [name, text] : entry.facts) {
        if (name == "readonly" || name == "continuous" || name == "atomic")
            json[name] = text == "true";
        else if (name == "count")
            json[name] = parse_integer(text).value_or(0);
        else
            json[name] = text;
    }
    for (const auto& [name, value] : entry.items)
        json["items"].push_back({{"name", name}, {"value", value}});
    json["categories"] = entry.categories;
    if (entry.activity)
        json["activity"] = *entry.activity;
    return json;
}

Listed listed_of(const Json& json)
{
    Listed entry{json.at("kind"), json.at("name"), json.at("index")};
    for (const std::string name : listed_facts) {
        if (!json.contains(name))
            continue;
        const Json& fact = json.at(name);
        if (name == "categories")
            fact.get_to(entry.categories);
        else if (name == "items")
            for (const Json& item : fact)
                entry.items.emplace_back(item.at("name"), item.at("value"));
        else
            entry.facts[name] = fact.is_string() ? fact.get<std::string>() : fact.dump();
    }
    if (json.contains("activity"))
        json.at("activity").get_to(entry.activity.emplace());
    return entry;
}

} // namespace

std::string Listed::fact(const std::string& which) const
{
    if (which == "categories")
        return join(categories, ", ");
    if (which == "items") {
        std::vector<std::string> pairs(items.size());
        for (std::size_t i = 0; i < items.size(); ++i)
            pairs[i] = items[i].first + "=" + std::to_string(items[i].second);
        return join(pairs, ", ");
    }
    const auto found = facts.find(which);
    return found == facts.end() ? "" : found->second;
}

std::string inventories_to_json(const std::vector<Inventory>& inventories)
{
    Json list = Json::array();
    for (const Inventory& inventory : inventories) {
        const Library& mpi = inventory.mpi;
        Json entries = Json::array();
        for (const Listed& entry : inventory.entries)
            entries.push_back(json_of(entry));
        list.push_back({{"mpi",
                         {{"name", mpi.name},
                          {"family", mpi.family},
                          {"version", mpi.version},
                          {"standard", mpi.standard},
                          {"fixture", mpi.fixture}}},
                        {"phase", inventory.phase},
                        {"entries", std::move(entries)}});
    }
    return Json{{"format", format_version}, {"inventories", std::move(list)}}.dump(1, ' ', false,
                                                                                   Json::error_handler_t::replace) +
           '\n';
}

std::optional<std::vector<Inventory>> inventories_from_json(std::string_view text, const std::string& name)
try {
    const Json json = Json::parse(text, [&](int depth, Json::parse_event_t, const Json&) {
        if (depth > max_json_depth)
            throw UsageError(name + ": is nested too deeply");
        return true;
    });
    if (!json.contains("inventories"))
        return std::nullopt;
    if (json.at("format").get<int>() > format_version)
        throw UsageError(name + ": has a newer format than this mpitcheck reads");
    std::vector<Inventory> inventories;
    for (const Json& item : json.at("inventories")) {
        const Json& mpi = item.at("mpi");
        Inventory& inventory = inventories.emplace_back();
        inventory.mpi = {mpi.at("name"), mpi.at("family"), mpi.at("version"), mpi.at("standard")};
        inventory.mpi.fixture = mpi.value("fixture", false);
        inventory.phase = item.at("phase");
        for (const Json& entry : item.at("entries"))
            inventory.entries.push_back(listed_of(entry));
    }
    return inventories;
} catch (const Json::exception& error) {
    throw UsageError(name + ": " + error.what());
}

} // namespace mpitcheck
