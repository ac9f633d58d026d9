// The other source of counts: the pvars of Open MPI's monitoring, read as differences from construction on.
// A library without them, or without some, is no error: those channels are not available.
#pragma once

#include "harness/traffic/matrix.hpp"

#include <mpi.h>

#include <boost/core/noncopyable.hpp>

namespace mpitcheck::profiler {

// Asks the library for monitoring in mode 2. Has an effect only before MPI_Init.
void request_monitoring();

class MonitoringCounters : boost::noncopyable {
public:
    // Between MPI_Init and MPI_Finalize, like the destructor: Open MPI 4 crashes if MPI_T outlives MPI.
    explicit MonitoringCounters(int ranks);
    ~MonitoringCounters();

    // A channel that cannot be read stops being available.
    TrafficLine row();
    bool available(Channel channel) const { return available_[channel]; }

private:
    struct Handles {
        MPI_T_pvar_handle messages = MPI_T_PVAR_HANDLE_NULL, bytes = MPI_T_PVAR_HANDLE_NULL;
    };

    bool start(const char* name, MPI_T_pvar_handle& handle);
    TrafficLine totals();

    int ranks_;
    bool initialized_ = false;
    MPI_Comm world_ = MPI_COMM_WORLD; // a pvar is bound by the address of a handle
    MPI_T_pvar_session session_ = MPI_T_PVAR_SESSION_NULL;
    PerChannel<Handles> handles_;
    PerChannel<bool> available_;
    TrafficLine first_;
};

} // namespace mpitcheck::profiler
