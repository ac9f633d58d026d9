// The probe of a transport: whether it carries plain messages rightly, and which one it is.
#include "harness/model/transport.hpp"
#include "harness/caselib/transport/in_use.hpp"

#include <mpitcheck/check.hpp>
#include <mpitcheck/decorators.hpp>
#include <mpitcheck/mpi.hpp>
#include <mpitcheck/ranks.hpp>

#include <algorithm>
#include <array>
#include <filesystem>

#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/socket.h>

namespace mpitcheck {
namespace {

using namespace sdk;

constexpr int message_bytes = 1 << 20;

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

CASE("transport", auxiliary(), race(), workload(), ranks({2}, 2), time_limit(20))
{
    const bool through_tcp = exchange_messages();
    check_order_of_matching();
    const FoundTransport found = transport_in_use(through_tcp);
    const char* chosen = std::getenv(transport_setting);
    if (found.name.empty())
        skip("it cannot be told which transport this library uses");
    if (rank() == 0) {
        record("transport", found.name);
        record("evidence", found.evidence);
    }
    if (chosen && found.name != chosen)
        skip(fmt::format("the library takes the transport {} in place of {}", found.name, chosen));
}

} // namespace
} // namespace mpitcheck
