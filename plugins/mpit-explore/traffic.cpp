// The ordinary MPI calls between those of the tool interface, and the objects that handles are bound to.
#include "plugins/mpit-explore/model.hpp"

#include "harness/caselib/workloads/catalogue.hpp"

#include <stdexcept>

namespace mpitcheck::explore {
namespace {

/// Apart from those of the workloads.
constexpr int tag = 99;

/// The ranks could not go on together.
void must(int code, Here here = {})
{
    if (!expect_class(code, {MPI_SUCCESS}, here))
        abandon();
}

/// Every rank makes the same calls, so the trace of one is a program for all.
struct Exchange {
    explicit Exchange(MPI_Comm on) : comm(on)
    {
        PMPI_Comm_rank(comm, &self);
        PMPI_Comm_size(comm, &size);
    }

    MPI_Comm comm;
    int self = 0, size = 0;
    int sent = 1, received = 0;
    MPI_Request request = MPI_REQUEST_NULL;

    int right() const { return (self + 1) % size; }
    int left() const { return (self + size - 1) % size; }

    void expect_received(int wanted) const
    {
        under(workloads::results_rule, "");
        if (received != wanted)
            fail("", "a wrong result: the received value");
    }
};

void to_itself(Exchange& it)
{
    must(MPI_Sendrecv(&it.sent, 1, MPI_INT, it.self, tag, &it.received, 1, MPI_INT, it.self, tag, it.comm,
                      MPI_STATUS_IGNORE));
    it.expect_received(it.sent);
}

void awaited_message(Exchange& it)
{
    must(MPI_Irecv(&it.received, 1, MPI_INT, it.left(), tag, it.comm, &it.request));
    must(MPI_Send(&it.sent, 1, MPI_INT, it.right(), tag, it.comm));
    must(MPI_Wait(&it.request, MPI_STATUS_IGNORE));
    it.expect_received(it.sent);
}

void early_message(Exchange& it)
{
    must(MPI_Isend(&it.sent, 1, MPI_INT, it.right(), tag, it.comm, &it.request));
    must(MPI_Probe(it.left(), tag, it.comm, MPI_STATUS_IGNORE));
    must(MPI_Recv(&it.received, 1, MPI_INT, it.left(), tag, it.comm, MPI_STATUS_IGNORE));
    must(MPI_Waitall(1, &it.request, std::array<MPI_Status, 1>().data()));
    it.expect_received(it.sent);
}

void reduction(Exchange& it)
{
    must(MPI_Allreduce(&it.sent, &it.received, 1, MPI_INT, MPI_SUM, it.comm));
    it.expect_received(it.size * it.sent);
}

void passing_communicator(Exchange& it)
{
    MPI_Comm copy = MPI_COMM_NULL;
    must(MPI_Comm_dup(it.comm, &copy));
    must(MPI_Comm_free(&copy));
}

void passing_datatype(Exchange& /*it*/)
{
    MPI_Datatype pair = MPI_DATATYPE_NULL;
    must(MPI_Type_contiguous(2, MPI_INT, &pair));
    must(MPI_Type_free(&pair));
}

void passing_info(Exchange& /*it*/)
{
    MPI_Info info = MPI_INFO_NULL;
    must(MPI_Info_create(&info));
    must(MPI_Info_free(&info));
}

void one_sided(Exchange& it)
{
    void* memory = nullptr;
    MPI_Win window = MPI_WIN_NULL;
    must(MPI_Win_allocate(8, 1, MPI_INFO_NULL, it.comm, &memory, &window));
    must(MPI_Win_fence(0, window));
    must(MPI_Put(&it.sent, 1, MPI_INT, it.right(), 0, 1, MPI_INT, window));
    must(MPI_Win_fence(0, window));
    must(MPI_Win_free(&window));
    doubt_inventories();
}

struct Traffic {
    const char* name;
    void (*play)(Exchange&);
};
constexpr std::array<Traffic, traffic_forms> traffic{{
    {"a message to itself", to_itself},
    {"an expected message", awaited_message},
    {"an unexpected message", early_message},
    {"a barrier", [](Exchange& it) { must(MPI_Barrier(it.comm)); }},
    {"a broadcast", [](Exchange& it) { must(MPI_Bcast(&it.sent, 1, MPI_INT, 0, it.comm)); }},
    {"a reduction", reduction},
    {"a new communicator", passing_communicator},
    {"a new datatype", passing_datatype},
    {"a new info object", passing_info},
    {"a query of the rank", [](Exchange& it) { must(MPI_Comm_rank(it.comm, &it.received)); }},
    {"a put", one_sided},
}};

/// Returns the rule for the calls that follow.
const char* begin_mpi_calls()
{
    restore_cvars();
    judge_callbacks(false);
    ++model().mpi_calls;
    if (model().tool.depth > 0)
        return "workload.watched";
    return model().tool.count > 0 ? "init.independent-of-mpi" : "workload.plain";
}

void play(const std::string& name, const std::function<void()>& calls)
{
    under(begin_mpi_calls());
    with_subject(name, [&] {
        if (avoided_calls("workload.plain").empty() && avoided_calls("workload.watched").empty())
            calls();
    });
}

void play_workload(int pick)
{
    const std::vector<workloads::Catalogued>& all = workloads::catalogue();
    if (std::ssize(all) > most_workloads)
        cannot_judge(fmt::format("the catalogue has {} workloads, more than a tour plays", all.size()));
    const workloads::Catalogued& workload = all[pick % all.size()];
    if (workload.least_ranks > rank_count())
        return;
    play(workload.name, [&] {
        must(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
        try {
            workloads::play(workload, [](const std::function<void()>& part) { part(); });
        } catch (const std::runtime_error& error) {
            // That a library cannot do this is no fault of MPI_T. With several ranks the case must end, or the others
            // would wait.
            if (rank_count() > 1)
                skip(fmt::format("the workload '{}' ended the program: {}", workload.name, error.what()));
        }
        must(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL));
        must(MPI_Barrier(MPI_COMM_WORLD));
    });
    doubt_inventories();
}

void free_comm(int slot)
{
    const auto found = model().comms.find(slot);
    if (found == model().comms.end())
        return;
    free_handles([&](const Anchor& anchor) { return anchor.comm_slot == slot; });
    under(begin_mpi_calls());
    must(MPI_Comm_free(&found->second));
    model().comms.erase(found);
}

} // namespace

MPI_Comm comm_of(const Step& step)
{
    const auto own = model().comms.find(step.comm);
    return own != model().comms.end() ? own->second : MPI_COMM_WORLD;
}

void take_mpi_step(const Step& step)
{
    if (model().tool.phase != MpiPhase::active)
        return;
    if (step.verb == Verb::workload) {
        play_workload(step.pick);
    } else if (step.verb == Verb::traffic) {
        const Traffic& chosen = traffic[step.form % traffic.size()];
        Exchange exchange(comm_of(step));
        play(chosen.name, [&] { chosen.play(exchange); });
    } else {
        free_comm(step.slot);
        if (step.verb == Verb::comm_create) {
            under(begin_mpi_calls());
            const MPI_Comm parent = comm_of(step);
            must(MPI_Comm_dup(parent, &model().comms[step.slot]));
        }
    }
}

void talk_to_self(MPI_Comm comm)
{
    Exchange exchange(comm);
    play(traffic.front().name, [&] { to_itself(exchange); });
}

bool can_bind(const Described& variable, const char* rule, const char* freeing)
{
    const std::string& area = variable.area->name;
    bool is_safe = false;
    about(variable, [&] { is_safe = !is_avoided(area + ".handle-alloc.succeeds", "MPI_T_" + area + "_handle_alloc"); });
    if (!is_safe)
        return false;
    return variable.bind() == MPI_T_BIND_NO_OBJECT ||
           (model().tool.phase == MpiPhase::active && !bind_name(variable.bind()).empty() &&
            !is_avoided(rule, freeing));
}

Anchor anchor_for(const Described& variable, const Step& step)
{
    if (variable.bind() == MPI_T_BIND_NO_OBJECT)
        return {};
    if (variable.bind() == MPI_T_BIND_MPI_COMM) {
        const bool own = model().comms.contains(step.comm);
        const MPI_Comm comm = own || step.form % 5 != 4 ? comm_of(step) : MPI_COMM_SELF;
        return {true, own ? step.comm : 0, std::make_shared<MPI_Comm>(comm)};
    }
    std::shared_ptr<BoundObject> object = model().objects[variable.bind()].lock();
    if (!object) {
        under(begin_mpi_calls());
        object.reset(new BoundObject(variable.bind()), [](const BoundObject* unused) {
            under(begin_mpi_calls());
            delete unused;
        });
        model().objects[variable.bind()] = object;
    }
    return {.exists = true, .other = object};
}

} // namespace mpitcheck::explore
