#include "harness/caselib/workloads/participant.hpp"

#include <mpitcheck/check.hpp>

#include <algorithm>
#include <numeric>

namespace mpitcheck::workloads {
namespace {

void require_success(std::string_view call, int result)
{
    if (result != MPI_SUCCESS)
        throw CallFailed(std::string(call), result);
}

int rank_in(MPI_Comm comm)
{
    int rank = 0;
    require_success("MPI_Comm_rank", MPI_Comm_rank(comm, &rank));
    return rank;
}

} // namespace

Participant::Participant(MPI_Comm communicator, int own_rank, std::vector<int> world_ranks, const Observer& observer,
                         const AfterCall& after_call, Expected& expected)
    : comm(communicator), size(static_cast<int>(world_ranks.size())), rank(own_rank),
      world_ranks_(std::move(world_ranks)), observer_(observer), after_call_(after_call), expected_(expected)
{
}

void Participant::measure(const std::function<void()>& traffic)
{
    observer_([&] {
        measuring_ = true;
        traffic();
        measuring_ = false;
    });
}

void Participant::books(Channel channel, int peer, std::uint64_t bytes)
{
    expected_.row[world_ranks_[peer]][channel] += {1, bytes};
}

void Participant::called(std::string_view call, int result)
{
    const std::string_view name = call.substr(0, call.find('('));
    require_success(name, result);
    if (measuring_)
        ++expected_.calls[std::string(name)];
    if (after_call_)
        after_call_();
}

void Participant::expect(bool right, std::string_view what)
{
    ++expected_.checks;
    if (!right && expected_.wrong.empty())
        expected_.wrong = what;
}

std::vector<char> bytes_of(int seed, std::size_t count)
{
    std::vector<char> bytes(count);
    for (std::size_t i = 0; i < count; ++i)
        bytes[i] = static_cast<char>(1 + (i + 7 * static_cast<std::size_t>(seed)) % 127);
    return bytes;
}

void complete(Participant& self, MPI_Request& request)
{
    self.expect(request != MPI_REQUEST_NULL, "the new request");
    CALL(MPI_Wait(&request, MPI_STATUS_IGNORE));
    self.expect(request == MPI_REQUEST_NULL, "the completed request");
}

void expect_place(Participant& self, MPI_Comm comm, int rank, int size)
{
    int found_rank = unset, found_size = unset;
    CALL(MPI_Comm_rank(comm, &found_rank));
    CALL(MPI_Comm_size(comm, &found_size));
    self.expect(found_rank == rank, "the rank");
    self.expect(found_size == size, "the communicator's size");
}

void connect_to_last_rank(Participant& self, ScopedComm& bridge)
{
    const int last = self.size - 1;
    const bool alone = self.rank == last;
    ScopedComm side;
    CALL(MPI_Comm_split(self.comm, alone ? 1 : 0, 0, side.out()));
    CALL(MPI_Intercomm_create(side, 0, self.comm, alone ? 0 : last, 5, bridge.out()));
}

Workload measured(std::string name, std::function<void(Participant&)> traffic)
{
    return {std::move(name),
            [traffic = std::move(traffic)](Participant& self) { self.measure([&] { traffic(self); }); }};
}

std::vector<Workload> join(std::initializer_list<std::vector<Workload>> lists)
{
    std::vector<Workload> all;
    for (const std::vector<Workload>& list : lists)
        all.insert(all.end(), list.begin(), list.end());
    return all;
}

namespace {

Expected play_unjudged(const Workload& workload, const Observer& observer, Ranks ranks, const AfterCall& after_call)
{
    int size = 0;
    require_success("MPI_Comm_size", MPI_Comm_size(MPI_COMM_WORLD, &size));
    Expected expected;
    expected.row.resize(size);
    std::vector<int> members(size);
    std::iota(members.begin(), members.end(), 0);

    if (ranks == Ranks::world) {
        Participant self(MPI_COMM_WORLD, rank_in(MPI_COMM_WORLD), members, observer, after_call, expected);
        workload.script(self);
        return expected;
    }

    if (ranks == Ranks::self) {
        Participant self(MPI_COMM_SELF, 0, {rank_in(MPI_COMM_WORLD)}, observer, after_call, expected);
        workload.script(self);
        return expected;
    }

    if (ranks == Ranks::upper && size > 2)
        members.erase(members.begin());
    else
        std::reverse(members.begin(), members.end());
    const auto place = std::find(members.begin(), members.end(), rank_in(MPI_COMM_WORLD));
    const bool takes_part = place != members.end();
    ScopedComm comm;
    require_success("MPI_Comm_split", MPI_Comm_split(MPI_COMM_WORLD, takes_part ? 1 : 0,
                                                     static_cast<int>(place - members.begin()), comm.out()));
    if (takes_part) {
        Participant self(comm, rank_in(comm), members, observer, after_call, expected);
        workload.script(self);
    } else {
        observer([] {});
    }
    return expected;
}

} // namespace

Expected play(const Workload& workload, const Observer& observer, Ranks ranks, const AfterCall& after_call)
{
    using namespace sdk;
    Expected expected = play_unjudged(workload, observer, ranks, after_call);
    const Aside aside;
    under(results_rule, "");
    if (!expected.wrong.empty())
        with_subject(workload.name, [&] { fail("", "a wrong result: " + expected.wrong); });
    else if (expected.checks > 0 && owns(results_rule))
        held();
    return expected;
}

Expected play_on(MPI_Comm comm, int rank, int size, const Workload& workload)
{
    Expected expected;
    expected.row.resize(size);
    std::vector<int> members(size);
    std::iota(members.begin(), members.end(), 0);
    const Observer nobody = [](const std::function<void()>& traffic) { traffic(); };
    const AfterCall nothing;
    Participant self(comm, rank, members, nobody, nothing, expected);
    workload.script(self);
    return expected;
}

} // namespace mpitcheck::workloads
