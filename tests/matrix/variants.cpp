// The provider is clean at every version, and no freedom that it takes is held against it. Nor does a freedom keep the
// cases from any rule, apart from those that fixtures/variants/hidden.tsv lists.
#include "harness/model/format.hpp"
#include "harness/model/text.hpp"
#include "tests/matrix/hidden_rules.hpp"

#include <algorithm>

namespace mpitcheck::matrix {
namespace {

constexpr int race_milliseconds = 2;
constexpr unsigned one_variant_in = 3;

/// Its errors, and its findings beyond those of the real library.
Complaints accusations(const Run& run, bool with_warnings)
{
    Complaints complaints;
    for (const CaseResult& result : run.cases) {
        if (result.status == Status::error)
            complaints.push_back(result.id + ": " + result.reason);
        for (const Finding& it : result.findings)
            if (!Provider::is_of_real_library(it) && (with_warnings || fails(it.level)))
                complaints.push_back(
                    fmt::format("{}: {} {} {} {}", result.id, it.rule, it.call, it.actual, it.subject));
    }
    return complaints;
}

Point prints(const std::string& name, const ProviderRun& done, const std::string& pattern)
{
    const auto matches = [&](const std::string& line) { return glob_match(pattern, line); };
    return {name, std::ranges::any_of(split(done.printed, '\n'), matches) ? Complaints{} : Complaints{done.printed}};
}

/// The newest version has every feature, apart from what needs another header or a library that makes its own ranks.
std::vector<Point> exercises_everything(const Run& run)
{
    Point skips{"no case of the MPI_T plugins skips for want of a feature"};
    for (const CaseResult& it : run.cases)
        if (it.status == Status::skip && !it.id.starts_with("pmpi/") &&
            !glob_match_any({"*needs MPI*", "*standard ABI*", "*the launcher creates the ranks*"}, it.reason))
            skips.complaints.push_back(it.id + ": " + it.reason);
    Point idle{"every must rule is exercised, but for those", run.must.not_exercised};
    std::erase_if(idle.complaints, [](const std::string& rule) {
        return glob_match_any({"*.abi.values", "abi.*", "init.inherited-by-created-processes", "pmpi.fortran.*"}, rule);
    });
    const bool is_fixture = run.mpi.fixture && run.mpi.family == "other";
    return {skips, idle, {"its results name no real family", is_fixture ? Complaints{} : Complaints{run.mpi.family}}};
}

std::vector<Point> check_version(const Provider& provider, const std::string& version)
{
    const ProviderRun done = provider.run(version, "", {});
    std::vector<Point> points{{"the provider has no finding as MPI " + version, accusations(done.run(), true)}};
    if (version == "3.1")
        points.push_back(
            prints("the report says that it conforms", done, "reference provider*: conforms to MPI 3.1 *"));
    if (version == "5.0") {
        points.push_back(prints("the report calls it a fixture", done, "reference provider (test fixture*"));
        std::ranges::move(exercises_everything(done.run()), std::back_inserter(points));
    }
    return points;
}

Complaints untaken_freedoms(const Provider& provider, const std::vector<Alteration>& variants)
{
    Rules taken;
    for (const Alteration& variant : variants)
        taken.insert(variant.rule);
    for (const Words& row : rows_of(provider.source / "fixtures/variants/untaken.tsv"))
        taken.insert(row.at(0));
    if (!provider.header_has_not_accessible())
        taken.insert("event.safety.not-accessible");
    Complaints untaken;
    for (const Words& row : rows_of(provider.source / "suites/rules.tsv"))
        if (row.at(1) == "may" && !taken.contains(row[0]))
            untaken.push_back(row[0]);
    return untaken;
}

} // namespace

void test_variants(const Provider& provider, const Choice& choice)
{
    std::vector<Alteration> versions;
    for (const std::string& version : choice.sample ? Words{"3.1", "5.0"} : Words{"3.0", "3.1", "4.0", "4.1", "5.0"})
        versions.push_back({"version-" + version, "", version});
    // One at a time: these have cases on two ranks, which spin while they wait.
    for (const Alteration& it : choice.among(versions))
        std::ranges::for_each(check_version(provider, it.version), report);

    const std::vector<Alteration> all = provider.alterations("variant");
    std::vector<Alteration> variants = choice.among(all);
    if (choice.sample)
        std::erase_if(variants, [](const Alteration& it) { return !is_in_sample(it.name, one_variant_in); });
    const std::string suite = provider.whole_suite({}, race_milliseconds);
    const auto run = [&](const std::string& version, Words arguments) {
        arguments.insert(arguments.end(), {"--timeout", "20"});
        return provider.run(version, suite, arguments);
    };
    std::map<std::string, Rules> plain;
    for (const Alteration& variant : variants)
        plain[variant.version] = {};
    check_each(versions_of(variants), [&](const Alteration& it) {
        plain.at(it.version) = run(it.version, {}).exercised();
        return std::vector{exercises_enough(it.version, plain.at(it.version))};
    });

    const HiddenRules listed(provider.source / "fixtures/variants/hidden.tsv");
    check_each(variants, [&](const Alteration& variant) {
        const ProviderRun done = run(variant.version, provider.with_variant(variant.name));
        return std::vector<Point>{
            {fmt::format("{} ({}) is not accused", variant.name, variant.rule), accusations(done.run(), false)},
            {variant.name + " hides no rule that is not listed",
             listed.differences(variant.name, plain.at(variant.version), done.exercised())}};
    });
    if (choice.is_narrowed())
        return;
    report(listed.check_rows(all));
    report({"every may rule has a variant or a reason for having none", untaken_freedoms(provider, all)});
}

} // namespace mpitcheck::matrix
