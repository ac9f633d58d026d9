#include "harness/caselib/activity/player.hpp"

#include "harness/caselib/workloads/errors_return.hpp"

#include <algorithm>
#include <set>

#include <unistd.h>

namespace mpitcheck::sdk {
namespace {

using workloads::catalogue;

constexpr const char* plain_rule = "workload.plain";
constexpr const char* watched_rule = "workload.watched";

/// What went wrong; empty if nothing did.
std::string attempt(const Catalogued& workload, workloads::Ranks ranks = workloads::Ranks::world,
                    const workloads::AfterCall& after_call = {})
{
    const Aside aside;
    const workloads::ErrorsReturn in_world(MPI_COMM_WORLD), in_self(MPI_COMM_SELF);
    try {
        workloads::play(
            workload, [](const auto& traffic) { traffic(); }, ranks, after_call);
        return "";
    } catch (const std::runtime_error& error) {
        return error.what();
    }
}

/// For a workload that has run before without a tool.
void play_watched(const Catalogued& workload, const workloads::AfterCall& after_call = {})
{
    const std::string trouble = attempt(workload, workloads::Ranks::world, after_call);
    if (trouble.empty())
        return;
    with_subject(workload.name, [&] {
        under(watched_rule, "");
        fail("the same outcome as without a tool", trouble);
    });
    abandon();
}

/// One that has killed a process is left to the case that owns the rule.
bool is_avoided(const char* rule, const Catalogued& workload)
{
    return !owns(rule) && has_been_fatal(rule, workload.name);
}

Workloads try_plainly()
{
    const auto position = [](const Catalogued& workload) { return &workload - catalogue().data(); };
    std::string works(catalogue().size(), '-');
    for (const Catalogued& workload : catalogue()) {
        if (workload.least_ranks > rank_count() || is_avoided(plain_rule, workload))
            continue;
        // Without this, a crash of a rank that is ahead would be blamed on the previous workload by the others.
        rendezvous();
        with_subject(workload.name, [&] {
            under(plain_rule);
            const std::string trouble = attempt(workload);
            if (trouble.empty())
                works[position(workload)] = '+';
            else if (owns(plain_rule))
                note(fmt::format("the workload '{}' is left out: {}", workload.name, trouble));
        });
    }
    const std::vector<std::string> by_rank = gather_all(works);
    Workloads working;
    for (const Catalogued& workload : catalogue())
        if (std::ranges::all_of(by_rank, [&](const std::string& it) { return it.at(position(workload)) == '+'; }))
            working.push_back(&workload);
    return working;
}

/// Tells the other ranks what to play. It uses the profiling names and a communicator of its own, so that neither
/// a tool nor a workload meets its messages.
class Prompter {
public:
    static constexpr int end_of_turn = -1;

    Prompter() { PMPI_Comm_dup(MPI_COMM_WORLD, &comm_); }

    void tell_others(int position) const
    {
        for (int peer = 0; peer < rank_count(); ++peer)
            if (peer != rank())
                PMPI_Send(&position, 1, MPI_INT, peer, 0, comm_);
    }

    /// Does not spin, since the leader may need the core.
    int await(int leader) const
    {
        for (int arrived = 0; PMPI_Iprobe(leader, 0, comm_, &arrived, MPI_STATUS_IGNORE), arrived == 0;)
            usleep(20);
        int position = end_of_turn;
        PMPI_Recv(&position, 1, MPI_INT, leader, 0, comm_, MPI_STATUS_IGNORE);
        return position;
    }

private:
    MPI_Comm comm_ = MPI_COMM_NULL;
};

const Prompter& prompter()
{
    static const Prompter only;
    return only;
}

/// True while the other ranks are inside a workload, where they hear no prompt.
bool partners_busy = false;

void add_traffic_case(const std::string& path, const std::vector<Trait>& traits, const std::function<void()>& body)
{
    add_in_phase(path, {world(), ranks({2}), time_limit(60)}, traits, body);
}

} // namespace

Trait with_traffic()
{
    return Trait(add_traffic_case);
}

Trait every_phase_with_traffic()
{
    return Trait([](const std::string& path, const std::vector<Trait>& traits, const std::function<void()>& body) {
        add_traffic_case(path, traits, body);
        add_outside_mpi(path, traits, body);
    });
}

Trait workload_rules()
{
    return rule(fmt::format("{} {} {}", watched_rule, plain_rule, workloads::results_rule));
}

bool true_on_all_ranks(bool mine)
{
    return std::ranges::count(gather_all(mine ? "yes" : "no"), "no") == 0;
}

const Workloads& working_workloads()
{
    static std::optional<Workloads> working;
    static const Workloads none;
    if (!mpi_active())
        return none;
    if (!true_on_all_ranks(working.has_value()))
        working = try_plainly();
    return *working;
}

void play_catalogue(const std::function<void()>& before, const std::function<void(const Catalogued&)>& after,
                    const workloads::AfterCall& after_call)
{
    for (const Catalogued* workload : working_workloads()) {
        if (is_avoided(watched_rule, *workload))
            continue;
        // The first barrier lets MPI progress, which may receive messages. So none is sent until after a second one.
        rendezvous();
        before();
        rendezvous(false);
        const bool played = with_subject(workload->name, [&] {
            under(watched_rule);
            play_watched(*workload, after_call);
            if (owns(watched_rule))
                held();
        });
        if (played)
            after(*workload);
    }
}

void take_turns(const std::function<void()>& lead)
{
    if (!mpi_active() || rank_count() == 1)
        return lead();
    rendezvous();
    const Prompter& prompts = prompter();
    std::exception_ptr way_out;
    for (const int leader : {0, 1}) {
        if (leader != rank()) {
            for (int position = 0; (position = prompts.await(leader)) != Prompter::end_of_turn;)
                play_watched(catalogue().at(position));
            continue;
        }
        try {
            lead();
        } catch (...) {
            if (partners_busy)
                throw;
            way_out = std::current_exception();
        }
        prompts.tell_others(Prompter::end_of_turn);
    }
    if (way_out)
        std::rethrow_exception(way_out);
}

void play_together(const Workloads& list)
{
    for (const Catalogued* workload : list) {
        if (rank_count() > 1)
            prompter().tell_others(static_cast<int>(workload - catalogue().data()));
        partners_busy = true;
        play_watched(*workload);
        partners_busy = false;
    }
}

void play_alone(const Workloads& list)
{
    for (const Catalogued* workload : list)
        if (workload->least_ranks == 1)
            attempt(*workload, workloads::Ranks::self);
}

Workloads one_per_family(const Workloads& list)
{
    Workloads firsts;
    std::set<workloads::Family> seen;
    for (const Catalogued* workload : list)
        if (seen.insert(workload->family).second)
            firsts.push_back(workload);
    return firsts;
}

Workloads few_of(const Workloads& list)
{
    Workloads few = one_per_family(list);
    few.resize(std::min<std::size_t>(few.size(), 2));
    return few;
}

void record_activity(const Entity& entity, const char* column, const Workloads& list)
{
    std::string text = list.empty() ? "no workload" : fmt::format("{} of the workloads, such as", list.size());
    for (const Catalogued* workload : one_per_family(list))
        text += fmt::format(" '{}'", workload->name);
    record(fmt::format("{}.{}", entity.subject, column), text);
}

} // namespace mpitcheck::sdk
