#include "plugins/mpiuse-replay/counters.hpp"

#include "harness/caselib/common/traffic_rows.hpp"
#include "harness/traffic/monitoring_names.hpp"
#include "harness/traffic/prof_file.hpp"
#include "plugins/mpiuse-replay/replay.hpp"

#include <mpitcheck/check.hpp>
#include <mpitcheck/handles.hpp>
#include <mpitcheck/ranks.hpp>

#include <array>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <fstream>

namespace mpitcheck::mpiuse {
namespace {

using namespace sdk;

/// The cases of MPI_T and of the counters' own plugins judge these calls; here a refusal only means no measurement.
void rely_on(int code, const std::string& name)
{
    if (code != MPI_SUCCESS)
        skip(fmt::format("{} cannot be read ({}); see the cases of mpit-vars", name, class_name(code)));
}

/// A started pvar of 64-bit counts, in a session of its own.
class Meter {
public:
    Meter(const std::string& name, const char* lacking) : name_(name)
    {
        const Unjudged unjudged;
        int index = -1;
        for (const int kind : {MPI_T_PVAR_CLASS_SIZE, MPI_T_PVAR_CLASS_COUNTER, MPI_T_PVAR_CLASS_AGGREGATE})
            if (int found = 0; index < 0 && MPI_T_pvar_get_index(name.c_str(), kind, &found) == MPI_SUCCESS)
                index = found;
        int ignored = 0;
        int continuous = 0;
        MPI_Datatype type = MPI_DATATYPE_NULL;
        MPI_T_enum values = MPI_T_ENUM_NULL;
        if (index < 0 || MPI_T_pvar_get_info(index, nullptr, nullptr, &ignored, &ignored, &type, &values, nullptr,
                                             nullptr, &ignored, &ignored, &continuous, &ignored) != MPI_SUCCESS)
            skip(fmt::format("the library has no pvar {}: {}", name, lacking));
        if (int bytes = 0; MPI_Type_size(type, &bytes) != MPI_SUCCESS || bytes != sizeof(std::uint64_t))
            skip(name + " does not hold 64-bit counts");
        rely_on(MPI_T_pvar_handle_alloc(session_, index, &world_, &handle_, &count_), name);
        if (continuous == 0)
            rely_on(MPI_T_pvar_start(session_, handle_), name);
    }

    std::vector<std::uint64_t> read(int count = 1) const
    {
        if (count_ != count)
            skip(fmt::format("{} has {} elements, not {}", name_, count_, count));
        const Unjudged unjudged;
        std::vector<std::uint64_t> values(count_);
        rely_on(MPI_T_pvar_read(session_, handle_, values.data()), name_);
        return values;
    }

private:
    std::string name_;
    MPI_Comm world_ = MPI_COMM_WORLD;
    PvarSession session_;
    MPI_T_pvar_handle handle_ = MPI_T_PVAR_HANDLE_NULL;
    int count_ = 0;
};

void expect_count(const std::string& subject, std::uint64_t counted, std::uint64_t logged,
                  const std::string& where = "")
{
    with_subject(subject, [&] {
        EXPECT(counted == logged, "what the log has", counted < logged ? "less" : "more",
               fmt::format("counted {}, logged {}{}", counted, logged, where));
    });
}

void expect_row(const TrafficLine& row, const Logged& logged)
{
    for (int peer = 0; peer < rank_count(); ++peer) {
        const std::string where = fmt::format(" to process {}", peer);
        expect_count("messages", row[peer][Channel::pml].messages, logged.sent[peer].messages, where);
        expect_count("bytes", row[peer][Channel::pml].bytes, logged.sent[peer].bytes, where);
    }
}

/// Holds the growth of `reading` over each step against the log.
void hold_rows(const std::string& name, const char* rule, const char* call, const std::function<TrafficLine()>& reading)
{
    Flow counted;
    replay(name, [&](const Logged& logged, const std::function<void()>& traffic) {
        under(rule, call);
        const TrafficLine before = reading();
        traffic();
        under(rule, call);
        const TrafficLine row = difference(reading(), before);
        expect_row(row, logged);
        counted += total(row, Channel::pml);
    });
    record("counted_sends", counted.messages);
    record("counted_bytes", counted.bytes);
}

} // namespace

void hold_against_pmpi()
{
    hold_rows("pmpi", "replay.pmpi-counts", "", profiler_row);
}

void hold_against_spc()
{
    constexpr std::array names{"ISEND", "ISSEND", "IRECV", "BYTES_SENT_USER", "BYTES_RECEIVED_USER"};
    std::deque<Meter> meters;
    for (const char* name : names)
        meters.emplace_back(fmt::format("runtime_spc_OMPI_SPC_{}", name), "it is no Open MPI built with --enable-spc");
    if (const char* attached = std::getenv("OMPI_MCA_mpi_spc_attach"); !attached || std::string_view(attached) != "all")
        skip("mpi_spc_attach is not 'all', so counters may be idle");
    replay("spc", [&](const Logged& logged, const std::function<void()>& traffic) {
        const Flow sent = logged.all_sent();
        const std::array wanted{sent.messages - logged.synchronous_sends, logged.synchronous_sends,
                                logged.received.messages, sent.bytes, logged.received.bytes};
        std::array<std::uint64_t, names.size()> before{};
        under("replay.spc-counts");
        for (std::size_t i = 0; i < names.size(); ++i)
            before[i] = meters[i].read()[0];
        traffic();
        for (std::size_t i = 0; i < names.size(); ++i)
            expect_count(names[i], meters[i].read()[0] - before[i], wanted[i]);
    });
}

void hold_against_monitoring()
{
    constexpr const char* lacking = "it has no point-to-point monitoring, or shows that only in files";
    const Meter messages(monitoring_pvars[Channel::pml].messages, lacking);
    const Meter bytes(monitoring_pvars[Channel::pml].bytes, lacking);
    if (const char* pml = std::getenv("OMPI_MCA_pml"); pml && *pml != '^' && !std::strstr(pml, "monitoring"))
        skip(fmt::format("OMPI_MCA_pml={} leaves monitoring out", pml));
    hold_rows("monitoring", "replay.monitoring-counts", "MPI_T_pvar_read", [&] {
        const std::vector<std::uint64_t> counts = messages.read(rank_count());
        const std::vector<std::uint64_t> sizes = bytes.read(rank_count());
        TrafficLine row(rank_count());
        for (int peer = 0; peer < rank_count(); ++peer)
            row[peer][Channel::pml] = {counts[peer], sizes[peer]};
        return row;
    });
}

void hold_against_monitoring_files()
{
    if (!std::string_view(MPITCHECK_BUILT_FOR).starts_with("Open MPI"))
        skip("the library has no monitoring");
    const std::string stem = launch_directory() + "/monitoring";
    setenv("OMPI_MCA_pml_monitoring_filename", stem.c_str(), 1);
    int level = 0;
    NEED("replay.delivery", MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &level));
    const Logged logged = replay("monitoring_files", {}, true);
    NEED("harness.teardown", MPI_Finalize());

    std::ifstream file(fmt::format("{}.{}.prof", stem, rank()));
    if (!file)
        skip("monitoring wrote no file; see the cases of pml-monitoring");
    under("replay.monitoring-counts", "MPI_Finalize");
    expect_row(monitoring::read_prof(file, rank(), rank_count()), logged);
}

} // namespace mpitcheck::mpiuse
