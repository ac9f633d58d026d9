#include "harness/judge/rank_log.hpp"

#include "harness/model/error.hpp"
#include "harness/model/files.hpp"
#include "harness/model/format.hpp"
#include "harness/model/json.hpp"
#include "harness/model/text.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>

#include <cxxabi.h>

namespace mpitcheck {
namespace {

/// A dying rank cannot afford this, so its frames arrive as "_Zmangled+0x1f (library)".
std::string demangled(const std::string& frame)
{
    const std::size_t end = frame.find('+');
    if (!frame.starts_with("_Z") || end == std::string::npos)
        return frame;
    const std::unique_ptr<char, decltype(&std::free)> name(
        abi::__cxa_demangle(frame.substr(0, end).c_str(), nullptr, nullptr, nullptr), std::free);
    const std::string_view full = name ? name.get() : "";
    return name ? std::string(full.substr(0, std::min<std::size_t>(full.find('('), 120))) + frame.substr(end) : frame;
}

Finding placed(Finding finding, const RankLog& log)
{
    finding.rank = log.rank;
    finding.ranks = {log.rank};
    finding.hosts = {log.host};
    return finding;
}

void take(RankLog& log, Record record)
{
    Stage& stage = log.stages.back();
    switch (record.type) {
    case RecordType::start:
        log.started = true;
        log.host = record.text;
        if (record.size > 0)
            log.sizes.push_back(record.size);
        break;
    case RecordType::world:
        log.rank = record.rank;
        log.sizes.push_back(record.size);
        break;
    case RecordType::begin: log.stages.push_back({Stage::trial, record.entry, record.shared}); break;
    case RecordType::teardown:
        log.stages.push_back({record.shared ? Stage::forked_teardown : Stage::teardown, stage.entry});
        break;
    case RecordType::finding: stage.findings.push_back(placed(record.finding.value_or(Finding{}), log)); break;
    case RecordType::value:
        stage.values.push_back(record.value.value_or(Value{}));
        stage.values.back().rank = log.rank;
        break;
    case RecordType::note: stage.notes.push_back(record.text); break;
    case RecordType::end: stage.end = std::move(record); break;
    case RecordType::death:
        record.finding = placed(record.finding.value_or(Finding{}), log);
        if (!stage.death)
            stage.death = std::move(record);
        break;
    case RecordType::trace:
        if (stage.death && record.finding) {
            Finding& finding = *stage.death->finding;
            finding.trail = record.finding->trail;
            std::ranges::transform(record.finding->backtrace, std::back_inserter(finding.backtrace), demangled);
            // A call that the SDK did not see is still on the stack.
            if (finding.call.empty() && !record.finding->call.empty()) {
                finding.call = record.finding->call;
                stage.death->text = "in " + finding.call;
            }
        }
        break;
    case RecordType::closed: log.closed = true; break;
    }
}

template <class T>
void insert_sorted(std::vector<T>& list, const T& item)
{
    const auto place = std::ranges::lower_bound(list, item);
    if (place == list.end() || *place != item)
        list.insert(place, item);
}

} // namespace

RankLog parse_rank_log(std::string_view records, int slot)
{
    RankLog log{.rank = slot};
    const std::string file = fmt::format("rank-{}.jsonl", slot);
    std::size_t number = 0;
    for (std::size_t end = 0; (end = records.find('\n')) != std::string_view::npos; records.remove_prefix(end + 1)) {
        ++number;
        try {
            if (end > max_record_mebibytes * mebibyte)
                throw UsageError(fmt::format("{}: a record exceeds the limit of {} MiB", file, max_record_mebibytes));
            take(log, from_json<Record>(records.substr(0, end), file));
        } catch (const UsageError& error) {
            log.damage = fmt::format("damaged record on line {} of {}", number, error.what());
            break;
        }
    }
    return log;
}

void merge_finding(std::vector<Finding>& findings, FindingIndex& positions, const Finding& finding)
{
    const std::string key = join({finding.rule, finding.subject, finding.call, finding.actual, finding.expected,
                                  name_of(finding.level), name_of(finding.kind)},
                                 "\n");
    const auto [position, fresh] = positions.try_emplace(key, findings.size());
    if (fresh) {
        findings.push_back(finding);
        return;
    }
    Finding& merged = findings[position->second];
    for (const int rank : finding.ranks)
        insert_sorted(merged.ranks, rank);
    for (const std::string& host : finding.hosts)
        insert_sorted(merged.hosts, host);
    merged.rank = merged.ranks.empty() ? merged.rank : merged.ranks.front();
}

} // namespace mpitcheck
