#include "harness/judge/verdict.hpp"

namespace mpitcheck {

void tally_rules(Run& run, const Catalogue& catalogue)
{
    std::set<std::string> cited, checked, broken;
    for (const CaseResult& result : run.cases) {
        cited.insert(result.rules.begin(), result.rules.end());
        for (const auto& [rule, checks] : result.exercised)
            if (checks > 0 && result.status != Status::error)
                checked.insert(rule);
        // A must rule may come with advice, and to ignore that does not break it.
        for (const Finding& finding : result.findings)
            if (finding.failing() || (!finding.unconfirmed() && finding.level == catalogue.get(finding.rule).level))
                broken.insert(finding.rule);
    }
    run.must = run.other = run.debugger = {};
    for (const Rule& rule : catalogue.rules()) {
        const bool touched = checked.contains(rule.id) || broken.contains(rule.id);
        const bool in_standard =
            !rule.section(run.mpi.standard).empty() && rule.testable() && rule.applies_to(run.mpi.standard);
        const bool due = rule.concerns_debuggers() ? cited.contains(rule.id) : in_standard;
        RuleTally& tally = rule.concerns_debuggers() ? run.debugger : rule.level == Level::must ? run.must : run.other;
        if (touched || due)
            (broken.contains(rule.id) ? tally.broken : touched ? tally.held : tally.not_exercised).push_back(rule.id);
    }
    checked.insert(broken.begin(), broken.end());
    for (const std::string& id : checked)
        if (!catalogue.find(id))
            (broken.contains(id) ? run.other.broken : run.other.held).push_back(id);
}

ExitCode exit_code(const Results& results)
{
    bool unjudged = !results.incomplete.empty() || !results.unmatched_subjects().empty();
    bool judged_any = false;
    for (const Run& run : results.runs) {
        if (run.unexpected_count(results.strict) > 0)
            return exit_unexpected;
        unjudged = unjudged || run.has_errors();
        judged_any = judged_any || run.has_judged_a_case();
    }
    return unjudged || !judged_any ? exit_unjudged : exit_ok;
}

} // namespace mpitcheck
