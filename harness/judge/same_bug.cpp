#include "harness/judge/same_bug.hpp"

namespace mpitcheck {

void number_bugs(Run& run)
{
    std::map<CauseKey, int> numbers;
    for (CaseResult& result : run.cases)
        for (Finding& finding : result.findings)
            finding.bug = numbers.emplace(cause_of(finding), numbers.size() + 1).first->second;
}

} // namespace mpitcheck
