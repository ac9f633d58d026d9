// Turns the records of all ranks into steps in which every send has its receive. Pure, and bounded in memory.
//
// Ranks do not agree on where a step ends: a message may cross an MPI_Pcontrol, and each rank posts at its own rate. So
// a message goes into the step of its sender's phase, and a phase with too many messages becomes several steps.
#pragma once

#include "harness/traffic/spool.hpp"

#include <functional>
#include <list>
#include <map>
#include <optional>
#include <tuple>

namespace mpitcheck::mpiuse {

struct RecordedMessage {
    int source = 0;
    int subtype = 0; ///< 0 for MPI_COMM_WORLD
    Record send;
    std::optional<Record> receive; ///< none if it had not been posted when the step was cut, or never was
};

struct RecordedStep {
    int number = 0;
    std::list<RecordedMessage> messages; ///< those of one sender in the order of their posting
};

class StepMerger {
public:
    /// At most `most_held` messages wait to be handed to `take`.
    StepMerger(std::size_t most_held, std::function<void(const RecordedStep&)> take);

    /// Each rank's records must come in their order. The nearer all are to the order of time, the fewer wait.
    void add(int rank, const Record& record);
    void finish();

private:
    /// Source, destination, communicator and tag.
    using Key = std::tuple<int, int, std::uint64_t, int>;

    /// The ends with one key that have no partner yet. They are all sends or all receives.
    struct Waiting {
        std::size_t sends_gone = 0; ///< into steps that were handed on; they come before `sends`
        std::list<RecordedMessage*> sends;
        std::list<Record> receives;
    };

    void add_send(int rank, const Record& record);
    void add_receive(int rank, const Record& record);
    void forget_if_settled(std::map<Key, Waiting>::iterator waiting);
    int subtype_of(std::uint64_t communicator);
    void hand_on_earliest();

    std::size_t most_held_;
    std::function<void(const RecordedStep&)> take_;
    std::map<std::uint32_t, RecordedStep> by_phase_;
    std::map<Key, Waiting> waiting_;
    std::map<std::uint64_t, int> subtypes_{{world_id, 0}};
    std::size_t held_ = 0;
    int next_step_ = 0;
};

/// Feeds the merger from the spools of that many ranks in the order of time, and finishes it.
void merge_spools(const std::string& directory, int ranks, StepMerger& merger);

} // namespace mpitcheck::mpiuse
