#include "harness/profiler/monitoring.hpp"

#include "harness/traffic/monitoring_names.hpp"

#include <cstdlib>

namespace mpitcheck::profiler {

void request_monitoring()
{
    setenv("OMPI_MCA_pml_monitoring_enable", "2", 1);
}

MonitoringCounters::MonitoringCounters(int ranks) : ranks_(ranks)
{
    // Open MPI makes the level that is asked for here the program's own, so ask for the one that it has.
    int level = MPI_THREAD_SINGLE, provided = 0;
    PMPI_Query_thread(&level);
    initialized_ = PMPI_T_init_thread(level, &provided) == MPI_SUCCESS;
    if (initialized_ && PMPI_T_pvar_session_create(&session_) == MPI_SUCCESS)
        for (Channel channel : channels)
            available_[channel] = start(monitoring_pvars[channel].messages, handles_[channel].messages) &&
                                  start(monitoring_pvars[channel].bytes, handles_[channel].bytes);
    first_ = totals();
}

MonitoringCounters::~MonitoringCounters()
{
    if (session_ != MPI_T_PVAR_SESSION_NULL)
        PMPI_T_pvar_session_free(&session_);
    if (initialized_)
        PMPI_T_finalize();
}

bool MonitoringCounters::start(const char* name, MPI_T_pvar_handle& handle)
{
    int index = 0, count = 0, size = 0, no_name = 0, no_description = 0, ignored = 0;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_T_enum enumeration = MPI_T_ENUM_NULL;
    return PMPI_T_pvar_get_index(name, MPI_T_PVAR_CLASS_SIZE, &index) == MPI_SUCCESS &&
           PMPI_T_pvar_get_info(index, nullptr, &no_name, &ignored, &ignored, &type, &enumeration, nullptr,
                                &no_description, &ignored, &ignored, &ignored, &ignored) == MPI_SUCCESS &&
           PMPI_Type_size(type, &size) == MPI_SUCCESS && size == sizeof(std::size_t) &&
           PMPI_T_pvar_handle_alloc(session_, index, &world_, &handle, &count) == MPI_SUCCESS && count == ranks_ &&
           PMPI_T_pvar_start(session_, handle) == MPI_SUCCESS;
}

TrafficLine MonitoringCounters::totals()
{
    TrafficLine line(ranks_);
    std::vector<std::size_t> messages(ranks_), bytes(ranks_);
    for (Channel channel : channels) {
        available_[channel] = available_[channel] &&
                              PMPI_T_pvar_read(session_, handles_[channel].messages, messages.data()) == MPI_SUCCESS &&
                              PMPI_T_pvar_read(session_, handles_[channel].bytes, bytes.data()) == MPI_SUCCESS;
        for (int peer = 0; available_[channel] && peer < ranks_; ++peer)
            line[peer][channel] = {messages[peer], bytes[peer]};
    }
    return line;
}

TrafficLine MonitoringCounters::row()
{
    return difference(totals(), first_);
}

} // namespace mpitcheck::profiler
