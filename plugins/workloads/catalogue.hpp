// Every workload that pvars and events are tried under, in one list.
#pragma once

#include "plugins/workloads/workload.hpp"

namespace mpitcheck::workloads {

enum class Family { messages, collectives, one_sided, files, objects };

struct Catalogued : Workload {
    Family family;
    int least_ranks;
};

// The same on every rank, with names that differ. Within a family, those whose effect depends least on timing come
// first.
const std::vector<Catalogued>& catalogue();

} // namespace mpitcheck::workloads
