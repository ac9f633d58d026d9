#include "harness/cli/commands.hpp"

#include "harness/cli/enquire.hpp"
#include "harness/judge/listing.hpp"
#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/text.hpp"
#include "harness/report/causes.hpp"
#include "harness/report/inventory_report.hpp"

#include <algorithm>
#include <iostream>

#include <boost/algorithm/string/case_conv.hpp>

namespace mpitcheck {
namespace {

const std::vector<std::string> verbosities{"user_basic", "user_detail",  "user_all",      "tuner_basic", "tuner_detail",
                                           "tuner_all",  "mpidev_basic", "mpidev_detail", "mpidev_all"};

constexpr int default_activity_ranks = 2;

struct Request {
    RunRequest run;
    std::vector<std::string> names, categories;
    std::string kind, verbosity, search, format = "text";
    std::optional<int> np;
    bool before_init = false, writable = false, activity = false;
};

bool wanted(const Listed& entry, const Request& request)
{
    const auto in_category = [&](const std::string& name) { return glob_match_any(request.categories, name); };
    const auto level = [](const std::string& name) {
        return std::ranges::find(verbosities, boost::to_lower_copy(name));
    };
    const std::string scope = entry.fact("scope");
    const bool writable =
        entry.fact("readonly") == "false" || (!scope.empty() && scope != "CONSTANT" && scope != "READONLY");
    return (!request.activity || entry.kind == "pvar" || entry.kind == "event") &&
           (request.kind.empty() || entry.kind == request.kind) &&
           (request.names.empty() || glob_match_any(request.names, entry.name)) &&
           (request.categories.empty() || std::ranges::any_of(entry.categories, in_category)) &&
           level(entry.fact("verbosity")) <= level(request.verbosity) && (writable || !request.writable) &&
           boost::to_lower_copy(entry.name + '\n' + entry.fact("description"))
                   .find(boost::to_lower_copy(request.search)) != std::string::npos;
}

/// Without the detail, whose addresses would make two inventories differ.
std::string steady_sentence(const Finding& finding)
{
    Finding steady = finding;
    steady.detail.clear();
    return sentence_of(steady);
}

std::vector<std::string> cases_for(const Request& request)
{
    if (request.activity)
        return {"inventory/after_init", "inventory/activity", "inventory/activity_of_start_and_end"};
    return {request.before_init ? "inventory/before_init" : "inventory/after_init"};
}

std::string phase_of(const Request& request)
{
    if (request.activity)
        return "under workloads on " + counted(request.np.value_or(default_activity_ranks), "rank");
    return request.before_init ? "before MPI_Init" : "after MPI_Init";
}

std::string formatted(const std::vector<Inventory>& inventories, const Request& request)
{
    if (request.format == "json")
        return inventories_to_json(inventories);
    if (request.format == "csv")
        return request.activity ? activity_csv(inventories) : inventory_csv(inventories);
    return request.activity ? activity_text(inventories) : inventory_text(inventories);
}

int list_variables(const Request& request)
{
    if (request.np && !request.activity)
        throw UsageError("--np is for --activity; a plain list is made on one rank");
    RunRequest wanted_run = request.run;
    if (request.activity)
        wanted_run.np = {request.np.value_or(default_activity_ranks)};
    const Results results = enquire(wanted_run, cases_for(request));
    std::vector<Inventory> inventories;
    std::vector<std::string> troubles = results.incomplete;
    for (const Run& run : results.runs) {
        CaseResult all;
        for (const std::string& id : cases_for(request)) {
            const CaseResult& result = result_of(run, id);
            if (std::ranges::count(result.values, "complete", &Value::name) == 0)
                troubles.push_back(fmt::format("{} cannot be listed{}: {}", run.mpi.name,
                                               all.values.empty() ? "" : " in full", trouble_of(result)));
            all.values.insert(all.values.end(), result.values.begin(), result.values.end());
            all.findings.insert(all.findings.end(), result.findings.begin(), result.findings.end());
            if (all.values.empty())
                break;
        }
        if (all.values.empty())
            continue;
        std::vector<Listed> entries = entries_of(all, steady_sentence);
        std::erase_if(entries, [&](const Listed& entry) { return !wanted(entry, request); });
        inventories.push_back({run.mpi, phase_of(request), std::move(entries)});
    }
    print(formatted(inventories, request));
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
    options.flag("--activity", request->activity, "Show which workloads move each pvar and raise each event type");
    options.integer("--np", 1, 1024, request->np, "Ranks for --activity (default: 2)");
    options.exclusive("--activity", "--before-init");
    options.choice("--format", {"text", "json", "csv"}, request->format, "The form of the list (default: text)");
    declare_enquiry_options(options, request->run);
    return [request] { return list_variables(*request); };
}

} // namespace mpitcheck
