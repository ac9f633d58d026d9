#include "harness/cli/commands.hpp"

#include "harness/cli/enquire.hpp"
#include "harness/judge/listing.hpp"
#include "harness/model/error.hpp"
#include "harness/model/text.hpp"
#include "harness/report/causes.hpp"
#include "harness/report/inventory_report.hpp"

#include <algorithm>
#include <iostream>

namespace mpitcheck {
namespace {

const std::vector<std::string> verbosities{"user_basic", "user_detail",  "user_all",      "tuner_basic", "tuner_detail",
                                           "tuner_all",  "mpidev_basic", "mpidev_detail", "mpidev_all"};

struct Request {
    RunRequest run;
    std::vector<std::string> names, categories;
    std::string kind, verbosity, search, format = "text";
    bool before_init = false, writable = false;
};

std::string lowered(std::string text)
{
    std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::tolower(letter); });
    return text;
}

bool wanted(const Listed& entry, const Request& request)
{
    const auto in_category = [&](const std::string& name) { return glob_match_any(request.categories, name); };
    const auto level = [](const std::string& name) { return std::ranges::find(verbosities, lowered(name)); };
    const std::string scope = entry.fact("scope");
    const bool writable =
        entry.fact("readonly") == "false" || (!scope.empty() && scope != "CONSTANT" && scope != "READONLY");
    return (request.kind.empty() || entry.kind == request.kind) &&
           (request.names.empty() || glob_match_any(request.names, entry.name)) &&
           (request.categories.empty() || std::ranges::any_of(entry.categories, in_category)) &&
           level(entry.fact("verbosity")) <= level(request.verbosity) && (writable || !request.writable) &&
           lowered(entry.name + '\n' + entry.fact("description")).find(lowered(request.search)) != std::string::npos;
}

/// Without the detail, whose addresses would make two inventories differ.
std::string steady_sentence(const Finding& finding)
{
    Finding steady = finding;
    steady.detail.clear();
    return sentence_of(steady);
}

int list_variables(const Request& request)
{
    const std::string id = request.before_init ? "inventory/before_init" : "inventory/after_init";
    const Results results = enquire(request.run, {id});
    std::vector<Inventory> inventories;
    std::vector<std::string> troubles = results.incomplete;
    for (const Run& run : results.runs) {
        const CaseResult& result = result_of(run, id);
        if (std::ranges::count(result.values, "complete", &Value::name) == 0) {
            troubles.push_back(run.mpi.name + " cannot be listed: " + trouble_of(result));
            continue;
        }
        std::vector<Listed> entries = entries_of(result, steady_sentence);
        std::erase_if(entries, [&](const Listed& entry) { return !wanted(entry, request); });
        inventories.push_back(
            {run.mpi, request.before_init ? "before MPI_Init" : "after MPI_Init", std::move(entries)});
    }
    print(request.format == "json"  ? inventories_to_json(inventories)
          : request.format == "csv" ? inventory_csv(inventories)
                                    : inventory_text(inventories));
    for (const std::string& trouble : troubles)
        std::cerr << "mpitcheck: " + printable(trouble) + '\n';
    return troubles.empty() ? exit_ok : exit_unjudged;
}

} // namespace

Action declare_vars(Options& options)
{
    const auto request = std::make_shared<Request>();
    options.texts("--name", "GLOB", request->names, "Only entries of this name");
    options.choice("--kind", {listed_kinds.begin(), listed_kinds.end()}, request->kind, "Only entries of this kind");
    options.texts("--category", "GLOB", request->categories, "Only the direct members of this category");
    options.choice("--verbosity", verbosities, request->verbosity, "Only entries up to this level");
    options.text("--search", "TEXT", request->search, "Only entries with this in their name or description");
    options.flag("--writable", request->writable, "Only variables that are not declared read-only");
    options.flag("--before-init", request->before_init, "List what there is before MPI_Init");
    options.choice("--format", {"text", "json", "csv"}, request->format, "The form of the list (default: text)");
    declare_enquiry_options(options, request->run);
    return [request] { return list_variables(*request); };
}

} // namespace mpitcheck
