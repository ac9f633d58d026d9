// Each kind of window, what can be asked of one, and the ways to end an access within an epoch.
#include "harness/caselib/workloads/functions/lists.hpp"

#include <array>

#include <unistd.h>

namespace mpitcheck::workloads {
namespace {

// MPICH 4.0 misses its place in a window whose start or size is not a multiple of 16 bytes, by either name.
constexpr int line = 64;

// Puts an int at `place` of the right neighbor, and reads it back: once with a flush, and once with a local one.
void put_and_get(Participant& self, MPI_Win window, MPI_Aint place, bool to_all)
{
    const int out = int_of(self.rank, 0);
    const auto flush = [&](bool local) {
        if (to_all && local)
            CALL(MPI_Win_flush_local_all(window));
        else if (to_all)
            CALL(MPI_Win_flush_all(window));
        else if (local)
            CALL(MPI_Win_flush_local(self.right(), window));
        else
            CALL(MPI_Win_flush(self.right(), window));
    };
    std::array in{unset, unset};
    CALL(MPI_Win_lock_all(0, window));
    CALL(MPI_Put(&out, 1, MPI_INT, self.right(), place, 1, MPI_INT, window));
    flush(false);
    for (const bool local : {false, true}) {
        int& fetched = in.at(local ? 1 : 0);
        CALL(MPI_Get(&fetched, 1, MPI_INT, self.right(), place, 1, MPI_INT, window));
        flush(local);
        self.expect(fetched == out, "the fetched data");
    }
    CALL(MPI_Win_unlock_all(window));
    CALL(MPI_Barrier(self.comm));
}

void allocated(Participant& self)
{
    MPI_Win window = MPI_WIN_NULL;
    int* memory = nullptr;
    CALL(MPI_Win_allocate(line, sizeof(int), MPI_INFO_NULL, self.comm, &memory, &window));
    put_and_get(self, window, 1, false);
    CALL(MPI_Win_lock(MPI_LOCK_SHARED, self.rank, 0, window));
    self.expect(memory && memory[1] == int_of(self.left(), 0), "the window's data");
    CALL(MPI_Win_unlock(self.rank, window));
    CALL(MPI_Win_free(&window));
    self.expect(window == MPI_WIN_NULL, "the freed handle");
}

void dynamic(Participant& self)
{
    // It stays attached if a call fails.
    static int memory;
    memory = unset;
    MPI_Aint own = 0, theirs = 0;
    {
        ScopedWindow window;
        CALL(MPI_Win_create_dynamic(MPI_INFO_NULL, self.comm, window.out()));
        CALL(MPI_Win_attach(window, &memory, sizeof memory));
        CALL(MPI_Get_address(&memory, &own));
        CALL(MPI_Sendrecv(&own, 1, MPI_AINT, self.left(), 0, &theirs, 1, MPI_AINT, self.right(), 0, self.comm,
                          MPI_STATUS_IGNORE));
        put_and_get(self, window, theirs, true);
        CALL(MPI_Win_detach(window, &memory));
    }
    self.expect(memory == int_of(self.left(), 0), "the window's data");
}

void shared(Participant& self)
{
    ScopedComm node;
    ScopedWindow window;
    int place = unset;
    void *memory = nullptr, *found = nullptr;
    MPI_Aint size = unset;
    Integers unit{unset};
    CALL(MPI_Comm_split_type(self.comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, node.out()));
    CALL(MPI_Comm_rank(node, &place));
    CALL(MPI_Win_allocate_shared(64, 8, MPI_INFO_NULL, node, &memory, window.out()));
    CALL(MPI_Win_shared_query(window, place, &size, unit, &found));
    self.expect(memory && found == memory && size == 64 && unit.value() == 8, "the shared memory");
}

// Rank 0 is late with its put, so the last rank must wait for the end of the epoch, or test for it.
void exposed(Participant& self, bool by_test)
{
    constexpr useconds_t lateness = 2000;
    alignas(line) int memory = unset;
    const int origin = 0, target = self.size - 1, out = int_of(origin, 0);
    ScopedWindow window;
    ScopedGroup all, first;
    CALL(MPI_Win_create(&memory, sizeof memory, 1, MPI_INFO_NULL, self.comm, window.out()));
    CALL(MPI_Win_get_group(window, all.out()));
    expect_members(self, all, first_numbers(self.size));
    CALL(MPI_Group_incl(all, 1, &origin, first.out()));
    CALL(MPI_Win_post(first, 0, window));
    if (self.rank == origin) {
        CALL(MPI_Win_start(all, 0, window));
        usleep(lateness);
        CALL(MPI_Put(&out, 1, MPI_INT, target, 0, 1, MPI_INT, window));
        CALL(MPI_Win_complete(window));
    }
    int done = by_test ? 0 : 1;
    if (!by_test)
        CALL(MPI_Win_wait(window));
    while (done == 0) {
        done = unset;
        CALL(MPI_Win_test(window, &done));
    }
    self.expect(done != unset && memory == (self.rank == target ? out : unset), "the window's data");
}

void described(Participant& self)
{
    ScopedWindow window;
    make_empty_window(self, window);
    std::array<char, MPI_MAX_OBJECT_NAME> name{};
    int length = unset;
    CALL(MPI_Win_set_name(window, "mpitcheck"));
    CALL(MPI_Win_get_name(window, name.data(), &length));
    self.expect(name.data() == std::string("mpitcheck") && length == 9, "the name");
    // A library is free to ignore the hint.
    ScopedInfo hints;
    make_info(self, "no_locks", "true", hints);
    CALL(MPI_Win_set_info(window, hints));
    MPI_Info used = MPI_INFO_NULL;
    CALL(MPI_Win_get_info(window, &used));
    expect_info(self, used);
}

} // namespace

void make_empty_window(Participant& self, ScopedWindow& window)
{
    void* memory = nullptr;
    CALL(MPI_Win_allocate(0, 1, MPI_INFO_NULL, self.comm, &memory, window.out()));
}

std::vector<Workload> window_calls()
{
    return {measured("MPI_Win_flush", allocated),
            measured("MPI_Win_attach", dynamic),
            measured("MPI_Win_shared_query", shared),
            measured("MPI_Win_wait", [](Participant& self) { exposed(self, false); }),
            measured("MPI_Win_test", [](Participant& self) { exposed(self, true); }),
            measured("MPI_Win_set_name", described)};
}

} // namespace mpitcheck::workloads
