// Messages whose arrival is timed against their receive, and partitioned ones. All go to the right neighbor.
#include "harness/caselib/workloads/stage.hpp"

#include <array>
#include <numeric>

namespace mpitcheck::workloads {
namespace {

constexpr int data_tag = 11, marker_tag = 12;
constexpr int messages = 3;

// Messages between two ranks do not overtake each other, so whatever was sent before the marker has arrived with it.
void pass_marker(Stage& stage, int to, int from)
{
    CALL(MPI_Sendrecv(nullptr, 0, MPI_BYTE, to, marker_tag, nullptr, 0, MPI_BYTE, from, marker_tag, stage.comm,
                      MPI_STATUS_IGNORE));
    stage.sends(to, 0);
}

#if MPI_VERSION >= 4 || (defined(OPEN_MPI) && OMPI_MAJOR_VERSION >= 5)
constexpr int partitions = 4, ints_per_partition = 8;

Workload partitioned(const char* name, void (*mark_ready)(Stage&, MPI_Request))
{
    return measured(name, [=](Stage& stage) {
        std::array<int, std::size_t{partitions} * ints_per_partition> out{}, in{}, sent{};
        std::iota(out.begin(), out.end(), int_of(stage.rank, 0));
        std::iota(sent.begin(), sent.end(), int_of(stage.left(), 0));
        MPI_Request send = MPI_REQUEST_NULL, receive = MPI_REQUEST_NULL;
        CALL(MPI_Precv_init(in.data(), partitions, ints_per_partition, MPI_INT, stage.left(), data_tag, stage.comm,
                            MPI_INFO_NULL, &receive));
        CALL(MPI_Psend_init(out.data(), partitions, ints_per_partition, MPI_INT, stage.right(), data_tag, stage.comm,
                            MPI_INFO_NULL, &send));
        CALL(MPI_Start(&receive));
        CALL(MPI_Start(&send));
        mark_ready(stage, send);
        int arrived = unset;
        CALL(MPI_Parrived(receive, 0, &arrived));
        CALL(MPI_Wait(&send, MPI_STATUS_IGNORE));
        CALL(MPI_Wait(&receive, MPI_STATUS_IGNORE));
        stage.expect(arrived != unset, "whether a partition has arrived");
        stage.expect(in == sent, "the received data");
        CALL(MPI_Request_free(&send));
        CALL(MPI_Request_free(&receive));
        stage.sends(stage.right(), sizeof out);
        stage.receives(sizeof in);
    });
}

void each_by_itself(Stage& stage, MPI_Request send)
{
    for (int partition = 0; partition < partitions; ++partition)
        CALL(MPI_Pready(partition, send));
}

void as_a_range(Stage& stage, MPI_Request send)
{
    CALL(MPI_Pready_range(0, partitions - 1, send));
}

void as_a_list(Stage& stage, MPI_Request send)
{
    std::array<int, partitions> order{2, 0, 3, 1};
    CALL(MPI_Pready_list(partitions, order.data(), send));
}
#endif

} // namespace

Workload unexpected_messages(int bytes)
{
    return measured("unexpected messages of " + std::to_string(bytes) + " bytes", [bytes](Stage& stage) {
        std::vector<char> out(bytes), in(bytes);
        std::array<MPI_Request, messages> requests{};
        for (MPI_Request& request : requests) {
            CALL(MPI_Isend(out.data(), bytes, MPI_BYTE, stage.right(), data_tag, stage.comm, &request));
            stage.sends(stage.right(), bytes);
        }
        pass_marker(stage, stage.right(), stage.left());
        for (int message = 0; message < messages; ++message) {
            CALL(MPI_Recv(in.data(), bytes, MPI_BYTE, stage.left(), data_tag, stage.comm, MPI_STATUS_IGNORE));
            stage.receives(bytes);
        }
        CALL(MPI_Waitall(messages, requests.data(), MPI_STATUSES_IGNORE));
    });
}

Workload expected_messages(int bytes)
{
    return measured("expected messages of " + std::to_string(bytes) + " bytes", [bytes](Stage& stage) {
        const std::vector<char> out(bytes);
        std::vector<std::vector<char>> in(messages, out);
        std::array<MPI_Request, messages> requests{};
        for (int message = 0; message < messages; ++message) {
            CALL(
                MPI_Irecv(in[message].data(), bytes, MPI_BYTE, stage.left(), data_tag, stage.comm, &requests[message]));
            stage.receives(bytes);
        }
        pass_marker(stage, stage.left(), stage.right());
        for (int message = 0; message < messages; ++message) {
            CALL(MPI_Send(out.data(), bytes, MPI_BYTE, stage.right(), data_tag, stage.comm));
            stage.sends(stage.right(), bytes);
        }
        CALL(MPI_Waitall(messages, requests.data(), MPI_STATUSES_IGNORE));
    });
}

std::vector<Workload> partitioned_transfers()
{
#if MPI_VERSION >= 4 || (defined(OPEN_MPI) && OMPI_MAJOR_VERSION >= 5)
    return {partitioned("MPI_Pready", each_by_itself), partitioned("MPI_Pready_range", as_a_range),
            partitioned("MPI_Pready_list", as_a_list)};
#else
    return {};
#endif
}

} // namespace mpitcheck::workloads
