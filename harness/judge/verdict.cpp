#include "harness/judge/verdict.hpp"

namespace mpitcheck {

void tally_rules(Run& run, const Catalogue& catalogue)
{
    std::set<std::string> cited, checked, broken, undecided;
    for (const CaseResult& result : run.cases) {
        cited.insert(result.rules.begin(), result.rules.end());
        for (const auto& [rule, checks] : result.exercised)
            if (checks > 0 && result.status != Status::error)
                checked.insert(rule);
        // A must rule may come with advice, and to ignore that does not break it.
        for (const Finding& finding : result.findings) {
            if (finding.undecided)
                undecided.insert(finding.rule);
            if (finding.failing() || (!finding.unconfirmed() && finding.level == catalogue.get(finding.rule).level))
                broken.insert(finding.rule);
        }
    }
    checked.insert(broken.begin(), broken.end());
    checked.insert(undecided.begin(), undecided.end());
    const auto file = [&](const std::string& id, RuleTally& tally) {
        if (broken.contains(id))
            tally.broken.push_back(id);
        else if (undecided.contains(id))
            tally.undecided.push_back(id);
        else
            (checked.contains(id) ? tally.held : tally.not_exercised).push_back(id);
    };
    run.must = run.other = run.debugger = {};
    for (const Rule& rule : catalogue.rules()) {
        const bool in_standard =
            !rule.section(run.mpi.standard).empty() && rule.testable() && rule.applies_to(run.mpi.standard);
        const bool due = rule.concerns_debuggers() ? cited.contains(rule.id) : in_standard;
        if (checked.contains(rule.id) || due)
            file(rule.id, rule.concerns_debuggers() ? run.debugger : rule.level == Level::must ? run.must : run.other);
    }
    for (const std::string& id : checked)
        if (!catalogue.find(id))
            file(id, run.other);
}

ExitCode exit_code(const Results& results)
{
    bool unjudged = !results.incomplete.empty() || !results.unmatched_subjects().empty();
    bool judged_any = false;
    for (const Run& run : results.runs) {
        if (run.unexpected_count(results.strict) > 0)
            return exit_unexpected;
        unjudged = unjudged || run.has_errors() || run.has_undecided_death();
        judged_any = judged_any || run.has_judged_a_case();
    }
    return unjudged || !judged_any ? exit_unjudged : exit_ok;
}

} // namespace mpitcheck
