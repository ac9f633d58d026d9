// Reads Open MPI's monitoring around a workload, and holds rows against each other.
#pragma once

#include "harness/caselib/workloads/meter.hpp"
#include "harness/caselib/workloads/workload.hpp"
#include "harness/traffic/matrix.hpp"

#include <array>
#include <string>
#include <vector>

namespace mpitcheck::monitoring {

inline constexpr const char* mode_variable = "OMPI_MCA_pml_monitoring_enable";

// The sums over MPI_COMM_WORLD's collectives, by the start of their pvars' names.
struct CollectiveSum {
    workloads::Shape shape;
    const char* prefix;
};
inline constexpr std::array<CollectiveSum, 3> collective_sums{{{workloads::Shape::one_to_all, "coll_monitoring_o2a"},
                                                               {workloads::Shape::all_to_one, "coll_monitoring_a2o"},
                                                               {workloads::Shape::all_to_all, "coll_monitoring_a2a"}}};

// The pvars that hold counts. Not pml_monitoring_flush: merely binding that zeroes them.
std::vector<std::string> counting_pvars();

// Skips the case unless the library is monitoring in that mode.
void require_monitoring(int mode);

struct Counts {
    TrafficLine row;
    std::array<Flow, collective_sums.size()> sums;
};

// Stopping any handle stops all counting, so one of these starts them all and stops none.
class Monitor {
public:
    // Skips the case unless the library is monitoring in that mode, and has the pvars of that channel.
    Monitor(int mode, Channel needed);

    bool has(Channel channel) const;
    bool has(const CollectiveSum& sum) const;

    // What is counted while `traffic` runs. Monitoring counts at the sender, so the ranks need not meet.
    Counts during(const std::function<void()>& traffic) const;

private:
    Counts read() const;

    workloads::Meter meter_;
};

// One check under the current rule: the two rows agree in that channel for every peer.
bool expect_row(const TrafficLine& actual, const TrafficLine& expected, Channel channel,
                const char* origin = "the workload's");
bool expect_flow(const Flow& actual, const Flow& expected, const std::string& what);

} // namespace mpitcheck::monitoring
