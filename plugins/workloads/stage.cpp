#include "plugins/workloads/stage.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace mpitcheck::workloads {
namespace {

void require_success(std::string_view call, int result)
{
    if (result != MPI_SUCCESS)
        throw std::runtime_error(std::string(call) + " failed with code " + std::to_string(result));
}

int rank_in(MPI_Comm comm)
{
    int rank = 0;
    require_success("MPI_Comm_rank", MPI_Comm_rank(comm, &rank));
    return rank;
}

} // namespace

Stage::Stage(MPI_Comm communicator, std::vector<int> world_ranks, const Observer& observer, const AfterCall& after_call,
             Expected& expected)
    : comm(communicator), size(static_cast<int>(world_ranks.size())), rank(rank_in(communicator)),
      world_ranks_(std::move(world_ranks)), observer_(observer), after_call_(after_call), expected_(expected)
{
}

void Stage::measure(const std::function<void()>& traffic)
{
    observer_([&] {
        measuring_ = true;
        traffic();
        measuring_ = false;
    });
}

void Stage::books(Channel channel, int peer, std::uint64_t bytes)
{
    expected_.row[world_ranks_[peer]][channel] += {1, bytes};
}

void Stage::called(std::string_view call, int result)
{
    const std::string_view name = call.substr(0, call.find('('));
    require_success(name, result);
    if (measuring_)
        ++expected_.calls[std::string(name)];
    if (after_call_)
        after_call_();
}

Workload measured(std::string name, std::function<void(Stage&)> traffic)
{
    return {std::move(name), [traffic = std::move(traffic)](Stage& stage) { stage.measure([&] { traffic(stage); }); }};
}

std::vector<Workload> join(std::initializer_list<std::vector<Workload>> lists)
{
    std::vector<Workload> all;
    for (const std::vector<Workload>& list : lists)
        all.insert(all.end(), list.begin(), list.end());
    return all;
}

Expected play(const Workload& workload, const Observer& observer, Ranks ranks, const AfterCall& after_call)
{
    int size = 0;
    require_success("MPI_Comm_size", MPI_Comm_size(MPI_COMM_WORLD, &size));
    Expected expected;
    expected.row.resize(size);
    std::vector<int> members(size);
    std::iota(members.begin(), members.end(), 0);

    if (ranks == Ranks::world) {
        Stage stage(MPI_COMM_WORLD, members, observer, after_call, expected);
        workload.script(stage);
        return expected;
    }

    if (ranks == Ranks::self) {
        Stage stage(MPI_COMM_SELF, {rank_in(MPI_COMM_WORLD)}, observer, after_call, expected);
        workload.script(stage);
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
        Stage stage(comm, members, observer, after_call, expected);
        workload.script(stage);
    } else {
        observer([] {});
    }
    return expected;
}

} // namespace mpitcheck::workloads
