#include "harness/cli/commands.hpp"

#include "harness/launch/describe.hpp"
#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"
#include "harness/plan/target_plan.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

namespace mpitcheck {
namespace {

using Json = nlohmann::ordered_json;

struct Request {
    std::string what;
    std::vector<std::string> mpis, plugins;
    SelectionFlags selection;
    bool json = false;
};

struct Listing {
    Json items = Json::array();
    std::vector<std::string> lines;
};

struct Selected {
    std::vector<CaseInfo> cases;     ///< of all targets, each once
    std::set<std::string> standards; ///< the versions that the targets claim, if they were named
};

/// The flags apart from --rule.
Selected selected_by(const Request& request, const Installation& installation, Catalogue& catalogue)
{
    const std::vector<Target> targets = find_targets(installation.targets, request.mpis);
    SelectionFlags flags{.suites = request.selection.suites, .cases = request.selection.cases};
    if (flags.suites.empty() && flags.cases.empty())
        flags.cases = {"*"};
    const Selection selection = selection_of(flags, installation.suites());
    const Enquiry enquiry{.plugins = plugins_of(selection, request.plugins),
                          .identify = request.what == "rules" && !request.mpis.empty()};
    std::vector<TargetPlan> plans = describe_targets(targets, enquiry);
    plan_targets(plans, targets, selection, Baselines({.none = true}, ""), catalogue);
    Selected selected;
    std::vector<CaseInfo>& cases = selected.cases;
    for (const TargetPlan& plan : plans) {
        if (!plan.trouble.empty())
            throw HarnessError(plan.trouble);
        if (enquiry.identify)
            selected.standards.insert(plan.description.mpi.standard);
        for (const Job& job : plan.jobs) {
            if (!job.error.empty())
                throw HarnessError(job.error);
            if (const CaseInfo* info = find_case(plan.description.cases, job.id); info && !find_case(cases, job.id))
                cases.push_back(*info);
        }
    }
    catalogue.learn(own_rules_of(cases));
    check_rule_patterns(request.selection.rules, cases, catalogue);
    return selected;
}

/// The texts of its rules.
std::string what_it_checks(const CaseInfo& info, const Catalogue& catalogue)
{
    std::vector<std::string> texts;
    texts.reserve(info.rules.size());
    for (const std::string& id : info.rules)
        texts.push_back(catalogue.get(id).text.empty() ? id + "." : catalogue.get(id).text);
    return join(texts, " ");
}

Listing list_cases(const Selected& selected, const Request& request, const Catalogue& catalogue)
{
    const std::vector<std::string>& patterns = request.selection.rules;
    Listing listing;
    for (const CaseInfo& info : selected.cases) {
        const auto is_wanted = [&](const std::string& id) { return glob_match_any(patterns, id); };
        if (!patterns.empty() && std::ranges::none_of(info.rules, is_wanted))
            continue;
        Settings parameters;
        for (const Parameter& parameter : info.parameters)
            parameters[parameter.name] = parameter.fallback;
        listing.items.push_back({{"id", info.id},
                                 {"lifecycle", name_of(info.lifecycle)},
                                 {"np", info.ranks},
                                 {"least_np", info.min_ranks},
                                 {"rules", info.rules},
                                 {"checks", what_it_checks(info, catalogue)},
                                 {"params", parameters},
                                 {"env", info.env},
                                 {"timeout", info.timeout}});
        listing.lines.push_back(fmt::format("{:<52} {}", info.id, what_it_checks(info, catalogue)));
    }
    return listing;
}

Listing list_rules(const Selected& selected, const Request& request, const Catalogue& catalogue)
{
    const SelectionFlags& flags = request.selection;
    Listing listing;
    std::vector<Rule> rules = catalogue.rules();
    for (const OwnRule& own : own_rules_of(selected.cases))
        rules.push_back(catalogue.get(own.id));
    for (const Rule& rule : rules) {
        std::vector<std::string> ids;
        for (const CaseInfo& info : selected.cases)
            if (info.cites(rule.id))
                ids.push_back(info.id);
        const auto has_it = [&](const std::string& standard) { return rule.applies_to(standard); };
        if ((ids.empty() && !(flags.suites.empty() && flags.cases.empty())) ||
            (!flags.rules.empty() && !glob_match_any(flags.rules, rule.id)) ||
            (!selected.standards.empty() && std::ranges::none_of(selected.standards, has_it)))
            continue;
        listing.items.push_back({{"id", rule.id},
                                 {"level", name_of(rule.level)},
                                 {"since", rule.since},
                                 {"until", rule.until},
                                 {"testable", rule.testable()},
                                 {"rule", rule.text},
                                 {"needs", rule.needs},
                                 {"cases", ids}});
        const std::string none = rule.level == Level::may ? "(a freedom)" : "(no case; " + rule.needs + ")";
        listing.lines.push_back(
            fmt::format("{:<44} {:<10} {}", rule.id, name_of(rule.level), ids.empty() ? none : join(ids, " ")));
    }
    return listing;
}

Listing list_suites(const fs::path& shipped)
{
    Listing listing;
    for (const std::string& name : shipped_suites(shipped)) {
        const std::string description = load_suite(name, shipped).description;
        listing.items.push_back({{"name", name}, {"description", description}});
        listing.lines.push_back(fmt::format("{:<12} {}", name, description));
    }
    return listing;
}

Listing list_targets(const std::vector<Target>& targets)
{
    Listing listing;
    const std::vector<TargetPlan> plans = describe_targets(targets, {});
    for (std::size_t i = 0; i < targets.size(); ++i) {
        const Target& target = targets[i];
        const Library& mpi = plans[i].description.mpi;
        const std::string& trouble = plans[i].trouble;
        listing.items.push_back({{"name", target.name},
                                 {"family", mpi.family},
                                 {"version", mpi.version},
                                 {"standard", mpi.standard},
                                 {"launcher", target.launcher},
                                 {"wrapper", target.wrapper},
                                 {"directory", target.directory.string()},
                                 {"plugins", target.plugins},
                                 {"absent", target.absent},
                                 {"error", trouble}});
        listing.lines.push_back(fmt::format(
            "{:<12} {}", target.name,
            trouble.empty() ? fmt::format("{} {}, MPI {}, {}", mpi.family, mpi.version, mpi.standard, target.launcher)
                            : trouble));
    }
    return listing;
}

int list(const Request& request)
{
    const Installation installation = installation_of_driver();
    Catalogue catalogue = Catalogue::load(installation.suites());
    Listing listing;
    if (request.what == "suites")
        listing = list_suites(installation.suites());
    else if (request.what == "mpis")
        listing = list_targets(find_targets(installation.targets, request.mpis));
    else if (request.what == "cases")
        listing = list_cases(selected_by(request, installation, catalogue), request, catalogue);
    else
        listing = list_rules(selected_by(request, installation, catalogue), request, catalogue);
    std::ranges::transform(listing.lines, listing.lines.begin(), printable);
    print(
        (request.json ? listing.items.dump(1, ' ', false, Json::error_handler_t::replace) : join(listing.lines, "\n")) +
        '\n');
    return exit_ok;
}

} // namespace

Action declare_list(Options& options)
{
    const auto request = std::make_shared<Request>();
    options.choice("WHAT", {"cases", "suites", "mpis", "rules"}, request->what, "What to list");
    options.require("WHAT");
    options.flag("--json", request->json, "Print JSON, with more about each");
    options.texts("--mpi", "NAME", request->mpis, "Only this target, and the rules of its MPI version");
    options.texts("--suite", "NAME|FILE", request->selection.suites, "Only the cases of this suite, and their rules");
    options.texts("--case", "GLOB", request->selection.cases, "Only these cases, and their rules");
    options.texts("--rule", "GLOB", request->selection.rules, "Only these rules, and their cases");
    options.texts("--plugin", "FILE", request->plugins, "Also load a plugin of your own");
    return [request] { return list(*request); };
}

} // namespace mpitcheck
