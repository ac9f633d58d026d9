// Open MPI's software performance counters, by their names without a prefix, such as BYTES_SENT_USER, and the checks
// of a workload against them.
#pragma once

#include "harness/caselib/workloads/meter.hpp"
#include "harness/caselib/workloads/workload.hpp"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace mpitcheck::spc {

inline constexpr const char* attach_variable = "OMPI_MCA_mpi_spc_attach";
inline constexpr const char* how_to_get_spc =
    "configure Open MPI with --enable-spc, as `ci/install-mpi openmpi-spc` does";

// All that the library has, in either spelling; none in a build without them.
std::map<std::string, sdk::Pvar> all_counters();

// The library's own name for a counter; any other name stays as it is.
std::string pvar_name_of(const std::string& counter);

// Those that count in this process: attached at launch, or to be started.
std::map<std::string, sdk::Pvar> live_counters();

using Reading = std::map<std::string, std::uint64_t>;
Reading read(const workloads::Meter& meter, const std::vector<std::string>& names);

struct Measurement {
    workloads::Expected expected;
    Reading rise;
};

// The counters of calls and of bytes. Reading a watermark would disturb it, so the queues' are left to their cases.
class TrafficCounters {
public:
    // Skips the case unless the needed ones count.
    explicit TrafficCounters(const std::vector<std::string>& needed = {"BYTES_SENT_USER", "BYTES_RECEIVED_USER"});

    Reading read() const { return spc::read(meter_, names_); }

    // Plays the workload twice, and measures the second time. That leaves out what connecting costs, and keeps one
    // workload from showing a miscount that belongs to the change from another: the mixed cases own those.
    Measurement measure(const workloads::Workload& workload) const;

private:
    workloads::Meter meter_;
    std::vector<std::string> names_;
};

// One check each, under the current rule.
bool expect_rise(const std::string& counter, std::uint64_t rise, std::uint64_t expected);
bool expect_rise_of_at_least(const std::string& counter, std::uint64_t rise, std::uint64_t least);
bool expect_rise_of_at_most(const std::string& counter, std::uint64_t rise, std::uint64_t most);

// The user's bytes are exactly those of its point-to-point messages.
void check_user_bytes(const Measurement& measurement);

// Each call moved its own counter, if it has one, and no other call counter moved.
void check_calls(const Measurement& measurement);

} // namespace mpitcheck::spc
