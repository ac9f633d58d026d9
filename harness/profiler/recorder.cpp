#include "harness/profiler/recorder.hpp"

#include "harness/profiler/booking.hpp"

namespace mpitcheck::profiler {
namespace {

// Negative for a wildcard and for a process outside MPI_COMM_WORLD.
std::int32_t world_rank_of(const Communicator& communicator, int rank)
{
    return rank >= 0 && rank < std::ssize(communicator.world_ranks) ? communicator.world_ranks[rank] : mpiuse::no_peer;
}

template <class Table>
typename Table::node_type take_oldest(Table& table, MPI_Request request)
{
    const auto oldest = table.lower_bound(request);
    return oldest != table.end() && oldest->first == request ? table.extract(oldest) : typename Table::node_type();
}

} // namespace

std::atomic<Recorder*> open_recorder{nullptr};

template <class Work>
void Recorder::attempt(const Work& work) noexcept
{
    try {
        work();
    } catch (...) {
        const std::lock_guard lock(mutex_);
        failure_ = std::current_exception();
        open_recorder = nullptr;
    }
}

Recorder::Tick Recorder::now() const noexcept
{
    return std::chrono::nanoseconds(std::chrono::steady_clock::now() - origin_).count();
}

void Recorder::note_creation(MPI_Comm parent, MPI_Comm child) noexcept
{
    attempt([&] { numbers_.note_creation(parent, child); });
}

Recorder::Operation Recorder::describe(const Transfer& transfer)
{
    Operation operation{numbers_.of(transfer.comm)};
    const Communicator& communicator = *operation.communicator;
    if (transfer.destination != MPI_PROC_NULL)
        operation.send = {{.communicator = communicator.id,
                           .bytes = Amounts(transfer.count, transfer.type).bytes(),
                           .peer = world_rank_of(communicator, transfer.destination),
                           .tag = transfer.send_tag,
                           .is_send = 1}};
    if (transfer.source != MPI_PROC_NULL)
        operation.receive = {{.communicator = communicator.id, .tag = transfer.receive_tag}};
    operation.source = transfer.source;
    if (operation.receive && transfer.source != MPI_ANY_SOURCE && transfer.receive_tag != MPI_ANY_TAG)
        operation.receive->record.peer = world_rank_of(communicator, transfer.source);
    return operation;
}

void Recorder::post(Operation& operation, Tick posted)
{
    for (std::optional<End>* end : {&operation.receive, &operation.send}) {
        if (!*end)
            continue;
        (*end)->record.posted = posted;
        (*end)->record.phase = phase_;
        (*end)->number = spool_.append((*end)->record);
    }
}

void Recorder::settle(Operation& operation, const MPI_Status& status, bool cancelled)
{
    if (operation.receive) {
        mpiuse::Record& record = operation.receive->record;
        const int source = operation.source == MPI_ANY_SOURCE ? status.MPI_SOURCE : operation.source;
        record.peer = world_rank_of(*operation.communicator, source);
        if (record.tag == MPI_ANY_TAG)
            record.tag = status.MPI_TAG;
    }
    const Tick completed = now();
    for (std::optional<End>* end : {&operation.receive, &operation.send}) {
        if (!*end)
            continue;
        (*end)->record.completed = completed;
        if (cancelled)
            (*end)->record.peer = mpiuse::no_peer;
        spool_.replace((*end)->number, (*end)->record);
    }
}

void Recorder::finish(const Transfer& transfer, Tick posted, const MPI_Status& status) noexcept
{
    attempt([&] {
        Operation operation = describe(transfer);
        const std::lock_guard lock(mutex_);
        post(operation, posted);
        settle(operation, status, false);
    });
}

void Recorder::begin(const Transfer& transfer, Tick posted, MPI_Request request) noexcept
{
    attempt([&] {
        Operation operation = describe(transfer);
        if (!operation.send && !operation.receive)
            return;
        const std::lock_guard lock(mutex_);
        post(operation, posted);
        active_.emplace(request, std::move(operation));
    });
}

void Recorder::cancel(MPI_Request request) noexcept
{
    const std::lock_guard lock(mutex_);
    for (auto [it, end] = active_.equal_range(request); it != end; ++it)
        it->second.may_be_cancelled = true;
}

void Recorder::complete(MPI_Request request, const MPI_Status& status) noexcept
{
    attempt([&] {
        std::unique_lock lock(mutex_);
        auto taken = take_oldest(active_, request);
        if (taken.empty())
            return;
        // Not every library fills in the status of a send that no one has tried to cancel.
        int cancelled = 0;
        if (taken.mapped().may_be_cancelled) {
            lock.unlock();
            require_success(PMPI_Test_cancelled(&status, &cancelled), "MPI_Test_cancelled");
            lock.lock();
        }
        settle(taken.mapped(), status, cancelled != 0);
    });
}

void Recorder::forget(MPI_Request request) noexcept
{
    const std::lock_guard lock(mutex_);
    take_oldest(active_, request);
    take_oldest(prepared_, request);
}

void Recorder::prepare(const Transfer& transfer, MPI_Request request) noexcept
{
    attempt([&] {
        Operation operation = describe(transfer);
        const std::lock_guard lock(mutex_);
        prepared_.emplace(request, std::move(operation));
    });
}

void Recorder::start(MPI_Request before, MPI_Request after, Tick posted) noexcept
{
    attempt([&] {
        const std::lock_guard lock(mutex_);
        auto prepared = take_oldest(prepared_, before);
        if (prepared.empty())
            return;
        post(active_.emplace(after, prepared.mapped())->second, posted);
        prepared.key() = after;
        prepared_.insert(std::move(prepared));
    });
}

void Recorder::close()
{
    if (failure_)
        std::rethrow_exception(failure_);
    spool_.close();
}

} // namespace mpitcheck::profiler
