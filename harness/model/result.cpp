#include "harness/model/result.hpp"

#include <algorithm>

namespace mpitcheck {

bool CaseResult::unexpected(bool strict) const
{
    const auto is_news = [&](const Finding& finding) { return !finding.known && (strict || finding.failing()); };
    return (required && status == Status::skip) || std::ranges::any_of(findings, is_news);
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

bool Run::has_errors() const
{
    return std::ranges::count(cases, Status::error, &CaseResult::status) > 0;
}

bool Run::has_judged_a_case() const
{
    return std::ranges::any_of(cases, [](const CaseResult& it) { return it.status != Status::skip && !it.unplanned; });
}

} // namespace mpitcheck
