#include "harness/cli/commands.hpp"

#include "harness/judge/changes.hpp"
#include "harness/judge/stored_run.hpp"
#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"
#include "harness/plan/baseline_file.hpp"
#include "harness/report/causes.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

struct Side {
    std::string path, mpi;
};

struct Request {
    Side before, after;
    BaselineChoice baselines;
};

/// Item is Run or Inventory.
template <class Item>
std::vector<Item> chosen(std::vector<Item> items, const Side& side)
{
    std::vector<std::string> names(items.size());
    std::ranges::transform(items, names.begin(), [](const Item& item) { return item.mpi.name; });
    std::erase_if(items, [&](const Item& item) { return !side.mpi.empty() && item.mpi.name != side.mpi; });
    if (items.empty())
        throw UsageError(fmt::format("{} holds {}, and no library '{}'", side.path, join(names, ", "), side.mpi));
    return items;
}

/// The label of a change. Between two vendors' libraries nothing gets better or worse, so it names the one concerned.
std::string label_of(Change change, const Library& before, const Library& after)
{
    if (before.family == after.family)
        return name_of(change);
    std::string label = neutral_names.at(static_cast<std::size_t>(change));
    for (const auto& [side, library] : {std::pair{"OLD", &before}, std::pair{"NEW", &after}})
        if (const std::size_t at = label.find(side); at != std::string::npos && before.name != after.name)
            return label.replace(at, 3, library->name);
    return label;
}

/// True if anything got worse.
bool print_differences(const Library& before, const Library& after, const std::set<Difference>& found)
{
    std::vector<std::string> labels;
    std::string text;
    for (const Difference& it : found) {
        labels.push_back(label_of(it.change, before, after));
        text += printable(trim(fmt::format("{:<13} {}  {}", labels.back(), it.where, it.what))) + '\n';
    }
    std::vector<std::string> parts;
    for (const std::string& label : labels)
        if (const std::string part = fmt::format("{} {}", label, std::ranges::count(labels, label));
            std::ranges::count(parts, part) == 0)
            parts.push_back(part);
    std::string title = title_of(before);
    if (before.family != after.family)
        title =
            fmt::format("{} (OLD) and {} (NEW) have {}", title, title_of(after), counted(found.size(), "difference"));
    else if (&before != &after)
        title += " -> " + title_of(after);
    print(fmt::format("{}{}: {}\n", text, title, parts.empty() ? "no difference" : printable(join(parts, ", "))));
    return std::ranges::any_of(found, &Difference::is_worse);
}

/// One library on each side is a pair whatever their names; several pair by name.
template <class Item, class Compare>
bool compare_sides(const std::vector<Item>& all_before, const std::vector<Item>& all_after, const Request& request,
                   const Compare& compare)
{
    const std::vector<Item> before = chosen(all_before, request.before);
    const std::vector<Item> after = chosen(all_after, request.after);
    const auto partner = [&](const std::vector<Item>& others, const Item& item) {
        return std::ranges::find_if(others, [&](const Item& other) {
            return (before.size() == 1 && after.size() == 1) || other.mpi.name == item.mpi.name;
        });
    };
    if (std::ranges::all_of(before, [&](const Item& item) { return partner(after, item) == after.end(); }))
        throw UsageError("the two have no library in common; choose a pair with --old-mpi and --new-mpi");
    bool worse = false;
    for (const Item& item : after)
        if (partner(before, item) == before.end())
            print(title_of(item.mpi) + ": only in NEW\n");
    for (const Item& item : before) {
        const auto other = partner(after, item);
        if (other != after.end())
            worse |= print_differences(item.mpi, other->mpi, compare(item, *other));
        else if (request.after.mpi.empty())
            worse |= print_differences(item.mpi, item.mpi, {{Change::lost, item.mpi.name, "is only in OLD"}});
    }
    return worse;
}

std::optional<std::vector<Inventory>> inventories_in(const std::string& path)
{
    return fs::is_regular_file(path) ? inventories_from_json(read_file(path), path) : std::nullopt;
}

int diff(const Request& request)
{
    const auto old_inventories = inventories_in(request.before.path);
    const auto new_inventories = inventories_in(request.after.path);
    if (old_inventories && new_inventories) {
        const auto compare = [](const Inventory& before, const Inventory& after) {
            if (before.phase != after.phase)
                throw UsageError(fmt::format("one inventory is from {}, the other from {}", before.phase, after.phase));
            return differences(before, after);
        };
        return compare_sides(*old_inventories, *new_inventories, request, compare) ? exit_unexpected : exit_ok;
    }
    if (old_inventories || new_inventories)
        throw UsageError(fmt::format("{} is an inventory and {} is not; give two runs or two inventories",
                                     (old_inventories ? request.before : request.after).path,
                                     (old_inventories ? request.after : request.before).path));

    const fs::path shipped = installation_of_driver().suites();
    Catalogue catalogue = Catalogue::load(shipped);
    const Baselines baselines(request.baselines, shipped);
    const Results before = judge_stored({request.before.path}, catalogue);
    const Results after = judge_stored({request.after.path}, catalogue);
    const bool worse = compare_sides(before.runs, after.runs, request, [&](const Run& old_run, const Run& new_run) {
        Baseline both = baselines.flaky_for(new_run.mpi);
        std::ranges::copy(baselines.flaky_for(old_run.mpi).known, std::back_inserter(both.known));
        return differences(old_run, new_run, both);
    });
    for (const Results* results : {&before, &after})
        for (const std::string& reason : results->incomplete)
            print("incomplete: " + printable(reason) + '\n');
    return worse ? exit_unexpected : before.incomplete.empty() && after.incomplete.empty() ? exit_ok : exit_unjudged;
}

} // namespace

Action declare_diff(Options& options)
{
    const auto request = std::make_shared<Request>();
    options.text("OLD", "", request->before.path, "An output directory, a results.json, or the JSON of `vars`");
    options.text("NEW", "", request->after.path, "Another of the same kind");
    options.require("OLD");
    options.require("NEW");
    options.text("--old-mpi", "NAME", request->before.mpi, "Take only this library from OLD");
    options.text("--new-mpi", "NAME", request->after.mpi, "Take only this library from NEW");
    options.text("--baseline", "FILE", request->baselines.named,
                 "Says which findings are flaky (default: the shipped ones)");
    options.texts("--add-baseline", "FILE", request->baselines.added, "The same, on top of those");
    return [request] { return diff(*request); };
}

} // namespace mpitcheck
