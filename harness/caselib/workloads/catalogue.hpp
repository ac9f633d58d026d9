// Every workload that pvars and events are tried under, in one list. functions/whole_catalogue.hpp extends it.
#pragma once

#include "harness/caselib/workloads/workload.hpp"

namespace mpitcheck::workloads {

enum class Family {
    messages,
    collectives,
    intercommunicators,
    one_sided,
    files,
    objects,
    datatypes,
    environment,
    tool_interface
};

struct Catalogued : Workload {
    Family family;
    int least_ranks;
};

// The same on every rank, with names that differ. Within a family, those whose effect depends least on timing come
// first.
const std::vector<Catalogued>& catalogue();

} // namespace mpitcheck::workloads
