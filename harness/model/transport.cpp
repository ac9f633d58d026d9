#include "harness/model/transport.hpp"

#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

using Transports = std::map<std::string, Settings>;

constexpr const char* messaging_layer = "OMPI_MCA_pml";

Transports of_open_mpi()
{
    // Unless it is told otherwise, Open MPI takes UCX and OFI only on the hardware of a cluster.
    const char* providers = "cxi,efa,gni,opx,psm2,verbs;ofi_rxm,tcp;ofi_rxm";
    // Release 4 has sm under the name vader, which release 5 still takes.
    return {
        {"sm", {{messaging_layer, "ob1"}, {"OMPI_MCA_btl", "self,vader"}}},
        {"tcp", {{messaging_layer, "ob1"}, {"OMPI_MCA_btl", "self,tcp"}}},
        {"ucx", {{messaging_layer, "ucx"}, {"OMPI_MCA_pml_ucx_tls", "any"}, {"OMPI_MCA_pml_ucx_devices", "any"}}},
        {"ofi", {{messaging_layer, "cm"}, {"OMPI_MCA_mtl", "ofi"}, {"OMPI_MCA_mtl_ofi_provider_include", providers}}}};
}

Transports of_mpich()
{
    // Without this, ranks of one host would pass the network module by.
    const Settings::value_type as_if_apart{"MPIR_CVAR_NOLOCAL", "1"};
    return {{"tcp", {as_if_apart, {"MPIR_CVAR_NEMESIS_NETMOD", "tcp"}}},
            {"ucx", {as_if_apart, {"MPIR_CVAR_CH4_NETMOD", "ucx"}}},
            {"ofi", {as_if_apart, {"MPIR_CVAR_CH4_NETMOD", "ofi"}}}};
}

Transports transports_of(const std::string& family)
{
    if (family == "openmpi")
        return of_open_mpi();
    if (family == "intel")
        return {{"ofi", {{"I_MPI_FABRICS", "ofi"}}}};
    return family == "mpich" || family == "mvapich" ? of_mpich() : Transports();
}

} // namespace

std::string chosen_transport(const Settings& env)
{
    const auto found = env.find(transport_setting);
    return found == env.end() ? "" : found->second;
}

void check_transport_name(const std::string& name, const std::string& where)
{
    const std::vector<std::string> names{"sm", "tcp", "ucx", "ofi"};
    if (std::ranges::count(names, name) == 0)
        throw UsageError(fmt::format("{}: unknown transport '{}'; there are {}", where, name, join(names, ", ")));
}

std::optional<Settings> transport_settings(const std::string& name, const std::string& family, const CaseInfo& info)
{
    const Transports all = transports_of(family);
    if (!all.contains(name))
        return std::nullopt;
    Settings settings = all.at(name);
    // A list of layers silently switches off the monitoring that it does not name.
    if (settings.contains(messaging_layer) && info.env.contains("OMPI_MCA_pml_monitoring_enable"))
        settings[messaging_layer] += ",monitoring";
    return settings;
}

} // namespace mpitcheck
