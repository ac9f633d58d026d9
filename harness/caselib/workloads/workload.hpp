// Known calls for the plugins that check counters, pvars, events and the profiling interface. A workload makes MPI
// calls and states, from its own arguments alone, what they amount to on this rank and what they must give. It reads no
// counter.
//
// All ranks of MPI_COMM_WORLD play a workload together. A call that fails throws a CallFailed.
#pragma once

#include "harness/caselib/workloads/router.hpp"
#include "harness/traffic/matrix.hpp"

#include <mpitcheck/mpi.hpp>

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace mpitcheck::workloads {

// The families in which monitoring sums up a communicator's collectives.
enum class Shape { none, one_to_all, all_to_one, all_to_all };

// What the measured part of a workload did on this rank.
struct Expected {
    TrafficLine row;                            // by monitoring's conventions in mode 2
    std::uint64_t bytes_received = 0;           // point-to-point
    std::map<std::string, std::uint64_t> calls; // by name, such as MPI_Send
    Shape shape = Shape::none;                  // of the one collective that this rank books, if any
    int checks = 0;                             // of results, measured or not
    std::string wrong;                          // the first result that was not what it must be
};

class Participant;

struct Workload {
    std::string name;
    std::function<void(Participant&)> script;
};

// The lists one after the other.
std::vector<Workload> join(std::initializer_list<std::vector<Workload>> lists);

// The communicator that a workload runs on.
enum class Ranks {
    world,
    reversed, // everybody, in the opposite order
    self,     // each rank by itself
    upper,    // all but rank 0, which looks on; with two ranks, the same as reversed
};

// Is called once, on every rank, and must call `traffic` once. Setting up and cleaning up happen outside it.
using Observer = std::function<void(const std::function<void()>& traffic)>;

// Is called after each MPI call of a workload, if it is set.
using AfterCall = std::function<void()>;

constexpr const char* results_rule = "workload.results";

// A wrong result is a finding under that rule.
Expected play(const Workload& workload, const Observer& observer, Ranks ranks = Ranks::world,
              const AfterCall& after_call = {});
// Without an observer, on a communicator that has the ranks of MPI_COMM_WORLD in their order. It makes no call but
// those of the workload, and leaves a wrong result to its caller.
Expected play_on(MPI_Comm comm, int rank, int size, const Workload& workload);

// Point-to-point. Unless it says otherwise, rank 0 sends to rank 1.
enum class Mode { standard, synchronous, buffered, ready };
enum class Form { blocking, nonblocking, persistent };
struct Transfer {
    int messages = 3;
    int bytes = 100;
    Mode mode = Mode::standard;
    Form form = Form::blocking;
    bool any_source = false;
    bool any_tag = false;
};
Workload transfer(const Transfer& transfer);
std::vector<Workload> transfers(Form form, int bytes); // in each mode
// Messages that arrive before their receive is posted, and after; every rank sends them to its right neighbor.
Workload unexpected_messages(int bytes);
Workload expected_messages(int bytes);
std::vector<Workload> partitioned_transfers(); // none if the library has no such calls
Workload one_way();
Workload ring();
Workload all_to_all();
Workload self_sends();
Workload null_peer();
Workload derived_datatype();
Workload mixed(int bytes);              // sends that alternate with slightly larger broadcasts
std::vector<Workload> combined_sends(); // MPI_Sendrecv and MPI_Sendrecv_replace
std::vector<Workload> completions();    // each way to probe, test, wait and cancel

// Each collective once, named after its call. No persistent ones if the library has none.
enum class Topology { ring, line, graph, distributed_graph };
std::vector<Workload> collectives(Form form);
std::vector<Workload> neighborhood_collectives(Form form, Topology topology);
std::vector<Workload> in_place_collectives();
std::vector<Workload> empty_collectives();
Workload broadcast(int bytes); // from rank 0

// Each one-sided call, from every rank to its right neighbor, in a passive epoch on a window that MPI allocated.
std::vector<Workload> one_sided_calls();
// The same on a window over the program's memory, with the opening and closing of each epoch as part of the traffic.
enum class Epoch { fence, general_active, lock, lock_all };
std::vector<Workload> one_sided_epochs(Epoch epoch);
// Large ones between fences, whose target datatype has gaps. They book nothing.
std::vector<Workload> scattered_one_sided_calls();

// Each way to write and read a shared file in `directory`. None if the library has no MPI-IO.
std::vector<Workload> file_accesses(const std::string& directory);

// Making, using and freeing each kind of object. They book nothing, since the library's own messages are its choice.
std::vector<Workload> object_lives(bool with_sessions);

} // namespace mpitcheck::workloads
