// Finds out which transport carries the messages between the ranks. A library that lacks the chosen
// one may silently take another, so this goes by what the process shows, and not by the settings that it was given.
#include "harness/model/transport.hpp"
#include "harness/model/case.hpp"
#include "harness/model/text.hpp"

#include <mpitcheck/check.hpp>
#include <mpitcheck/decorators.hpp>
#include <mpitcheck/mpi.hpp>
#include <mpitcheck/ranks.hpp>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>

#include <dlfcn.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/socket.h>

namespace mpitcheck {
namespace {

using namespace sdk;

constexpr int message_bytes = 1 << 20;

struct Found {
    std::string transport, evidence;
};

/// Over all TCP connections of this process.
std::uint64_t bytes_received_by_tcp()
{
    std::uint64_t bytes = 0;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
        tcp_info state{};
        socklen_t size = sizeof state;
        if (getsockopt(std::stoi(entry.path().filename()), IPPROTO_TCP, TCP_INFO, &state, &size) == 0)
            bytes += state.tcpi_bytes_received;
    }
    return bytes;
}

bool has_mapped(const std::vector<std::string>& patterns)
{
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);)
        if (glob_match_any(patterns, line))
            return true;
    return false;
}

/// Each rank sends to every other. Returns whether all of that came here through TCP.
bool exchange_messages()
{
    const std::uint64_t before = bytes_received_by_tcp();
    rendezvous();
    for (int distance = 1; distance < rank_count(); ++distance) {
        const int source = (rank() + rank_count() - distance) % rank_count();
        std::vector<char> sent(message_bytes, static_cast<char>(rank())), received(message_bytes, -1);
        EXPECT_CLASS(MPI_Sendrecv(sent.data(), message_bytes, MPI_CHAR, (rank() + distance) % rank_count(), 0,
                                  received.data(), message_bytes, MPI_CHAR, source, 0, MPI_COMM_WORLD,
                                  MPI_STATUS_IGNORE),
                     MPI_SUCCESS);
        expect_equal(std::ranges::count(received, static_cast<char>(source)), message_bytes, "bytes that are right:");
    }
    return bytes_received_by_tcp() - before >= std::uint64_t{message_bytes} * (rank_count() - 1);
}

/// Of two receives that fit a message, the earlier must get it. A transport that gets this wrong leaves cases hanging.
void check_order_of_matching()
{
    const int source = (rank() + rank_count() - 1) % rank_count();
    std::array<int, 2> received{};
    std::array<MPI_Request, 2> requests{};
    MPI_Irecv(&received[0], 1, MPI_INT, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(&received[1], 1, MPI_INT, source, MPI_ANY_TAG, MPI_COMM_WORLD, &requests[1]);
    rendezvous();
    for (const int number : {1, 2})
        MPI_Send(&number, 1, MPI_INT, (rank() + 1) % rank_count(), 1, MPI_COMM_WORLD);
    for (MPI_Request& request : requests)
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect_equal(received[0], 1, "in the earlier of two receives, the message");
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

Found in_open_mpi(bool through_tcp)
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

Found in_mpich(const std::string& device, bool through_tcp)
{
    const std::string module = network_module(device, through_tcp);
    if (!shares_memory_with_all() || through_tcp)
        return {module, fmt::format("the ranks talk through that network module of the device {}", device)};
    return {"sm", "the ranks share a host" + (module.empty() ? "" : "; between hosts it would be " + module)};
}

Found in_intel_mpi(bool through_tcp)
{
    // It makes its segment of shared memory whether or not it is to use it.
    const char* fabrics = std::getenv("I_MPI_FABRICS");
    const bool may_use_memory = !fabrics || std::string_view(fabrics).starts_with("shm");
    if (shares_memory_with_all() && may_use_memory && !through_tcp)
        return {"sm", "the ranks share a host; between hosts it would be ofi"};
    return {has_mapped({"*/libfabric.so*"}) ? "ofi" : "", "the ranks talk through libfabric"};
}

Found transport_in_use()
{
    const bool through_tcp = exchange_messages();
    check_order_of_matching();
    // Larger than any library's own limit, since a runtime may not be the header's.
    std::string text(1 << 16, '\0');
    int length = 0;
    MPI_Get_library_version(text.data(), &length);
    text.resize(text.find('\0'));
    const std::string family = identify_library(text).family;
    if (family == "openmpi")
        return in_open_mpi(through_tcp);
    if (family == "intel")
        return in_intel_mpi(through_tcp);
    for (const std::string& line : split(text, '\n'))
        if (glob_match("* Device:*", line))
            return in_mpich(std::string(trim(line.substr(line.find(':') + 1))), through_tcp);
    return {};
}

CASE("transport", auxiliary(), race(), workload(), ranks({2}, 2), time_limit(20))
{
    const Found found = transport_in_use();
    const char* chosen = std::getenv(transport_setting);
    if (found.transport.empty())
        skip("it cannot be told which transport this library uses");
    if (rank() == 0) {
        record("transport", found.transport);
        record("evidence", found.evidence);
    }
    if (chosen && found.transport != chosen)
        skip(fmt::format("the library takes the transport {} in place of {}", found.transport, chosen));
}

} // namespace
} // namespace mpitcheck
