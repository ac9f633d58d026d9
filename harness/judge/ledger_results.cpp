// From the ledger's attempts to one result for each job.
#include "harness/judge/known.hpp"
#include "harness/judge/rank_log.hpp"
#include "harness/judge/weighed.hpp"
#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

/// Each attempt starts the case over, so the last has the counts, and all have findings.
CaseResult merged(const std::vector<const Attempt*>& attempts)
{
    CaseResult result = attempts.back()->seen;
    result.findings.clear();
    FindingIndex positions;
    for (const Attempt* attempt : attempts)
        for (const Finding& finding : attempt->seen.findings)
            merge_finding(result.findings, positions, finding);
    if (attempts.back()->fatal)
        result.notes.push_back(fmt::format("the sweep was given up at {}, so later subjects are unchecked",
                                           attempts.back()->fatal->subject));
    return result;
}

bool is_lifecycle_case(const std::string& id)
{
    return id.starts_with("harness/lifecycle/");
}

bool closes_badly(const std::vector<const Attempt*>& attempts)
{
    return std::ranges::any_of(attempts, [](const Attempt* attempt) { return attempt->teardown.has_value(); });
}

void settle(CaseResult& result, Outcome outcome, const std::vector<std::string>& owners)
{
    const bool ran_through = outcome == Outcome::completed;
    result.status = outcome == Outcome::error ? Status::error : result.status_of_findings();
    if (result.status == Status::pass && (!ran_through || result.checks == 0)) {
        result.status = Status::skip;
        if (!owners.empty())
            result.reason = "a step that it builds on is broken; see " + join(owners, ", ");
        else if (result.reason.empty())
            result.reason = "it checked nothing" + (result.notes.empty() ? "" : ": " + result.notes.front());
    }
    if (result.status != Status::skip && result.status != Status::error && !result.reason.empty()) {
        if (outcome != Outcome::aborted)
            result.notes.push_back("skipped in part: " + result.reason);
        result.reason.clear();
    }
}

} // namespace

std::string Ledger::owner_reporting(const Finding& finding, const std::string& other_than) const
{
    std::string owner;
    for (auto [it, end] = owned_findings_.equal_range(signature_of(finding)); it != end; ++it)
        if (it->second != other_than && (owner.empty() || it->second < owner))
            owner = it->second;
    return owner;
}

Ledger::Weighed Ledger::weigh(const History& history) const
{
    const CaseInfo& info = info_of(history.job.id);
    // A confirmation that broke, skipped or could not finish its sweep, refutes nothing.
    const bool confirmed = !history.confirming.empty() && history.confirming.back()->outcome != Outcome::error &&
                           history.confirming.back()->outcome != Outcome::skipped && !history.confirming.back()->fatal;
    std::vector<const Attempt*> attempts = history.first;
    if (confirmed)
        attempts.insert(attempts.end(), history.confirming.begin(), history.confirming.end());
    Weighed weighed{merged(attempts), attempts.back()->outcome};
    std::vector<Finding>& findings = weighed.result.findings;

    std::map<std::string, std::size_t> left_to;
    std::erase_if(findings, [&](const Finding& finding) {
        std::string owner = info.cites(finding.rule) ? "" : owner_reporting(finding, info.id);
        // A variable whose memory is gone may pass one plain read and crash the next, whatever is being checked then.
        if (owner.empty() && finding.kind == Kind::crash && !is_plain_step(finding.rule))
            owner = owner_reporting(under_any_rule(finding), "");
        return !owner.empty() && ++left_to[owner] > 0;
    });
    for (const auto& [owner, count] : left_to) {
        weighed.owners.push_back(owner);
        weighed.result.notes.push_back(fmt::format("passed over {} that {} reports", counted(count, "fault"), owner));
    }

    // The wording of a wrong result may vary from run to run; that it is wrong alone too is confirmation enough.
    const auto place_of = [](const Finding& it) {
        return join({it.rule, it.subject, it.call, name_of(it.kind)}, "\n");
    };
    std::set<std::string> seen_alone;
    for (const Attempt* attempt : attempts)
        for (const Finding& finding : attempt->seen.findings)
            if (!attempt->shared)
                seen_alone.insert(place_of(finding));
    for (Finding& finding : findings) {
        if (!finding.failing() || info.race || seen_alone.contains(place_of(finding)) ||
            known_entry(plan_.baseline, info.id, finding))
            continue;
        weighed.needs_confirmation = true;
        finding.unconfirmed = confirmed;
    }
    const auto failed =
        std::ranges::find_if(attempts, [](const Attempt* it) { return it->shared && !it->seen.findings.empty(); });
    if (failed != attempts.end() && std::ranges::any_of(findings, &Finding::unconfirmed))
        weighed.result.notes.push_back(fmt::format("failed in a shared or forked process ({}), but not alone ({})",
                                                   (*failed)->seen.launch, attempts.back()->seen.launch));

    const Attempt& last = *attempts.back();
    weighed.teardown_failed = last.teardown.has_value();
    const History* control = weighed.teardown_failed ? lifecycle_control(history) : nullptr;
    if (weighed.teardown_failed && is_lifecycle_case(info.id)) {
        findings.push_back(*last.teardown);
    } else if (control && !closes_badly(control->first) && !last.sole_suspect) {
        weighed.needs_confirmation = true;
    } else if (control && !closes_badly(control->first)) {
        Finding& finding = findings.emplace_back(*last.teardown);
        finding.rule = info.rules.empty() ? default_rule : info.rules.front();
        finding.level = catalogue_.get(finding.rule).level;
        finding.detail += finding.detail.empty() ? "after the case had ended" : ", after the case had ended";
        weighed.needs_confirmation = weighed.needs_confirmation || (last.shared && finding.failing());
    }
    return weighed;
}

CaseResult Ledger::result_of(const Job& job) const
{
    const CaseInfo& info = info_of(job.id);
    const History* history = history_of(job);
    CaseResult result;
    if (!job.skip.empty()) {
        result = {.status = Status::skip, .reason = job.skip};
    } else if (!job.error.empty() || !mismatch_.empty()) {
        result.reason = job.error.empty() ? mismatch_ : job.error;
    } else if (history && history->first.empty() && history->launch->setup) {
        result = {.status = Status::skip, .reason = "MPI_T did not open; see " + lifecycle_case(info.lifecycle)};
    } else if (!history || history->first.empty()) {
        result.reason =
            history && !history->launch->trouble.empty() ? history->launch->trouble : "the run ended before this case";
        result.launch = history ? history->launch->directory : "";
    } else {
        Weighed weighed = weigh(*history);
        result = std::move(weighed.result);
        if (!result.findings.empty() && find_case(plan_.description.cases, info.control)) {
            const History* control = companion(info.control, job.env, job.np);
            const bool judged = control && !control->first.empty() && control->first.back()->outcome != Outcome::error;
            if (!judged || !merged(control->first).findings.empty()) {
                result.findings.clear();
                result.exercised.clear();
                result.reason = judged ? "the same steps fail without MPI_T; see " + info.control
                                       : fmt::format("it failed, but {} has not shown that the same steps work without "
                                                     "MPI_T",
                                                     info.control);
                weighed = {.outcome = judged ? Outcome::skipped : Outcome::error};
            }
        }
        if (weighed.outcome != Outcome::error && history->first.back()->fatal && history->launch->interrupted)
            weighed.outcome = Outcome::error, result.reason = "interrupted";
        settle(result, weighed.outcome, weighed.owners);
    }
    result.id = job.id;
    result.np = job.np;
    result.rules = info.rules;
    result.env = job.env;
    result.params = job.params;
    result.repeat = job.repeat;
    result.required = job.required;
    return result;
}

std::vector<CaseResult> Ledger::lifecycle_results() const
{
    std::map<std::pair<Lifecycle, int>, std::pair<CaseResult, FindingIndex>> found;
    const auto add = [&](const LaunchLog& log, const Finding& finding) {
        auto& [result, positions] = found[{log.launch.lifecycle, log.launch.np}];
        result.launch = log.directory;
        merge_finding(result.findings, positions, finding);
    };
    for (const LaunchLog& log : logs_) {
        for (const std::optional<Finding>& finding : {log.setup, log.teardown})
            if (finding)
                add(log, *finding);
        std::optional<Finding> unexplained;
        bool explained = false;
        for (const Attempt& attempt : log.attempts) {
            if (!attempt.teardown)
                continue;
            const History& history = *history_of(attempt.entry.job);
            const History* control = lifecycle_control(history);
            if (!control || closes_badly(control->first))
                add(log, *attempt.teardown);
            else if (attempt.entry.confirming || closes_badly(history.confirming) ||
                     (attempt.sole_suspect && history.confirming.empty()))
                explained = true;
            else
                unexplained = attempt.teardown;
        }
        if (unexplained && !explained) {
            unexplained->unconfirmed = true;
            add(log, *unexplained);
        }
    }
    std::vector<CaseResult> results;
    for (auto& [key, entry] : found) {
        CaseResult& result = results.emplace_back(std::move(entry.first));
        result.id = lifecycle_case(key.first);
        result.np = key.second;
        result.rules = info_of(result.id).rules;
        result.status = result.status_of_findings();
    }
    return results;
}

std::vector<CaseResult> Ledger::results() const
{
    if (!plan_.trouble.empty())
        return {{.id = "harness/worker", .reason = plan_.trouble}};
    std::vector<CaseResult> results;
    results.reserve(plan_.jobs.size());
    for (const Job& job : plan_.jobs)
        results.push_back(result_of(job));
    if (hopeless())
        return results;
    for (CaseResult& result : lifecycle_results()) {
        std::erase_if(results, [&](const CaseResult& other) { return other.id == result.id && other.np == result.np; });
        results.push_back(std::move(result));
    }
    return results;
}

} // namespace mpitcheck
