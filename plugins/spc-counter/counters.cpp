#include "plugins/spc-counter/counters.hpp"

#include <mpitcheck/check.hpp>
#include <mpitcheck/narrowing.hpp>
#include <mpitcheck/ranks.hpp>

#include <algorithm>
#include <cstdlib>

#include <boost/algorithm/string/case_conv.hpp>

#include <dlfcn.h>

namespace mpitcheck::spc {
namespace {

using namespace sdk;

const std::string prefix = "runtime_spc_OMPI_";

bool is_attached(const std::string& counter)
{
    const char* value = std::getenv(attach_variable);
    const std::string list = fmt::format(",{},", value != nullptr ? value : "");
    return list == ",all," || list.find(",OMPI_SPC_" + counter + ",") != std::string::npos ||
           list.find(",OMPI_" + counter + ",") != std::string::npos;
}

// BCAST_INIT for MPI_Bcast_init. The three ways to mark partitions ready share one counter.
std::string counter_of(const std::string& call)
{
    if (call.starts_with("MPI_Pready"))
        return "PREADY";
    return boost::to_upper_copy(call.substr(call.find('_') + 1));
}

// Going by what the library exports keeps a later release's counters of other things out.
bool counts_a_call(const std::string& counter)
{
    const std::string call = counter.front() + boost::to_lower_copy(counter.substr(1));
    return dlsym(RTLD_DEFAULT, ("MPI_" + call).c_str()) != nullptr ||
           dlsym(RTLD_DEFAULT, ("MPIX_" + call).c_str()) != nullptr;
}

bool report_rise(bool holds, const std::string& counter, std::uint64_t rise, std::uint64_t expected, const char* bound)
{
    const Concerning concerning({pvar_name_of(counter)});
    const char* outcome = rise == 0         ? "did not move"
                          : expected == 0   ? "moved"
                          : rise < expected ? "too low"
                                            : "too high";
    return EXPECT(holds,
                  expected == 0 ? counter + " to stay" : fmt::format("{} to rise by {}the workload", counter, bound),
                  fmt::format("{} {}", counter, outcome), fmt::format("{} instead of {}{}", rise, bound, expected));
}

} // namespace

std::string pvar_name_of(const std::string& counter)
{
    static const std::map<std::string, Pvar> pvars = workloads::available_pvars();
    for (const std::string& name : {fmt::format("{}SPC_{}", prefix, counter), prefix + counter})
        if (pvars.contains(name))
            return name;
    return counter;
}

std::map<std::string, Pvar> all_counters()
{
    std::map<std::string, Pvar> counters;
    for (const auto& [name, pvar] : workloads::available_pvars()) {
        if (!name.starts_with(prefix))
            continue;
        const std::string rest = name.substr(prefix.size());
        counters[rest.starts_with("SPC_") ? rest.substr(4) : rest] = pvar;
    }
    return counters;
}

std::map<std::string, Pvar> live_counters()
{
    std::map<std::string, Pvar> counters = all_counters();
    std::erase_if(counters, [](const auto& entry) { return entry.second.continuous && !is_attached(entry.first); });
    return counters;
}

TrafficCounters::TrafficCounters(const std::vector<std::string>& needed)
{
    if (all_counters().empty())
        skip(fmt::format("the library has no software performance counters: {}", how_to_get_spc));
    const std::map<std::string, Pvar> live = live_counters();
    for (const std::string& counter : needed)
        if (!live.contains(counter))
            skip(fmt::format("the counter {} is missing or not attached; set {}=all", counter, attach_variable));
    for (const auto& [name, pvar] : live) {
        if (name.starts_with("BYTES_") || counts_a_call(name)) {
            meter_.add(name, pvar);
            names_.push_back(name);
        }
    }
    std::vector<std::string> full_names(names_.size());
    std::ranges::transform(names_, full_names.begin(), pvar_name_of);
    skip_unless_asked_for(full_names);
}

Reading read(const workloads::Meter& meter, const std::vector<std::string>& names)
{
    Reading reading;
    for (const std::string& name : names)
        reading[name] = meter.read(name);
    return reading;
}

Measurement TrafficCounters::measure(const workloads::Workload& workload) const
{
    play(workload, [](const auto& traffic) { traffic(); });
    Measurement result;
    result.expected = play(workload, [&](const auto& traffic) {
        // Bytes may count when they arrive, so they are read before any rank sends. Calls are read after the meeting,
        // in which a waiting rank probes.
        const Reading early = read();
        rendezvous();
        const Reading late = read();
        traffic();
        for (const auto& [name, value] : read())
            result.rise[name] = value - (name.starts_with("BYTES_") ? early : late).at(name);
        rendezvous();
    });
    return result;
}

bool expect_rise(const std::string& counter, std::uint64_t rise, std::uint64_t expected)
{
    return report_rise(rise == expected, counter, rise, expected, "");
}

bool expect_rise_of_at_least(const std::string& counter, std::uint64_t rise, std::uint64_t least)
{
    return report_rise(rise >= least, counter, rise, least, "at least ");
}

bool expect_rise_of_at_most(const std::string& counter, std::uint64_t rise, std::uint64_t most)
{
    return report_rise(rise <= most, counter, rise, most, "at most ");
}

void check_user_bytes(const Measurement& measurement)
{
    const auto& [expected, rise] = measurement;
    under("spc.bytes.user", "");
    expect_rise("BYTES_SENT_USER", rise.at("BYTES_SENT_USER"), total(expected.row, Channel::pml).bytes);
    expect_rise("BYTES_RECEIVED_USER", rise.at("BYTES_RECEIVED_USER"), expected.bytes_received);
}

void check_calls(const Measurement& measurement)
{
    under("spc.calls.own", "");
    Reading expected;
    for (const auto& [call, times] : measurement.expected.calls)
        expected[counter_of(call)] = times;
    for (const auto& [counter, rise] : measurement.rise)
        if (!counter.starts_with("BYTES_"))
            expect_rise(counter, rise, expected[counter]);
}

} // namespace mpitcheck::spc
