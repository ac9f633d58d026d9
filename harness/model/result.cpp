#include "harness/model/result.hpp"

#include <algorithm>

namespace mpitcheck {

bool CaseResult::unexpected() const
{
    return (required && status == Status::skip) ||
           std::ranges::any_of(findings, [](const Finding& finding) { return finding.failing() && !finding.known; });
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

} // namespace mpitcheck
