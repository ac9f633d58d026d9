#include "harness/model/result.hpp"

#include "harness/model/text.hpp"

#include <algorithm>

namespace mpitcheck {

bool CaseResult::unexpected(bool strict) const
{
    const auto is_news = [&](const Finding& finding) { return !finding.known && (strict || finding.failing()); };
    return (required && status == Status::skip) || std::ranges::any_of(findings, is_news);
}

std::optional<std::string> CaseResult::text(std::string_view name) const
{
    const auto found = std::ranges::find(values, name, &Value::name);
    const auto* text = found == values.end() ? nullptr : std::get_if<std::string>(&found->value);
    return text ? std::optional(*text) : std::nullopt;
}

Status CaseResult::status_of_findings() const
{
    const auto has = [&](Kind kind) {
        return std::ranges::any_of(findings,
                                   [&](const Finding& found) { return found.failing() && found.kind == kind; });
    };
    if (has(Kind::crash))
        return Status::crash;
    if (has(Kind::timeout))
        return Status::timeout;
    if (has(Kind::wrong))
        return Status::fail;
    return findings.empty() ? Status::pass : Status::warn;
}

std::size_t Run::unexpected_count(bool strict) const
{
    return unmet.size() + (strict ? fixed.size() : 0) +
           std::ranges::count_if(cases, [&](const CaseResult& result) { return result.unexpected(strict); });
}

bool Run::is_new_failure(const Finding& finding) const
{
    const bool warnings_count = !options.against.empty() && !finding.unconfirmed();
    return !finding.known && (finding.failing() || warnings_count);
}

bool Run::has_new_failure() const
{
    const auto is_new = [&](const Finding& finding) { return is_new_failure(finding); };
    return std::ranges::any_of(cases, [&](const CaseResult& it) { return std::ranges::any_of(it.findings, is_new); });
}

bool Run::has_errors() const
{
    return std::ranges::count(cases, Status::error, &CaseResult::status) > 0;
}

bool Run::has_undecided_death() const
{
    const auto is_one = [](const Finding& it) {
        return it.undecided && !it.known && (it.kind == Kind::crash || it.short_limit);
    };
    return std::ranges::any_of(cases, [&](const CaseResult& it) { return std::ranges::any_of(it.findings, is_one); });
}

bool Run::has_judged_a_case() const
{
    return std::ranges::any_of(cases, [](const CaseResult& it) { return it.status != Status::skip && !it.unplanned; });
}

std::map<std::string, RuleTally> Run::rules_by_subject() const
{
    std::map<std::string, std::map<std::string, bool>> broken; // by subject and rule
    if (options.subjects.empty())
        return {};
    for (const CaseResult& result : cases) {
        for (const auto& [rule, names] : result.subjects)
            for (const std::string& name : names)
                if (result.status != Status::error && result.exercised.contains(rule))
                    broken[name].try_emplace(rule, false);
        // A dying process names only its subject.
        for (const Finding& finding : result.findings)
            for (const std::string& name :
                 finding.kind == Kind::wrong ? finding.concerns : std::vector{entity_name_in(finding.subject)})
                if (!name.empty() && glob_match_any(options.subjects, name))
                    broken[name][finding.rule] = true;
    }
    std::map<std::string, RuleTally> tallies;
    for (const auto& [name, rules] : broken)
        for (const auto& [rule, is_broken] : rules)
            (is_broken ? tallies[name].broken : tallies[name].held).push_back(rule);
    return tallies;
}

std::set<std::string> Results::unmatched_subjects() const
{
    std::set<std::string> patterns;
    for (const Run& run : runs)
        patterns.insert(run.options.subjects.begin(), run.options.subjects.end());
    for (const Run& run : runs)
        for (const auto& checked : run.rules_by_subject())
            std::erase_if(patterns, [&](const std::string& pattern) { return glob_match(pattern, checked.first); });
    return patterns;
}

} // namespace mpitcheck
