#include "harness/caselib/transport/in_use.hpp"

#include "harness/model/case.hpp"
#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <mpitcheck/mpi.hpp>
#include <mpitcheck/ranks.hpp>

#include <array>
#include <fstream>

#include <dlfcn.h>

namespace mpitcheck::sdk {
namespace {

bool has_mapped(const std::vector<std::string>& patterns)
{
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);)
        if (glob_match_any(patterns, line))
            return true;
    return false;
}

/// How every component of Open MPI has begun since release 2.
struct Component {
    std::array<int, 3> version;
    std::array<char, 16> project;
    std::array<int, 3> project_version;
    std::array<char, 32> framework;
    std::array<int, 3> framework_version;
    std::array<char, 64> name;
};

std::string name_of(const Component* component, std::string_view framework)
{
    return component && component->framework.data() == framework ? component->name.data() : "";
}

FoundTransport in_open_mpi(bool through_tcp)
{
    const auto* layer = static_cast<const Component*>(dlsym(RTLD_DEFAULT, "mca_pml_base_selected_component"));
    const std::string pml = name_of(layer, "pml");
    const std::string evidence = "Open MPI has selected the pml " + pml;
    if (pml == "cm") {
        const auto* below = static_cast<Component* const*>(dlsym(RTLD_DEFAULT, "ompi_mtl_base_selected_component"));
        const std::string mtl = name_of(below ? *below : nullptr, "mtl");
        return {mtl, evidence + " and the mtl " + mtl};
    }
    if (pml == "ob1" && through_tcp)
        return {"tcp", evidence + ", and the messages came through a socket"};
    if (pml == "ob1" && has_mapped({"*/vader_segment.*", "*/sm_segment.*"}))
        return {"sm", evidence + ", with segments of shared memory"};
    return {pml, evidence};
}

/// MPICH sends through its network module whatever goes to a rank that it takes for one of another host.
bool shares_memory_with_all()
{
    MPI_Comm host = MPI_COMM_NULL;
    int size = 0;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_size(host, &size);
    MPI_Comm_free(&host);
    return size == rank_count();
}

/// `device` is such as "ch4:ucx ofi", which lists the modules that were built.
std::string network_module(const std::string& device, bool through_tcp)
{
    const bool has_ucx = device.find("ucx") != std::string::npos;
    const bool has_ofi = device.find("ofi") != std::string::npos;
    // UCX loads its own modules only when it is started.
    if (has_ucx && (!has_ofi || has_mapped({"*/ucx/libuct_*", "*/ucx_shm_*"})))
        return "ucx";
    if (has_ofi)
        return "ofi";
    return through_tcp ? "tcp" : "";
}

/// The rest of that line of MPICH's description of itself.
std::string fact_about_mpich(const std::string& description, const std::string& name)
{
    for (const std::string& line : split(description, '\n'))
        if (glob_match(fmt::format("* {}:*", name), line))
            return std::string(trim(line.substr(line.find(':') + 1)));
    return "";
}

/// For UCX alone, ch4 is by default built without shared memory of its own.
bool lacks_shared_memory(const std::string& device, const std::string& configure_options)
{
    const auto has_option = [&](const char* option) { return configure_options.find(option) != std::string::npos; };
    if (!device.starts_with("ch4"))
        return false;
    if (has_option("--without-ch4-shmmods") || has_option("--with-ch4-shmmods=no"))
        return true;
    return device == "ch4:ucx" && (!has_option("--with-ch4-shmmods") || has_option("--with-ch4-shmmods=auto"));
}

FoundTransport in_mpich(const std::string& description, bool through_tcp)
{
    const std::string device = fact_about_mpich(description, "Device");
    if (device.empty())
        return {};
    const std::string module = network_module(device, through_tcp);
    if (lacks_shared_memory(device, fact_about_mpich(description, "configure")))
        return {module, fmt::format("the device {} was built to send everything through that network module", device)};
    if (!shares_memory_with_all() || through_tcp)
        return {module, fmt::format("the ranks talk through that network module of the device {}", device)};
    return {"sm", "the ranks share a host" + (module.empty() ? "" : "; between hosts it would be " + module)};
}

FoundTransport in_intel_mpi(bool through_tcp)
{
    // It makes its segment of shared memory whether or not it is to use it.
    const char* fabrics = std::getenv("I_MPI_FABRICS");
    const bool may_use_memory = !fabrics || std::string_view(fabrics).starts_with("shm");
    if (shares_memory_with_all() && may_use_memory && !through_tcp)
        return {"sm", "the ranks share a host; between hosts it would be ofi"};
    return {has_mapped({"*/libfabric.so*"}) ? "ofi" : "", "the ranks talk through libfabric"};
}

} // namespace

bool FoundTransport::matches_messages() const
{
    return glob_match_any({"ucx", "ofi", "psm*", "portals4"}, name);
}

FoundTransport transport_in_use(bool through_tcp)
{
    // Larger than any library's own limit, since a runtime may not be the header's.
    std::string description(1 << 16, '\0');
    int length = 0;
    MPI_Get_library_version(description.data(), &length);
    description.resize(description.find('\0'));
    const std::string family = identify_library(description).family;
    if (family == "openmpi")
        return in_open_mpi(through_tcp);
    return family == "intel" ? in_intel_mpi(through_tcp) : in_mpich(description, through_tcp);
}

} // namespace mpitcheck::sdk
