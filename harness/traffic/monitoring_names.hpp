// The pvars in which Open MPI's monitoring keeps a rank's row of each matrix.
#pragma once

#include "harness/traffic/matrix.hpp"

namespace mpitcheck {

struct MonitoringPvars {
    const char* messages;
    const char* bytes;
};

inline constexpr PerChannel<MonitoringPvars> monitoring_pvars{{{
    {"pml_monitoring_messages_count", "pml_monitoring_messages_size"},
    {"coll_monitoring_messages_count", "coll_monitoring_messages_size"},
    {"osc_monitoring_messages_sent_count", "osc_monitoring_messages_sent_size"},
    {"osc_monitoring_messages_recv_count", "osc_monitoring_messages_recv_size"},
}}};

} // namespace mpitcheck
