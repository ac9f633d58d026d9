#include "harness/cli/replay_summary.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <algorithm>
#include <utility>

namespace mpitcheck {
namespace {

double microseconds(std::int64_t nanoseconds)
{
    return static_cast<double>(nanoseconds) / 1e3;
}

/// By nearest rank.
std::string percentiles(const char* name, std::vector<std::int64_t>& latencies)
{
    if (latencies.empty())
        return "";
    std::ranges::sort(latencies);
    std::string line = fmt::format("{:<12}{:>10}", name, latencies.size());
    for (const std::size_t percent : {50, 90, 99, 100})
        line += fmt::format("{:>12.1f}", microseconds(latencies[(latencies.size() * percent + 99) / 100 - 1]));
    return line + '\n';
}

/// Only a recorded log knows.
std::string left_out(const mpiuse::RunFacts& facts)
{
    if (facts.ranks == 0)
        return "";
    const auto amount = [](std::uint64_t bytes, std::uint64_t count, const char* thing) {
        return fmt::format("{} in {}", byte_size(static_cast<double>(bytes)), counted(count, thing));
    };
    return fmt::format("\nThe log leaves out {} and {}.\n",
                       amount(facts.collective_bytes, facts.collective_messages, "collective message"),
                       amount(facts.one_sided_bytes, facts.one_sided_messages, "one-sided call"));
}

std::string left_out_member(const mpiuse::RunFacts& facts)
{
    if (facts.ranks == 0)
        return "";
    return fmt::format(R"( "left_out": {{"collective": {{"messages": {}, "bytes": {}}}, )"
                       R"("one_sided": {{"messages": {}, "bytes": {}}}}},)",
                       facts.collective_messages, facts.collective_bytes, facts.one_sided_messages,
                       facts.one_sided_bytes);
}

} // namespace

ReplaySummary::ReplaySummary(const mpiuse::Log& log, int ranks) : ranks_(ranks), facts_(log.facts)
{
    for (const auto& step : log.steps)
        steps_[step.first];
}

void ReplaySummary::add(const mpiuse::RequestRow& row)
{
    const mpiuse::Timing& timing = row.timing;
    StepTotals& step = steps_[row.step];
    step.nanoseconds = std::max(step.nanoseconds, timing.completed);
    if (timing.tests > 0) {
        tests_.test_least = tests_.tests == 0 ? timing.test_least : std::min(tests_.test_least, timing.test_least);
        tests_.test_greatest = std::max(tests_.test_greatest, timing.test_greatest);
        tests_.test_total += timing.test_total;
        tests_.tests += timing.tests;
    }
    if (!row.ok)
        return;
    (row.send ? send_latencies_ : receive_latencies_).push_back(timing.completed - timing.injected);
    if (!row.send) {
        step.flows[{row.peer, row.rank}] += {1, row.bytes};
        step.all += {1, row.bytes};
    }
}

void ReplaySummary::add_logged(const mpiuse::Log& log)
{
    for (const auto& [number, ranks] : log.steps) {
        StepTotals& step = steps_[number];
        for (const auto& [rank, own] : ranks) {
            for (const mpiuse::Posting& it : own.postings) {
                if (it.send) {
                    step.flows[{rank, it.peer}] += {1, it.size};
                    step.all += {1, it.size};
                }
            }
        }
    }
}

std::string ReplaySummary::text()
{
    const bool timed = tests_.tests > 0;
    const auto line = [&](const std::string& name, const StepTotals& totals) {
        return fmt::format("{:<12}{:>10}{:>16}{}\n", name, totals.all.messages, totals.all.bytes,
                           timed ? fmt::format("{:>12.6f}", microseconds(totals.nanoseconds) / 1e6) : "");
    };
    std::string text = fmt::format("{:<12}{:>10}{:>16}{}\n", "step", "messages", "bytes", timed ? "     seconds" : "");
    StepTotals whole;
    for (const auto& [number, step] : steps_) {
        text += line(std::to_string(number), step);
        whole.all += step.all;
        whole.nanoseconds += step.nanoseconds;
    }
    text += line("total", whole) + left_out(facts_);
    if (!timed)
        return text;
    text +=
        fmt::format("\n{:<12}{:>10}{:>12}{:>12}{:>12}{:>12}\n", "latency (us)", "requests", "p50", "p90", "p99", "max");
    text += percentiles("send", send_latencies_) + percentiles("recv", receive_latencies_);
    return text +
           fmt::format("\nMPI_Test: {} calls, {:.6f} s in all, least {:.2f} us, mean {:.2f} us, greatest {:.2f} us\n",
                       tests_.tests, microseconds(tests_.test_total) / 1e6, microseconds(tests_.test_least),
                       microseconds(tests_.test_total) / static_cast<double>(tests_.tests),
                       microseconds(tests_.test_greatest));
}

std::string ReplaySummary::matrix(const StepTotals& step, std::uint64_t Flow::*member) const
{
    std::string text = "[";
    auto next = step.flows.begin();
    for (int source = 0; source < ranks_; ++source) {
        text += source == 0 ? "[" : ", [";
        for (int destination = 0; destination < ranks_; ++destination) {
            const bool used = next != step.flows.end() && next->first == std::pair(source, destination);
            text += destination == 0 ? "" : ",";
            text += used ? std::to_string((next++)->second.*member) : "0";
        }
        text += ']';
    }
    return text + ']';
}

std::string ReplaySummary::json(const std::string& members) const
{
    // Only numbers, and written as they come: a document tree would take many times the memory of a large matrix.
    std::string text = fmt::format(R"({{{} "ranks": {}, "steps": [)", members + left_out_member(facts_), ranks_);
    const char* separator = "\n";
    for (const auto& [number, step] : steps_)
        text +=
            fmt::format(R"({} {{"step": {}, "sends": {}, "send_bytes": {}, "count_matrix": {}, "byte_matrix": {}}})",
                        std::exchange(separator, ",\n"), number, step.all.messages, step.all.bytes,
                        matrix(step, &Flow::messages), matrix(step, &Flow::bytes));
    return text + "\n]}\n";
}

} // namespace mpitcheck
