// A short program for a tool to be preloaded into, with the calls at which tools commonly do their work. It checks
// nothing, and starts in a moment, so it can be run on many variants of a library.
#include "harness/model/environment.hpp"

#include <array>
#include <cstdlib>
#include <vector>

#include <mpi.h>

namespace {

constexpr int tag = 3;

struct Ranks {
    MPI_Comm comm;
    int rank = 0, size = 0;

    explicit Ranks(MPI_Comm of) : comm(of)
    {
        MPI_Comm_rank(comm, &rank);
        MPI_Comm_size(comm, &size);
    }
    int left() const { return (rank + size - 1) % size; }
    int right() const { return (rank + 1) % size; }
};

void send_messages(const Ranks& all)
{
    const int out = all.rank;
    int in = 0, done = 0;
    std::array<MPI_Request, 2> requests{};
    std::array<MPI_Status, 2> statuses{};
    for (const auto send : {MPI_Send, MPI_Ssend}) {
        MPI_Irecv(&in, 1, MPI_INT, all.left(), tag, all.comm, requests.data());
        send(&out, 1, MPI_INT, all.right(), tag, all.comm);
        MPI_Wait(requests.data(), statuses.data());
    }
    MPI_Isend(&out, 1, MPI_INT, all.right(), tag, all.comm, requests.data());
    MPI_Probe(all.left(), tag, all.comm, statuses.data());
    MPI_Recv(&in, 1, MPI_INT, all.left(), tag, all.comm, statuses.data());
    while (done == 0)
        MPI_Test(requests.data(), &done, statuses.data());
    MPI_Irecv(&in, 1, MPI_INT, all.left(), tag, all.comm, &requests.front());
    MPI_Isend(&out, 1, MPI_INT, all.right(), tag, all.comm, &requests.back());
    MPI_Waitall(2, requests.data(), statuses.data());
    MPI_Sendrecv(&out, 1, MPI_INT, all.right(), tag, &in, 1, MPI_INT, all.left(), tag, all.comm, statuses.data());
}

void call_collectives(const Ranks& all)
{
    std::vector<int> out(all.size), in(all.size);
    MPI_Barrier(all.comm);
    MPI_Bcast(in.data(), 1, MPI_INT, 0, all.comm);
    MPI_Reduce(out.data(), in.data(), 1, MPI_INT, MPI_SUM, 0, all.comm);
    MPI_Allreduce(out.data(), in.data(), 1, MPI_INT, MPI_SUM, all.comm);
    MPI_Gather(out.data(), 1, MPI_INT, in.data(), 1, MPI_INT, 0, all.comm);
    MPI_Scatter(out.data(), 1, MPI_INT, in.data(), 1, MPI_INT, 0, all.comm);
    MPI_Allgather(out.data(), 1, MPI_INT, in.data(), 1, MPI_INT, all.comm);
    MPI_Alltoall(out.data(), 1, MPI_INT, in.data(), 1, MPI_INT, all.comm);
}

// Open MPI makes no window where it has no transport for one.
void use_window(const Ranks& all)
{
    MPI_Win window = MPI_WIN_NULL;
    void* memory = nullptr;
    MPI_Comm_set_errhandler(all.comm, MPI_ERRORS_RETURN);
    if (MPI_Win_allocate(sizeof(int), sizeof(int), MPI_INFO_NULL, all.comm, &memory, &window) != MPI_SUCCESS)
        return;
    MPI_Win_fence(0, window);
    MPI_Put(&all.rank, 1, MPI_INT, all.right(), 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

} // namespace

int main(int argc, char** argv)
{
    if (int provided = 0; std::getenv(mpitcheck::plain_init_setting))
        MPI_Init(&argc, &argv);
    else
        MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    for (MPI_Comm comm : {MPI_COMM_WORLD, copy}) {
        send_messages(Ranks(comm));
        call_collectives(Ranks(comm));
    }
    use_window(Ranks(copy));
    MPI_Comm_free(&copy);
    MPI_Finalize();
}
