// What a workload's script works with: its communicator, and the means to say what it does.
// Ranks given to a Participant are ranks of that communicator.
#pragma once

#include "harness/caselib/workloads/integers.hpp"
#include "harness/caselib/workloads/routing.hpp"
#include "harness/caselib/workloads/workload.hpp"

#include <exception>
#include <string_view>

// Makes an MPI call, and counts it if it is part of the measurement.
#define CALL(call) self.called(#call, call)

namespace mpitcheck::workloads {

class Participant {
public:
    Participant(MPI_Comm communicator, int own_rank, std::vector<int> world_ranks, const Observer& observer,
                const AfterCall& after_call, Expected& expected);

    const MPI_Comm comm;
    const int size;
    const int rank;

    int left() const { return (rank + size - 1) % size; }
    int right() const { return (rank + 1) % size; }

    // Runs the part that counters are held against. Once per script.
    void measure(const std::function<void()>& traffic);

    void books(Channel channel, int peer, std::uint64_t bytes);
    void sends(int peer, std::uint64_t bytes) { books(Channel::pml, peer, bytes); }
    void receives(std::uint64_t bytes) { expected_.bytes_received += bytes; }
    void is(Shape shape) { expected_.shape = shape; }
    void called(std::string_view call, int result);

    // Checks a result, which `what` names, such as "the received data". The script goes on, since other ranks do.
    void expect(bool right, std::string_view what);

private:
    std::vector<int> world_ranks_;
    const Observer& observer_;
    const AfterCall& after_call_;
    Expected& expected_;
    bool measuring_ = false;
};

// An MPI object that lasts as long as its scope. It is left alone when an exception passes, because freeing may be
// collective and the other ranks are elsewhere by then.
template <class Handle, auto& release>
class Scoped : boost::noncopyable {
public:
    Scoped() = default;
    // NOLINTNEXTLINE(bugprone-exception-escape): every mpi.h declares the functions that free
    ~Scoped()
    {
        if (std::uncaught_exceptions() == 0)
            release(&handle_);
    }

    Handle* out() { return &handle_; }
    operator Handle() const { return handle_; }

private:
    Handle handle_{};
};

// A workload that has nothing to set up.
Workload measured(std::string name, std::function<void(Participant&)> traffic);

// The `i`th int that `rank` gives to a call. No two are equal, and none is 0.
constexpr int int_of(int rank, int i)
{
    return 1000 * (rank + 1) + i;
}

// Bytes that differ with their place and with `seed`, and of which none is 0.
std::vector<char> bytes_of(int seed, std::size_t count);

// Waits for a request that is not persistent.
void complete(Participant& self, MPI_Request& request);

// Checks that a communicator has that many ranks, and which of them this one is.
void expect_place(Participant& self, MPI_Comm comm, int rank, int size);

using ScopedComm = Scoped<MPI_Comm, MPI_Comm_free>;
using ScopedGroup = Scoped<MPI_Group, MPI_Group_free>;
using ScopedInfo = Scoped<MPI_Info, MPI_Info_free>;
using ScopedType = Scoped<MPI_Datatype, MPI_Type_free>;
using ScopedWindow = Scoped<MPI_Win, MPI_Win_free>;

// Makes an intercommunicator between the last rank and all the others.
void connect_to_last_rank(Participant& self, ScopedComm& bridge);

} // namespace mpitcheck::workloads
