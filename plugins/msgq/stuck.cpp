#include "plugins/msgq/stuck.hpp"

#include "plugins/msgq/inspector.hpp"
#include "plugins/msgq/workload.hpp"

#include <mpitcheck/check.hpp>
#include <mpitcheck/ranks.hpp>

#include <algorithm>
#include <array>
#include <numeric>

namespace mpitcheck::msgq {
namespace {

using namespace sdk;
using Look = std::optional<std::vector<ShownCommunicator>>;

constexpr int peer = 0, tag = 31, count = 12;

/// One message between the inspected rank and rank 0.
struct Message {
    mqs::Queue queue;
    std::array<int, count> data{};

    /// What rank 0 does to complete it.
    void answer()
    {
        if (rank() == peer && queue == mqs::receives)
            MPI_Send(data.data(), count, MPI_INT, inspected_rank(), tag, MPI_COMM_WORLD);
        else if (rank() == peer)
            MPI_Recv(data.data(), count, MPI_INT, inspected_rank(), tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
};

/// Null if there was no look, or the library has no information on that queue.
const ShownCommunicator* world_in(const Look& look)
{
    const ShownCommunicator* world = look ? find_shown(*look, world_name) : nullptr;
    return world && world->queue_is_known ? world : nullptr;
}

void check_shown(const char* rule, const std::string& call, const Message& message, const Look& look)
{
    const ShownCommunicator* shown = world_in(look);
    if (!shown)
        return;
    with_subject(call, [&] { check_count(rule, 1, *shown); });
    KnownCommunicator world{world_name, inspected_rank(), std::vector<int>(rank_count())};
    std::iota(world.group.begin(), world.group.end(), 0);
    const KnownOperation known{.communicator = world_name,
                               .peer = peer,
                               .tag = tag,
                               .bytes = sizeof message.data,
                               .buffer = reinterpret_cast<mqs::Address>(message.data.data())};
    // With more than one, it cannot be told which is meant to be ours.
    if (user_operations(*shown).size() == 1)
        with_subject(name_of(message.queue), [&] { check_operations(message.queue, world, {known}, *shown); });
}

/// The queues hold what the process has started and not finished.
void check_not_shown(const std::string& subject, const Look& look)
{
    const ShownCommunicator* shown = world_in(look);
    if (!shown)
        return;
    const std::vector<mqs::Operation> operations = user_operations(*shown);
    const auto seems_unfinished = [](const mqs::Operation& it) { return it.status != mqs::complete; };
    with_subject(subject, [&] {
        under("msgq.persistent.inactive", "");
        if (EXPECT(std::ranges::none_of(operations, seems_unfinished), "no operation", "one that seems unfinished"))
            ADVISE(operations.empty(), "no operation", "one that is shown as complete");
    });
}

void block_in(const std::string& call, Message& message)
{
    void* data = message.data.data();
    MPI_Request request = MPI_REQUEST_NULL;
    if (call == "MPI_Recv")
        MPI_Recv(data, count, MPI_INT, peer, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else if (call == "MPI_Ssend")
        MPI_Ssend(data, count, MPI_INT, peer, tag, MPI_COMM_WORLD);
    else if (message.queue == mqs::receives)
        MPI_Irecv(data, count, MPI_INT, peer, tag, MPI_COMM_WORLD, &request);
    else
        MPI_Issend(data, count, MPI_INT, peer, tag, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void follow_persistent_request(Inspector& inspector, mqs::Queue queue)
{
    Message message{queue};
    const std::string call = queue == mqs::receives ? "MPI_Recv_init" : "MPI_Ssend_init";
    const bool is_inspected = rank() == inspected_rank();
    MPI_Request request = MPI_REQUEST_NULL;
    if (is_inspected && queue == mqs::receives)
        MPI_Recv_init(message.data.data(), count, MPI_INT, peer, tag, MPI_COMM_WORLD, &request);
    else if (is_inspected)
        MPI_Ssend_init(message.data.data(), count, MPI_INT, peer, tag, MPI_COMM_WORLD, &request);
    const Look fresh = inspector.look(queue);
    if (is_inspected)
        MPI_Start(&request);
    const Look started = inspector.look(queue);
    message.answer();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    const Look completed = inspector.look(queue);
    if (is_inspected)
        MPI_Request_free(&request);

    check_shown("msgq.persistent.listed", call, message, started);
    // A library that never shows the request would pass for the wrong reason.
    const auto shows_it = [](const Look* look) {
        return world_in(*look) && !user_operations(*world_in(*look)).empty();
    };
    if (std::ranges::none_of(std::array{&fresh, &started, &completed}, shows_it))
        return;
    check_not_shown(call + ", never started", fresh);
    check_not_shown(call + ", completed", completed);
}

} // namespace

void blocked_rank()
{
    const std::array<std::pair<std::string, mqs::Queue>, 4> blocking_calls{{{"MPI_Recv", mqs::receives},
                                                                            {"MPI_Ssend", mqs::sends},
                                                                            {"MPI_Wait for a receive", mqs::receives},
                                                                            {"MPI_Wait for a send", mqs::sends}}};
    Inspector inspector;
    for (const auto& blocking : blocking_calls) {
        Message message{blocking.second};
        const Look look = inspector.look_during(
            message.queue, [&] { block_in(blocking.first, message); }, [&] { message.answer(); });
        check_shown("msgq.blocked.listed", blocking.first, message, look);
    }
    inspector.finish();
}

void persistent_requests()
{
    Inspector inspector;
    for (const mqs::Queue queue : {mqs::receives, mqs::sends})
        follow_persistent_request(inspector, queue);
    inspector.finish();
}

} // namespace mpitcheck::msgq
