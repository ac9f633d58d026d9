#include "harness/judge/transport_probe.hpp"

#include "harness/model/format.hpp"
#include "harness/model/transport.hpp"

#include <algorithm>

namespace mpitcheck {

Job transport_probe(const Job& job)
{
    return {transport_case, std::max(job.np, 2), job.env};
}

std::string transport_obstacle(const Job& job, const AttemptStore& store)
{
    const std::string name = chosen_transport(job.env);
    const History* probe = name.empty() ? nullptr : store.history_of(transport_probe(job));
    if (!probe || probe->launch->interrupted)
        return "";
    if (probe->first.empty())
        return fmt::format("the transport {} does not start here: {}", name, probe->launch->trouble);
    const Attempt& attempt = *probe->first.back().attempt;
    if (attempt.outcome == Outcome::skipped)
        return attempt.seen.reason;
    if (attempt.outcome == Outcome::completed && attempt.seen.findings.empty())
        return "";
    const std::vector<Finding>& findings = attempt.seen.findings;
    return fmt::format("the transport {} fails on plain messages here ({}); see {}", name,
                       findings.empty() ? attempt.seen.reason : findings.front().actual, probe->launch->directory);
}

std::string transport_of(const Job& job, const AttemptStore& store)
{
    std::string chosen = chosen_transport(job.env);
    const History* probe = store.history_of(transport_probe(job));
    if (!chosen.empty() || !probe || probe->first.empty())
        return chosen;
    return probe->first.back().attempt->seen.text("transport").value_or("");
}

} // namespace mpitcheck
