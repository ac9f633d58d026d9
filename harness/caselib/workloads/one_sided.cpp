// The one-sided calls, and how monitoring books each: at the origin, always as one message sent, with the bytes that go
// to the target, and as one message received if bytes come back.
#include "harness/caselib/workloads/participant.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace mpitcheck::workloads {
namespace {

constexpr int ints_per_call = 5;

using Ints = std::array<int, ints_per_call>;

Ints ints_from(int first)
{
    Ints ints{};
    std::iota(ints.begin(), ints.end(), first);
    return ints;
}

// What a rank's window holds at first.
Ints exposed_by(int rank)
{
    return ints_from(int_of(rank, 100));
}

struct Access {
    Access(const Participant& self, MPI_Win on)
        : window(on), target(self.right()), out(ints_from(int_of(self.rank, 0))), compared(exposed_by(target).front())
    {
    }

    MPI_Win window;
    int target;
    Ints out, in{};
    int compared;
    MPI_Request request = MPI_REQUEST_NULL;
};

struct WindowCall {
    const char* name;
    int ints_sent, ints_received;
    bool has_request; // and so needs a passive epoch
    int (*make)(Access&);

    bool adds() const
    {
        return std::string_view(name).ends_with("ccumulate") || std::string_view(name).ends_with("_op");
    }
};

// A row of the table below: the call, the ints that go to the target and that come back, whether it has a request,
// and the arguments.
#define ACCESS(call, sent, received, request, ...)                                                                     \
    WindowCall                                                                                                         \
    {                                                                                                                  \
#call, sent, received, request, [](Access & a) { return call(__VA_ARGS__); }                                   \
    }

// clang-format off
const std::array calls{
    ACCESS(MPI_Put, ints_per_call, 0, false, a.out.data(), ints_per_call, MPI_INT, a.target, 0, ints_per_call, MPI_INT, a.window),
    ACCESS(MPI_Rput, ints_per_call, 0, true, a.out.data(), ints_per_call, MPI_INT, a.target, 0, ints_per_call, MPI_INT, a.window, &a.request),
    ACCESS(MPI_Get, 0, ints_per_call, false, a.in.data(), ints_per_call, MPI_INT, a.target, 0, ints_per_call, MPI_INT, a.window),
    ACCESS(MPI_Rget, 0, ints_per_call, true, a.in.data(), ints_per_call, MPI_INT, a.target, 0, ints_per_call, MPI_INT, a.window, &a.request),
    ACCESS(MPI_Accumulate, ints_per_call, 0, false, a.out.data(), ints_per_call, MPI_INT, a.target, 0, ints_per_call, MPI_INT, MPI_SUM, a.window),
    ACCESS(MPI_Raccumulate, ints_per_call, 0, true, a.out.data(), ints_per_call, MPI_INT, a.target, 0, ints_per_call, MPI_INT, MPI_SUM, a.window,
           &a.request),
    ACCESS(MPI_Get_accumulate, ints_per_call, ints_per_call, false, a.out.data(), ints_per_call, MPI_INT, a.in.data(), ints_per_call, MPI_INT,
           a.target, 0, ints_per_call, MPI_INT, MPI_SUM, a.window),
    ACCESS(MPI_Rget_accumulate, ints_per_call, ints_per_call, true, a.out.data(), ints_per_call, MPI_INT, a.in.data(), ints_per_call, MPI_INT,
           a.target, 0, ints_per_call, MPI_INT, MPI_SUM, a.window, &a.request),
    ACCESS(MPI_Fetch_and_op, 1, 1, false, a.out.data(), a.in.data(), MPI_INT, a.target, 0, MPI_SUM, a.window),
    ACCESS(MPI_Compare_and_swap, 1, 1, false, a.out.data(), &a.compared, a.in.data(), MPI_INT, a.target, 0, a.window),
};
// clang-format on

void perform(Participant& self, const WindowCall& call, Access& arguments)
{
    self.called(call.name, call.make(arguments));
    if (call.has_request)
        complete(self, arguments.request);
    self.books(Channel::osc_sent, self.right(), call.ints_sent * sizeof(int));
    if (call.ints_received != 0)
        self.books(Channel::osc_received, self.right(), call.ints_received * sizeof(int));
}

void in_an_open_epoch(Participant& self, const WindowCall& call)
{
    ScopedWindow window;
    void* memory = nullptr;
    CALL(MPI_Win_allocate(ints_per_call * sizeof(int), sizeof(int), MPI_INFO_NULL, self.comm, &memory, window.out()));
    // A passive epoch, because fences add collectives of the library's own.
    CALL(MPI_Win_lock_all(0, window));
    self.measure([&] {
        Access arguments(self, window);
        // Each rank another number of times, so that origin and target cannot be mixed up.
        for (int round = 0; round <= self.rank; ++round) {
            perform(self, call, arguments);
            CALL(MPI_Win_flush(self.right(), window));
        }
    });
    CALL(MPI_Win_unlock_all(window));
}

void group_of_one(Participant& self, int member, ScopedGroup& group)
{
    ScopedGroup all;
    CALL(MPI_Comm_group(self.comm, all.out()));
    CALL(MPI_Group_incl(all, 1, &member, group.out()));
}

void synchronized(Participant& self, Epoch epoch, MPI_Win window, const std::function<void()>& access)
{
    if (epoch == Epoch::fence) {
        CALL(MPI_Win_fence(0, window));
        access();
        CALL(MPI_Win_fence(0, window));
    } else if (epoch == Epoch::general_active) {
        ScopedGroup origin, target;
        group_of_one(self, self.left(), origin);
        group_of_one(self, self.right(), target);
        CALL(MPI_Win_post(origin, 0, window));
        CALL(MPI_Win_start(target, 0, window));
        access();
        CALL(MPI_Win_complete(window));
        CALL(MPI_Win_wait(window));
    } else if (epoch == Epoch::lock) {
        CALL(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, self.right(), 0, window));
        access();
        CALL(MPI_Win_flush_local(self.right(), window));
        CALL(MPI_Win_unlock(self.right(), window));
    } else {
        CALL(MPI_Win_lock_all(0, window));
        access();
        CALL(MPI_Win_flush_all(window));
        CALL(MPI_Win_sync(window));
        CALL(MPI_Win_unlock_all(window));
    }
    // A target of a passive epoch serves it whenever it is in MPI, which should be within the traffic.
    if (epoch == Epoch::lock || epoch == Epoch::lock_all)
        CALL(MPI_Barrier(self.comm));
}

void in_an_epoch_of_its_own(Participant& self, const WindowCall& call, Epoch epoch)
{
    Ints memory = exposed_by(self.rank), changed = memory;
    {
        ScopedWindow window;
        CALL(MPI_Win_create(memory.data(), sizeof memory, sizeof(int), MPI_INFO_NULL, self.comm, window.out()));
        Access arguments(self, window);
        self.measure([&] { synchronized(self, epoch, window, [&] { perform(self, call, arguments); }); });
        const Ints fetched = exposed_by(self.right());
        self.expect(std::equal(fetched.begin(), fetched.begin() + call.ints_received, arguments.in.begin()),
                    "the fetched data");
    }
    for (int i = 0; i < call.ints_sent; ++i)
        changed[i] = int_of(self.left(), i) + (call.adds() ? changed[i] : 0);
    self.expect(memory == changed, "the window's data");
}

// Neither the ints nor the list of their places fit one short message. From about a thousand blocks on, a put or a get
// corrupts memory in Open MPI 5.0, with or without a tool, and would crash whichever case comes next.
constexpr int blocks = 200, block_length = 100, many = blocks * block_length;

struct ScatteredAccess {
    MPI_Win window;
    int target;
    MPI_Datatype places;
    std::vector<int> out = std::vector<int>(many), in = std::vector<int>(many);
};

Workload scattered(const char* name, int (*make)(ScatteredAccess&))
{
    return {name + std::string(" to scattered places"), [=](Participant& self) {
                constexpr int stride = block_length + 2;
                std::vector<int> offsets(blocks), memory(std::size_t{blocks} * stride);
                for (int i = 0; i < blocks; ++i)
                    offsets[i] = i * stride + i % 2;
                ScopedType places;
                CALL(MPI_Type_create_indexed_block(blocks, block_length, offsets.data(), MPI_INT, places.out()));
                CALL(MPI_Type_commit(places.out()));
                ScopedWindow window;
                CALL(MPI_Win_create(memory.data(), static_cast<MPI_Aint>(memory.size() * sizeof(int)), sizeof(int),
                                    MPI_INFO_NULL, self.comm, window.out()));
                ScatteredAccess arguments{window, self.right(), places};
                self.measure(
                    [&] { synchronized(self, Epoch::fence, window, [&] { self.called(name, make(arguments)); }); });
            }};
}

} // namespace

std::vector<Workload> one_sided_calls()
{
    std::vector<Workload> all;
    all.reserve(calls.size());
    for (const WindowCall& call : calls)
        all.push_back({call.name, [&call](Participant& self) { in_an_open_epoch(self, call); }});
    return all;
}

std::vector<Workload> one_sided_epochs(Epoch epoch)
{
    constexpr std::array remarks{" between fences", " between post and wait", " under a lock", " under lock_all"};
    std::vector<Workload> all;
    for (const WindowCall& call : calls)
        if (!call.has_request || epoch == Epoch::lock || epoch == Epoch::lock_all)
            all.push_back({call.name + std::string(remarks.at(static_cast<std::size_t>(epoch))),
                           [&call, epoch](Participant& self) { in_an_epoch_of_its_own(self, call, epoch); }});
    return all;
}

std::vector<Workload> scattered_one_sided_calls()
{
    const auto put = [](ScatteredAccess& a) {
        return MPI_Put(a.out.data(), many, MPI_INT, a.target, 0, 1, a.places, a.window);
    };
    const auto get = [](ScatteredAccess& a) {
        return MPI_Get(a.in.data(), many, MPI_INT, a.target, 0, 1, a.places, a.window);
    };
    const auto add = [](ScatteredAccess& a) {
        return MPI_Accumulate(a.out.data(), many, MPI_INT, a.target, 0, 1, a.places, MPI_SUM, a.window);
    };
    const auto get_and_add = [](ScatteredAccess& a) {
        return MPI_Get_accumulate(a.out.data(), many, MPI_INT, a.in.data(), many, MPI_INT, a.target, 0, 1, a.places,
                                  MPI_SUM, a.window);
    };
    return {scattered("MPI_Put", put), scattered("MPI_Get", get), scattered("MPI_Accumulate", add),
            scattered("MPI_Get_accumulate", get_and_add)};
}

} // namespace mpitcheck::workloads
