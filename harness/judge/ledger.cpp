// Keeping the ledger, and what it says is still to run.
#include "harness/judge/weighed.hpp"

#include "harness/model/text.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

/// A library that dies on everything must not cost a launch, or a timeout, for each of its variables.
constexpr std::size_t max_relaunches = 100;
constexpr int max_hangs = 3;

} // namespace

std::string signature_of(const Finding& finding)
{
    const std::string outcome = finding.kind == Kind::wrong ? finding.actual : name_of(finding.kind);
    return join({finding.rule, finding.subject, finding.call, outcome}, "\n");
}

Finding under_any_rule(Finding finding)
{
    finding.rule.clear();
    return finding;
}

Ledger::Ledger(const TargetPlan& plan, const Catalogue& catalogue) : plan_(plan), catalogue_(catalogue) {}

const CaseInfo& Ledger::info_of(const std::string& id) const
{
    static const CaseInfo unknown;
    const CaseInfo* info = find_case(plan_.description.cases, id);
    return info ? *info : unknown;
}

bool Ledger::is_plain_step(const std::string& rule) const
{
    return rule != default_rule &&
           std::ranges::any_of(plan_.description.cases, [&](const CaseInfo& it) { return it.scout && it.cites(rule); });
}

const Ledger::History* Ledger::history_of(const Job& job) const
{
    for (auto [it, end] = histories_.equal_range(job.id); it != end; ++it)
        if (it->second.job.key() == job.key())
            return &it->second;
    return nullptr;
}

const Ledger::History* Ledger::companion(const std::string& id, const Settings& env, int np) const
{
    for (auto [it, end] = histories_.equal_range(id); it != end; ++it)
        if (it->second.job.env == env && (np == 0 || it->second.job.np == np))
            return &it->second;
    return nullptr;
}

const Ledger::History* Ledger::lifecycle_control(const History& history) const
{
    const Launch& launch = history.launch->launch;
    return companion(lifecycle_case(launch.lifecycle), launch.env, launch.np);
}

const LaunchLog& Ledger::add(LaunchLog added)
{
    const LaunchLog& log = logs_.emplace_back(std::move(added));
    if (mismatch_.empty())
        mismatch_ = log.mismatch;
    for (std::size_t i = 0; i < log.launch.entries.size(); ++i) {
        const Entry& entry = log.launch.entries[i];
        if (!history_of(entry.job))
            histories_.emplace(entry.job.id, History{entry.job});
        auto& history = const_cast<History&>(*history_of(entry.job));
        history.confirmation_launched = history.confirmation_launched || entry.confirming;
        if (!entry.confirming || !history.launch)
            history.launch = &log;
        if (i >= log.attempts.size())
            continue;
        (entry.confirming ? history.confirming : history.first).push_back(&log.attempts[i]);
        const CaseInfo& info = info_of(entry.job.id);
        for (const Finding& finding : log.attempts[i].seen.findings) {
            if (info.cites(finding.rule))
                owned_findings_.emplace(signature_of(finding), info.id);
            if (finding.kind == Kind::crash && !finding.subject.empty() && is_plain_step(finding.rule))
                owned_findings_.emplace(signature_of(under_any_rule(finding)), info.id);
        }
    }
    return log;
}

std::set<FatalStep> Ledger::fatal_steps(Lifecycle lifecycle, bool owned) const
{
    std::set<FatalStep> steps;
    // A bare case goes through the other lifecycles in turn, and its own surroundings are no other case's.
    const auto relevant = [&](Lifecycle other) {
        return other != Lifecycle::bare && (other == lifecycle || lifecycle == Lifecycle::bare);
    };
    for (const LaunchLog& log : logs_)
        for (const Attempt& attempt : log.attempts)
            for (const FatalStep& step : attempt.killed_by)
                if (relevant(log.launch.lifecycle) && (!owned || info_of(attempt.entry.job.id).cites(step.rule)))
                    steps.insert(step);
    return steps;
}

std::vector<Entry> Ledger::continuation(const LaunchLog& log) const
{
    if (log.attempts.empty() || log.interrupted)
        return {};
    std::vector<Entry> entries(log.launch.entries.begin() + std::ssize(log.attempts), log.launch.entries.end());
    const Attempt& last = log.attempts.back();
    Entry again = last.entry;
    again.hangs += last.outcome == Outcome::timeout ? 1 : 0;
    if (!last.fatal || again.fork || !again.fatal_subjects.insert(last.fatal->subject).second ||
        again.fatal_subjects.size() > max_relaunches || again.hangs > max_hangs)
        return entries;
    entries.insert(entries.begin(), again);
    // The case died of a step that it only builds on. A scout finds all such subjects in one launch.
    if (!info_of(again.job.id).cites(last.fatal->rule))
        for (const CaseInfo& info : plan_.description.cases)
            if (info.scout && info.lifecycle == log.launch.lifecycle && info.cites(last.fatal->rule) &&
                !companion(info.id, again.job.env, again.job.np))
                entries.push_back({{info.id, again.job.np, again.job.env, {}, again.job.repeat}});
    return entries;
}

void Ledger::ask_about(const History& history, std::vector<Entry>& entries) const
{
    const Job& job = history.job;
    const CaseInfo& info = info_of(job.id);
    const Weighed weighed = weigh(history);
    bool waiting = false;
    const auto ask = [&](const std::string& id, int np, const Settings& env) {
        const Job wanted{id, np, env};
        waiting = true;
        if (std::ranges::none_of(entries, [&](const Entry& entry) { return entry.job.key() == wanted.key(); }))
            entries.push_back({wanted});
    };
    if (weighed.teardown_failed && !lifecycle_control(history))
        ask(lifecycle_case(info.lifecycle), job.np, history.launch->launch.env);
    if (!weighed.result.findings.empty() && find_case(plan_.description.cases, info.control) &&
        !companion(info.control, job.env, job.np))
        ask(info.control, job.np, job.env);

    std::set<std::string> borrowed;
    for (const Finding& finding : weighed.result.findings)
        if (!info.cites(finding.rule))
            borrowed.insert(finding.rule);
    for (const std::string& rule : borrowed) {
        std::vector<const CaseInfo*> owners;
        for (const CaseInfo& other : plan_.description.cases)
            if (other.cites(rule) && !other.auxiliary &&
                (other.lifecycle == info.lifecycle || info.lifecycle == Lifecycle::bare ||
                 info.lifecycle == Lifecycle::workload))
                owners.push_back(&other);
        for (const CaseInfo* owner : owners)
            if (!companion(owner->id, job.env, 0))
                ask(owner->id, owner->ranks.front(), job.env);
    }
    if (!waiting && weighed.needs_confirmation && !history.confirmation_launched)
        entries.push_back({.job = job, .confirming = true});
}

std::vector<Entry> Ledger::inquiries() const
{
    std::vector<Entry> entries;
    for (const Job& job : plan_.jobs)
        if (const History* history = history_of(job); history && !history->first.empty())
            ask_about(*history, entries);
    return entries;
}

} // namespace mpitcheck
