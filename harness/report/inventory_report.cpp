#include "harness/report/inventory_report.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"
#include "harness/report/causes.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

std::string entry_text(const Listed& entry)
{
    std::string heading = fmt::format("{} {}", entry.kind, entry.name);
    if (entry.facts.contains("value"))
        heading +=
            " = " + (entry.fact("datatype") == "MPI_CHAR" ? '"' + entry.fact("value") + '"' : entry.fact("value"));
    if (entry.facts.contains("value_name"))
        heading += fmt::format(" ({})", entry.fact("value_name"));

    std::vector<std::string> traits{fmt::format("index {}", entry.index)};
    for (const char* name : {"datatype", "count", "class", "scope", "bind", "verbosity", "elements"})
        if (entry.facts.contains(name))
            traits.push_back(fmt::format("{} {}", name, entry.fact(name)));
    for (const char* name : {"readonly", "continuous", "atomic"})
        if (entry.fact(name) == "true")
            traits.emplace_back(name);
    std::vector<std::string> lines{join(traits, ", "), entry.fact("description")};
    if (entry.facts.contains("enumeration"))
        lines.push_back(fmt::format("enumeration {}: {}", entry.fact("enumeration"), entry.fact("items")));
    if (!entry.categories.empty())
        lines.push_back("in " + entry.fact("categories"));
    if (entry.facts.contains("problem"))
        lines.push_back("problem: " + entry.fact("problem"));
    std::string text = printable(heading) + '\n';
    for (const std::string& line : lines)
        if (!line.empty())
            text += "    " + printable(line) + '\n';
    return text;
}

std::string csv_row(const std::vector<std::string>& cells)
{
    std::string row;
    for (const std::string& cell : cells) {
        std::string text = printable(cell);
        const std::string_view start = trim(text);
        if (!start.empty() && std::string_view("=+-@").find(start.front()) != std::string_view::npos &&
            !(start.front() == '-' && parse_integer(text)))
            text.insert(0, "'");
        // Every cell is quoted, since some locales split at semicolons.
        row += row.empty() ? "\"" : ",\"";
        for (const char letter : text)
            row.append(letter == '"' ? 2 : 1, letter);
        row += '"';
    }
    return row + "\r\n";
}

std::vector<std::string> workloads_of(const Listed& entry)
{
    return entry.activity ? std::vector<std::string>(entry.activity->begin(), entry.activity->end())
                          : std::vector<std::string>{};
}

std::string state_of(const Listed& entry)
{
    return !entry.activity ? "not tried" : entry.activity->empty() ? "idle" : "active";
}

} // namespace

std::string activity_text(const std::vector<Inventory>& inventories)
{
    std::string text;
    for (const Inventory& inventory : inventories) {
        const auto active = std::ranges::count(inventory.entries, "active", state_of);
        text += fmt::format("{}# {}, {}: {} of {} pvars and event types are active\n", text.empty() ? "" : "\n",
                            title_of(inventory.mpi), printable(inventory.phase), active, inventory.entries.size());
        for (const Listed& entry : inventory.entries) {
            const std::vector<std::string> workloads = workloads_of(entry);
            const char* verb = entry.kind == "pvar" ? "moved" : "raised";
            const std::string state = !entry.activity ? "could not be tried"
                                      : workloads.empty()
                                          ? fmt::format("{} by no workload", verb)
                                          : fmt::format("{} by {}", verb, counted(workloads.size(), "workload"));
            // Pvars of different classes may share a name.
            const std::string of_class = entry.kind == "pvar" ? " (" + entry.fact("class") + ")" : "";
            text += printable(fmt::format("{} {}{}: {}", entry.kind, entry.name, of_class, state)) + '\n';
            if (!workloads.empty())
                text += "    " + printable(join(workloads, "; ")) + '\n';
        }
    }
    return text;
}

std::string activity_csv(const std::vector<Inventory>& inventories)
{
    std::string text = csv_row({"mpi", "kind", "index", "name", "class", "state", "workload"});
    for (const Inventory& inventory : inventories) {
        for (const Listed& entry : inventory.entries) {
            std::vector<std::string> workloads = workloads_of(entry);
            workloads.resize(std::max<std::size_t>(workloads.size(), 1));
            for (const std::string& workload : workloads)
                text += csv_row({inventory.mpi.name, entry.kind, std::to_string(entry.index), entry.name,
                                 entry.fact("class"), state_of(entry), workload});
        }
    }
    return text;
}

std::string inventory_text(const std::vector<Inventory>& inventories)
{
    std::string text;
    for (const Inventory& inventory : inventories) {
        std::vector<std::string> counts;
        counts.reserve(listed_kinds.size());
        for (const char* kind : listed_kinds)
            counts.push_back(fmt::format("{} {}", kind, std::ranges::count(inventory.entries, kind, &Listed::kind)));
        text += fmt::format("{}# {}, {}: {}\n", text.empty() ? "" : "\n", title_of(inventory.mpi),
                            printable(inventory.phase), join(counts, ", "));
        for (const Listed& entry : inventory.entries)
            text += entry_text(entry);
    }
    return text;
}

std::string inventory_csv(const std::vector<Inventory>& inventories)
{
    std::vector<std::string> heads{"mpi", "kind", "index", "name"};
    heads.insert(heads.end(), listed_facts.begin(), listed_facts.end());
    std::string text = csv_row(heads);
    for (const Inventory& inventory : inventories) {
        for (const Listed& entry : inventory.entries) {
            std::vector<std::string> cells{inventory.mpi.name, entry.kind, std::to_string(entry.index), entry.name};
            for (const char* name : listed_facts)
                cells.push_back(entry.fact(name));
            text += csv_row(cells);
        }
    }
    return text;
}

} // namespace mpitcheck
