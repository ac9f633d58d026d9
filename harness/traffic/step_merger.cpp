#include "harness/traffic/step_merger.hpp"

#include "harness/traffic/log.hpp"

#include <algorithm>
#include <queue>

namespace mpitcheck::mpiuse {

StepMerger::StepMerger(std::size_t most_held, std::function<void(const RecordedStep&)> take)
    : most_held_(most_held), take_(std::move(take))
{
}

void StepMerger::add(int rank, const Record& record)
{
    if (record.peer == no_peer)
        return;
    if (record.is_send != 0)
        add_send(rank, record);
    else
        add_receive(rank, record);
}

void StepMerger::finish()
{
    while (!by_phase_.empty())
        hand_on_earliest();
}

void StepMerger::add_send(int rank, const Record& record)
{
    if (held_ == most_held_)
        hand_on_earliest();
    const int subtype = subtype_of(record.communicator);
    RecordedMessage& message = by_phase_[record.phase].messages.emplace_back(RecordedMessage{rank, subtype, record});
    ++held_;
    const auto waiting = waiting_.try_emplace({rank, record.peer, record.communicator, record.tag}).first;
    if (std::list<Record>& receives = waiting->second.receives; receives.empty()) {
        waiting->second.sends.push_back(&message);
    } else {
        message.receive = receives.front();
        receives.pop_front();
    }
    forget_if_settled(waiting);
}

void StepMerger::add_receive(int rank, const Record& record)
{
    const auto waiting = waiting_.try_emplace({record.peer, rank, record.communicator, record.tag}).first;
    Waiting& ends = waiting->second;
    if (ends.sends_gone > 0) {
        --ends.sends_gone;
    } else if (!ends.sends.empty()) {
        ends.sends.front()->receive = record;
        ends.sends.pop_front();
    } else {
        ends.receives.push_back(record);
    }
    forget_if_settled(waiting);
}

void StepMerger::forget_if_settled(std::map<Key, Waiting>::iterator waiting)
{
    const Waiting& ends = waiting->second;
    if (ends.sends_gone == 0 && ends.sends.empty() && ends.receives.empty())
        waiting_.erase(waiting);
}

/// A log has only so many subtypes. When they run out, the steps so far end, and the numbers are given out anew.
int StepMerger::subtype_of(std::uint64_t communicator)
{
    if (!subtypes_.contains(communicator) && subtypes_.size() == max_subtypes) {
        finish();
        subtypes_ = {{world_id, 0}};
    }
    return subtypes_.try_emplace(communicator, static_cast<int>(subtypes_.size())).first->second;
}

void StepMerger::hand_on_earliest()
{
    auto earliest = by_phase_.extract(by_phase_.begin());
    RecordedStep& step = earliest.mapped();
    for (const RecordedMessage& message : step.messages) {
        if (message.receive)
            continue;
        Waiting& ends = waiting_.at({message.source, message.send.peer, message.send.communicator, message.send.tag});
        ends.sends.pop_front();
        ++ends.sends_gone;
    }
    held_ -= step.messages.size();
    step.number = std::max(next_step_, static_cast<int>(earliest.key()));
    next_step_ = step.number + 1;
    take_(step);
}

void merge_spools(const std::string& directory, int ranks, StepMerger& merger)
{
    std::vector<SpoolReader> spools;
    std::vector<Record> heads(ranks);
    using Turn = std::pair<Tick, int>;
    std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
    const auto advance = [&](int rank) {
        // A thread notes a call when it returns, so another thread's later call may stand before it.
        const Tick latest = heads[rank].posted;
        if (!spools[rank].next(heads[rank]))
            return;
        heads[rank].posted = std::max(heads[rank].posted, latest);
        turns.emplace(heads[rank].posted, rank);
    };
    for (int rank = 0; rank < ranks; ++rank) {
        spools.emplace_back(spool_path(directory, rank));
        advance(rank);
    }
    while (!turns.empty()) {
        const int rank = turns.top().second;
        turns.pop();
        merger.add(rank, heads[rank]);
        advance(rank);
    }
    merger.finish();
}

} // namespace mpitcheck::mpiuse
