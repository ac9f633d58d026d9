// The four senses in which two findings are the same. Whatever compares findings uses one of these.
#pragma once

#include "harness/model/finding.hpp"

#include <compare>

namespace mpitcheck {

/// Where it happened, whatever came of it. A confirmation looks for this, and sweeps avoid the fatal ones.
struct CallSite {
    std::string rule, call, subject;
    auto operator<=>(const CallSite&) const = default;
};

/// The subject of a call that has killed the process on every subject that it was tried on.
inline const std::string every_subject = "(every subject)";

inline CallSite on_every_subject(const CallSite& site)
{
    return {site.rule, site.call, every_subject};
}

/// What the library did, whichever rule was being checked. An owner or a control must show this.
struct Symptom {
    std::string call, subject;
    Kind kind;
    std::string actual;
    auto operator<=>(const Symptom&) const = default;
};

/// What went wrong, on whichever subject. Reports print one block for each.
struct CauseKey {
    std::string rule, call, actual, expected;
    Level level;
    Kind kind;
    std::string output, state;
    auto operator<=>(const CauseKey&) const = default;
};

/// One finding of a case, whichever ranks and attempts saw it.
struct FindingKey {
    CauseKey cause;
    std::string subject;
    auto operator<=>(const FindingKey&) const = default;
};

inline CallSite site_of(const Finding& finding)
{
    return {finding.rule, finding.call, finding.subject};
}

inline Symptom symptom_of(const Finding& finding)
{
    return {finding.call, finding.subject, finding.kind, finding.actual};
}

inline CauseKey cause_of(const Finding& finding)
{
    return {finding.rule,  finding.call, finding.actual, finding.expected,
            finding.level, finding.kind, finding.output, finding.state};
}

inline FindingKey key_of(const Finding& finding)
{
    return {cause_of(finding), finding.subject};
}

} // namespace mpitcheck
