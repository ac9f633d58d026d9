#include "harness/profiler/log_session.hpp"

#include "harness/profiler/collect.hpp"
#include "harness/traffic/log_files.hpp"

#include <climits>

namespace mpitcheck::profiler {
namespace {

constexpr const char* no_log = "no log is written: ";

} // namespace

LogSession::LogSession(MPI_Comm comm, std::string directory, PeerDirectory& peers) : comm_(comm)
{
    PMPI_Comm_rank(comm_, &rank_);
    const auto claim = [&] { mpiuse::require_no_other_log(directory); };
    if (rank_ == 0 && !directory.empty() && !attempt(no_log, claim))
        directory.clear();
    directory.resize(PATH_MAX);
    require_success(PMPI_Bcast(directory.data(), PATH_MAX, MPI_CHAR, 0, comm_), "MPI_Bcast");
    directory_ = directory.substr(0, directory.find('\0'));
    // The ranks' clocks start here, together.
    require_success(PMPI_Barrier(comm_), "MPI_Barrier");
    if (!directory_.empty())
        attempt(no_log, [&] { open_recorder = &recorder_.emplace(mpiuse::spool_path(directory_, rank_), peers); });
}

void LogSession::finish(const PerChannel<Flow>& counts)
{
    open_recorder = nullptr;
    const bool recorded = recorder_ && attempt(no_log, [&] { recorder_->close(); });
    const mpiuse::RunFacts own{.ranks = recorded ? 1U : 0U,
                               .collective_messages = counts[Channel::coll].messages,
                               .collective_bytes = counts[Channel::coll].bytes,
                               .one_sided_messages = counts[Channel::osc_sent].messages,
                               .one_sided_bytes =
                                   counts[Channel::osc_sent].bytes + counts[Channel::osc_received].bytes};
    mpiuse::RunFacts facts;
    require_success(PMPI_Reduce(&own, &facts, sizeof own / sizeof(std::uint64_t), MPI_UINT64_T, MPI_SUM, 0, comm_),
                    "MPI_Reduce");
    if (rank_ != 0 || directory_.empty())
        return;
    facts.ticks_per_second = mpiuse::recorded_ticks_per_second;
    int ranks = 0;
    PMPI_Comm_size(comm_, &ranks);
    attempt(no_log, [&] {
        if (facts.ranks == static_cast<std::uint64_t>(ranks))
            mpiuse::write_log(directory_, facts);
        else
            mpiuse::remove_recorded_log(directory_);
    });
}

} // namespace mpitcheck::profiler
