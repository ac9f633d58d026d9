// Unfriendly arguments for every function that can legally take them. A twist rewrites all calls of a workload alike,
// by the types that harness/model/functions.txt gives, so that they still match each other.
#pragma once

#include "harness/caselib/workloads/participant.hpp"

#include <deque>

namespace mpitcheck::workloads {

enum class Twist {
    none,
    bottom,         // each buffer is MPI_BOTTOM, with its address in the datatype
    empty,          // each count is 0, and each buffer null
    ignored_status, // MPI_STATUS_IGNORE and MPI_STATUSES_IGNORE
    beyond_int,     // each count of a large-count form is beyond an int, of a datatype without data
    failing,        // each call fails once, behind the tool; that is for the router to do
};

// Such as " at MPI_BOTTOM".
const char* remark_on(Twist twist);
// Whether a workload's results are still what it expects.
bool keeps_results(Twist twist);
bool has_effect_on(Twist twist, const std::string& function);

// For one play. It owns what the calls are given.
class Twister : boost::noncopyable {
public:
    explicit Twister(Twist twist) : twist_(twist) {}

    void rewrite(const char* function, std::span<Argument> arguments);
    // Once all calls are complete.
    void free_objects();

private:
    struct Data;

    void move_to_bottom(const Data& data);
    void set_counts(const Data& data, MPI_Count count);
    void set_datatype(const Data& data, MPI_Datatype datatype);
    MPI_Datatype commit(int code, MPI_Datatype& datatype);
    MPI_Op idle_operation();

    Twist twist_;
    std::vector<MPI_Datatype> datatypes_;
    MPI_Op operation_ = MPI_OP_NULL;
    std::deque<std::vector<MPI_Datatype>> datatype_lists_;
    std::deque<std::vector<MPI_Count>> count_lists_;
};

} // namespace mpitcheck::workloads
