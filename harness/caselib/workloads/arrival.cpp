// Messages whose arrival is timed against their receive, and partitioned ones. All go to the right neighbor.
#include "harness/caselib/workloads/participant.hpp"

#include <array>
#include <numeric>

namespace mpitcheck::workloads {
namespace {

constexpr int data_tag = 11, marker_tag = 12;
constexpr int messages = 3;

// Messages between two ranks do not overtake each other, so whatever was sent before the marker has arrived with it.
void pass_marker(Participant& self, int to, int from)
{
    CALL(MPI_Sendrecv(nullptr, 0, MPI_BYTE, to, marker_tag, nullptr, 0, MPI_BYTE, from, marker_tag, self.comm,
                      MPI_STATUS_IGNORE));
    self.sends(to, 0);
}

#if HAVE_DECL_MPI_PSEND_INIT
constexpr int partitions = 4, ints_per_partition = 8;

Workload partitioned(const char* name, void (*mark_ready)(Participant&, MPI_Request))
{
    return measured(name, [=](Participant& self) {
        std::array<int, std::size_t{partitions} * ints_per_partition> out{}, in{}, sent{};
        std::iota(out.begin(), out.end(), int_of(self.rank, 0));
        std::iota(sent.begin(), sent.end(), int_of(self.left(), 0));
        MPI_Request send = MPI_REQUEST_NULL, receive = MPI_REQUEST_NULL;
        CALL(MPI_Precv_init(in.data(), partitions, ints_per_partition, MPI_INT, self.left(), data_tag, self.comm,
                            MPI_INFO_NULL, &receive));
        CALL(MPI_Psend_init(out.data(), partitions, ints_per_partition, MPI_INT, self.right(), data_tag, self.comm,
                            MPI_INFO_NULL, &send));
        CALL(MPI_Start(&receive));
        CALL(MPI_Start(&send));
        mark_ready(self, send);
        int arrived = unset;
        CALL(MPI_Parrived(receive, 0, &arrived));
        CALL(MPI_Wait(&send, MPI_STATUS_IGNORE));
        CALL(MPI_Wait(&receive, MPI_STATUS_IGNORE));
        self.expect(arrived != unset, "whether a partition has arrived");
        self.expect(in == sent, "the received data");
        CALL(MPI_Request_free(&send));
        CALL(MPI_Request_free(&receive));
        self.sends(self.right(), sizeof out);
        self.receives(sizeof in);
    });
}

void each_by_itself(Participant& self, MPI_Request send)
{
    for (int partition = 0; partition < partitions; ++partition)
        CALL(MPI_Pready(partition, send));
}

void as_a_range(Participant& self, MPI_Request send)
{
    CALL(MPI_Pready_range(0, partitions - 1, send));
}

void as_a_list(Participant& self, MPI_Request send)
{
    std::array<int, partitions> order{2, 0, 3, 1};
    CALL(MPI_Pready_list(partitions, order.data(), send));
}
#endif

} // namespace

Workload unexpected_messages(int bytes)
{
    return measured("unexpected messages of " + std::to_string(bytes) + " bytes", [bytes](Participant& self) {
        std::vector<char> out(bytes), in(bytes);
        std::array<MPI_Request, messages> requests{};
        for (MPI_Request& request : requests) {
            CALL(MPI_Isend(out.data(), bytes, MPI_BYTE, self.right(), data_tag, self.comm, &request));
            self.sends(self.right(), bytes);
        }
        pass_marker(self, self.right(), self.left());
        for (int message = 0; message < messages; ++message) {
            CALL(MPI_Recv(in.data(), bytes, MPI_BYTE, self.left(), data_tag, self.comm, MPI_STATUS_IGNORE));
            self.receives(bytes);
        }
        CALL(MPI_Waitall(messages, requests.data(), MPI_STATUSES_IGNORE));
    });
}

Workload expected_messages(int bytes)
{
    return measured("expected messages of " + std::to_string(bytes) + " bytes", [bytes](Participant& self) {
        const std::vector<char> out(bytes);
        std::vector<std::vector<char>> in(messages, out);
        std::array<MPI_Request, messages> requests{};
        for (int message = 0; message < messages; ++message) {
            CALL(MPI_Irecv(in[message].data(), bytes, MPI_BYTE, self.left(), data_tag, self.comm, &requests[message]));
            self.receives(bytes);
        }
        pass_marker(self, self.left(), self.right());
        for (int message = 0; message < messages; ++message) {
            CALL(MPI_Send(out.data(), bytes, MPI_BYTE, self.right(), data_tag, self.comm));
            self.sends(self.right(), bytes);
        }
        CALL(MPI_Waitall(messages, requests.data(), MPI_STATUSES_IGNORE));
    });
}

std::vector<Workload> partitioned_transfers()
{
#if HAVE_DECL_MPI_PSEND_INIT
    return {partitioned("MPI_Pready", each_by_itself), partitioned("MPI_Pready_range", as_a_range),
            partitioned("MPI_Pready_list", as_a_list)};
#else
    return {};
#endif
}

} // namespace mpitcheck::workloads
