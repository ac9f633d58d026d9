// The one-sided calls, and how monitoring books each: at the origin, always as one message sent, with the bytes that go
// to the target, and as one message received if bytes come back.
#include "plugins/workloads/stage.hpp"

#include <array>

namespace mpitcheck::workloads {
namespace {

constexpr int n = 5;

struct Access {
    MPI_Win window;
    int target;
    std::array<int, n> out{}, in{};
    int compared = 0;
    MPI_Request request = MPI_REQUEST_NULL;
};

Workload access(const char* name, int ints_sent, int ints_received, int (*call)(Access&))
{
    return {name, [=](Stage& stage) {
                Scoped<MPI_Win, MPI_Win_free> window;
                void* memory = nullptr;
                CALL(MPI_Win_allocate(n * sizeof(int), sizeof(int), MPI_INFO_NULL, stage.comm, &memory, window.out()));
                // A passive epoch, because fences add collectives of the library's own.
                CALL(MPI_Win_lock_all(0, window));
                stage.measure([&] {
                    Access arguments{window, stage.right()};
                    // Each rank another number of times, so that origin and target cannot be mixed up.
                    for (int round = 0; round <= stage.rank; ++round) {
                        stage.called(name, call(arguments));
                        if (arguments.request != MPI_REQUEST_NULL)
                            CALL(MPI_Wait(&arguments.request, MPI_STATUS_IGNORE));
                        CALL(MPI_Win_flush(stage.right(), window));
                        stage.books(Channel::osc_sent, stage.right(), ints_sent * sizeof(int));
                        if (ints_received != 0)
                            stage.books(Channel::osc_received, stage.right(), ints_received * sizeof(int));
                    }
                });
                CALL(MPI_Win_unlock_all(window));
            }};
}

} // namespace

// A row of the table below: the call, the ints that go to the target and that come back, and the arguments.
#define ACCESS(call, sent, received, ...) access(#call, sent, received, [](Access& a) { return call(__VA_ARGS__); })

// clang-format off
std::vector<Workload> one_sided_calls()
{
    return {
        ACCESS(MPI_Put, n, 0, a.out.data(), n, MPI_INT, a.target, 0, n, MPI_INT, a.window),
        ACCESS(MPI_Rput, n, 0, a.out.data(), n, MPI_INT, a.target, 0, n, MPI_INT, a.window, &a.request),
        ACCESS(MPI_Get, 0, n, a.in.data(), n, MPI_INT, a.target, 0, n, MPI_INT, a.window),
        ACCESS(MPI_Rget, 0, n, a.in.data(), n, MPI_INT, a.target, 0, n, MPI_INT, a.window, &a.request),
        ACCESS(MPI_Accumulate, n, 0, a.out.data(), n, MPI_INT, a.target, 0, n, MPI_INT, MPI_SUM, a.window),
        ACCESS(MPI_Raccumulate, n, 0, a.out.data(), n, MPI_INT, a.target, 0, n, MPI_INT, MPI_SUM, a.window, &a.request),
        ACCESS(MPI_Get_accumulate, n, n, a.out.data(), n, MPI_INT, a.in.data(), n, MPI_INT,
               a.target, 0, n, MPI_INT, MPI_SUM, a.window),
        ACCESS(MPI_Rget_accumulate, n, n, a.out.data(), n, MPI_INT, a.in.data(), n, MPI_INT,
               a.target, 0, n, MPI_INT, MPI_SUM, a.window, &a.request),
        ACCESS(MPI_Fetch_and_op, 1, 1, a.out.data(), a.in.data(), MPI_INT, a.target, 0, MPI_SUM, a.window),
        ACCESS(MPI_Compare_and_swap, 1, 1, a.out.data(), &a.compared, a.in.data(), MPI_INT, a.target, 0, a.window),
    };
}
// clang-format on

} // namespace mpitcheck::workloads
