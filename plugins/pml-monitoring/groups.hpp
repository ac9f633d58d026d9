// The tables of workloads that monitoring is tried on.
#pragma once

#include "plugins/pml-monitoring/compare.hpp"

#include <mpitcheck/decorators.hpp>

namespace mpitcheck::monitoring {

using Table = std::vector<workloads::Workload>;

// What a table's workloads are made of, and the communicators that they run on.
struct Group {
    const char* name;
    Channel channel;
    Table (*table)();
    std::vector<workloads::Ranks> on{workloads::Ranks::world};
};

std::vector<Group> groups();
Table patterns();
Table plain_sends();
Table on_graphs();

std::string subject_of(const workloads::Workload& row, workloads::Ranks on);

// Which messages make up a broadcast is the library's choice, but its root cannot send less than the data.
void expect_broadcast_as_messages(const TrafficLine& row, std::uint64_t bytes);

sdk::Trait in_mode(int mode);

} // namespace mpitcheck::monitoring
