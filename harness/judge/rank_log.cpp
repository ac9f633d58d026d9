#include "harness/judge/rank_log.hpp"

#include "harness/judge/source_lines.hpp"
#include "harness/model/error.hpp"
#include "harness/model/files.hpp"
#include "harness/model/format.hpp"
#include "harness/model/json.hpp"
#include "harness/model/spelling.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace mpitcheck {
namespace {

/// Adds one message to the log of its rank.
struct MessageReader {
    RankLog& log;

    Stage& stage() const { return log.stages.back(); }

    Finding placed(Finding finding) const
    {
        finding.rank = log.rank;
        finding.ranks = {log.rank};
        finding.hosts = {log.host};
        finding.trail = readable_trail(finding.trail);
        return finding;
    }

    void operator()(const message::Start& start) const
    {
        log.started = true;
        log.host = start.host;
        log.preload = start.preload;
        if (start.size > 0)
            log.sizes.push_back(start.size);
    }

    void operator()(const message::World& world) const
    {
        log.rank = world.rank;
        log.sizes.push_back(world.size);
    }

    void operator()(const message::Begin& begin) const
    {
        log.stages.push_back({Stage::trial, begin.entry, begin.shared, begin.left_out});
    }

    void operator()(message::Found found) const { stage().findings.push_back(placed(std::move(found.finding))); }

    void operator()(message::Measured measured) const
    {
        measured.value.rank = log.rank;
        stage().values.push_back(std::move(measured.value));
    }

    void operator()(const message::Note& note) const { stage().notes.push_back(note.text); }

    void operator()(message::End end) const { stage().end = std::move(end); }

    void operator()(message::Death death) const
    {
        death.finding = placed(std::move(death.finding));
        if (!stage().death)
            stage().death = std::move(death);
    }

    void operator()(const message::Trace& trace) const
    {
        std::optional<message::Death>& death = stage().death;
        if (!death)
            return;
        Finding& finding = death->finding;
        finding.trail = readable_trail(trace.finding.trail);
        std::ranges::transform(trace.finding.backtrace, std::back_inserter(finding.backtrace), demangled);
        finding.addresses = trace.finding.addresses;
        // A call that the SDK did not see is still on the stack.
        if (finding.call.empty() && !trace.finding.call.empty()) {
            finding.call = trace.finding.call;
            death->last_call = "in " + finding.call;
        }
    }

    void operator()(const message::Teardown& teardown) const
    {
        log.stages.push_back({teardown.forked ? Stage::forked_teardown : Stage::teardown, stage().entry});
    }

    void operator()(const message::Closed& /*closed*/) const { log.closed = true; }
};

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
            std::visit(MessageReader{log}, from_json<Record>(records.substr(0, end), file));
        } catch (const UsageError& error) {
            log.damage = fmt::format("damaged record on line {} of {}", number, error.what());
            break;
        }
    }
    return log;
}

void merge_into(Finding& finding, const Finding& more)
{
    for (const int rank : more.ranks)
        insert_sorted(finding.ranks, rank);
    for (const std::string& host : more.hosts)
        insert_sorted(finding.hosts, host);
    finding.rank = finding.ranks.empty() ? finding.rank : finding.ranks.front();
    finding.short_limit = finding.short_limit && more.short_limit;
    if (more.disposition == Disposition::stands) {
        finding.disposition = Disposition::stands;
        finding.doubt.clear();
    }
}

void FindingList::add(const Finding& finding)
{
    const auto [position, fresh] = positions_.try_emplace(key_of(finding), findings_.size());
    if (fresh)
        findings_.push_back(finding);
    else
        merge_into(findings_[position->second], finding);
}

} // namespace mpitcheck
