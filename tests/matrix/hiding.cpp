// One fault hides no other. Under each fault, the cases still exercise every rule that they do without it, apart from
// those that fixtures/faults/hidden.tsv lists.
#include "tests/matrix/hidden_rules.hpp"

#include <algorithm>

namespace mpitcheck::matrix {
namespace {

constexpr unsigned one_in = 16;

/// Sweeps run inside MPI only, so that no other phase can make up for what a fault hides.
std::string suite_without(const Provider& provider, Words cases)
{
    cases.insert(cases.end(), {"*_before_init", "*_after_finalize"});
    return provider.whole_suite(cases, 0);
}

/// Filling memory would only make faults show, and this asks for none.
ProviderRun exercise(const Provider& provider, const std::string& version, const std::string& suite, Words arguments)
{
    arguments.insert(arguments.end(), {"--timeout", "10", "--env", "MALLOC_PERTURB_=0"});
    return provider.run(version, suite, arguments);
}

/// The cases that have a launch of their own, and exercise no rule beyond those of shared launches and earlier cases.
Words spare_cases(const Run& run)
{
    Rules covered;
    const auto adds_a_rule = [&](const CaseResult& result) {
        const std::size_t before = covered.size();
        for (const auto& [rule, checks] : result.exercised)
            covered.insert(rule);
        return covered.size() > before;
    };
    std::vector<CaseResult> cases = run.cases;
    const auto is_shared = [&](const CaseResult& it) {
        return std::ranges::count(run.cases, it.launch, &CaseResult::launch) > 1;
    };
    std::ranges::sort(cases, {}, &CaseResult::seconds);
    std::stable_partition(cases.begin(), cases.end(), is_shared);
    std::set<std::string> needed;
    for (const CaseResult& result : cases)
        if (adds_a_rule(result) || is_shared(result))
            needed.insert(result.id);
    Words spare;
    for (const CaseResult& result : cases)
        if (!needed.contains(result.id))
            spare.push_back(result.id);
    return spare;
}

struct Unaltered {
    Rules exercised;
    std::string shorter_suite;
};

} // namespace

void test_hiding(const Provider& provider, const Choice& choice)
{
    const std::vector<Alteration> all = provider.alterations("fault");
    std::vector<Alteration> faults = choice.among(all);
    std::erase_if(faults, [&](const Alteration& it) { return choice.sample && !is_in_sample(it.name, one_in); });
    const std::string suite = suite_without(provider, {});

    std::map<std::string, Unaltered> by_version;
    for (const Alteration& fault : faults)
        by_version[fault.version] = {};
    check_each(versions_of(faults), [&](const Alteration& it) {
        const ProviderRun done = exercise(provider, it.version, suite, {});
        by_version.at(it.version) = {done.exercised(), suite_without(provider, spare_cases(done.run()))};
        return std::vector{exercises_enough(it.version, done.exercised())};
    });

    const HiddenRules listed(provider.source / "fixtures/faults/hidden.tsv");
    check_each(faults, [&](const Alteration& fault) {
        const Unaltered& plain = by_version.at(fault.version);
        Rules exercised =
            exercise(provider, fault.version, plain.shorter_suite, provider.with_fault(fault.name)).exercised();
        // The spare cases can only add rules, so they are run only if one is missing without them.
        if (!std::ranges::includes(exercised, plain.exercised))
            exercised = exercise(provider, fault.version, suite, provider.with_fault(fault.name)).exercised();
        return std::vector<Point>{{fault.name + " hides no rule that is not listed",
                                   listed.differences(fault.name, plain.exercised, exercised)}};
    });
    report(listed.check_rows(all));
}

} // namespace mpitcheck::matrix
