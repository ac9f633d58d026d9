// Message queue dumping: what an MPI's queue library shows to a debugger, against a workload whose state is known.
#include "harness/caselib/debugger/debugger_case.hpp"
#include "harness/model/text.hpp"
#include "plugins/msgq/inspector.hpp"
#include "plugins/msgq/stuck.hpp"
#include "plugins/msgq/workload.hpp"

#include <mpitcheck/plugin.hpp>

MPITCHECK_PLUGIN("msgq");

namespace mpitcheck::msgq {
namespace {

using namespace sdk;
using Shown = std::vector<ShownCommunicator>;

void library()
{
    Inspector inspector;
    const Answer& answer = inspector.first_answer();
    if (!answer.library.empty() && answer.fault.rule != "msgq.library.loads") {
        record("library", answer.library);
        record("version", answer.version);
        under("msgq.library.loads", "");
        held();
        for (const char* function : mqs::required_functions) {
            with_subject(function, [&] {
                under("msgq.library.functions", "");
                EXPECT(std::ranges::count(answer.missing_functions, function) == 0, "a function of the queue library",
                       "missing");
            });
        }
    }
    if (!answer.unknown_fields.empty())
        note("the queue library asks for fields that do not exist: " + join(answer.unknown_fields, ", "));
    if (inspector.look(no_queue)) {
        under("msgq.library.setup", "");
        held();
    }
    inspector.finish();
}

// The inspector's first look comes before the communicators are made, so the library must also notice new ones.
void communicators()
{
    Inspector inspector;
    const Communicators made;
    if (const std::optional<Shown> shown = inspector.look(no_queue))
        check_communicators(made.known(), *shown);
    inspector.finish();
}

void freed_communicator()
{
    Inspector inspector;
    Communicators made;
    const std::optional<Shown> before = inspector.look(no_queue);
    made.free_pair();
    const std::optional<Shown> after = inspector.look(no_queue);
    if (before && after) {
        check_communicators(made.known(), *after);
        // MPI_Comm_free only marks it, and the library may keep it for a while.
        under("msgq.communicator.freed", "");
        if (find_shown(*before, pair_name))
            ADVISE(!find_shown(*after, pair_name), "a freed communicator to leave the list", "it is still shown");
    }
    inspector.finish();
}

/// False if the library has no information on that queue.
bool check_full_and_emptied(mqs::Queue queue, const Communicators& made, const Traffic& traffic, const Shown& full,
                            const std::optional<Shown>& emptied)
{
    for (const KnownCommunicator& communicator : made.known()) {
        const std::vector<KnownOperation> known = traffic.known_on(communicator.name);
        const ShownCommunicator* shown = find_shown(full, communicator.name);
        if (!shown) {
            with_subject(communicator.name, [&] {
                under("msgq.communicator.listed", "");
                fail("one communicator of that name", "none");
            });
            continue;
        }
        if (!shown->queue_is_known && !known.empty())
            return false;
        with_subject(name_of(queue), [&] {
            check_count(fmt::format("msgq.{}.listed", name_of(queue)), known.size(), *shown);
            check_operations(queue, communicator, known, *shown);
            const ShownCommunicator* later = emptied ? find_shown(*emptied, communicator.name) : nullptr;
            under("msgq.queue.emptied", "");
            if (later && !user_operations(*shown).empty())
                EXPECT(user_operations(*later).empty(), "an empty queue once all is complete", "operations are left",
                       fmt::format("{} on {}", user_operations(*later).size(), communicator.name));
        });
    }
    return true;
}

void queue_case(mqs::Queue queue)
{
    Inspector inspector;
    const Communicators made;
    Traffic traffic(queue, made);
    const std::optional<Shown> full = inspector.look(queue);
    traffic.complete();
    const std::optional<Shown> emptied = inspector.look(queue);
    const bool untold = full && !check_full_and_emptied(queue, made, traffic, *full, emptied);
    inspector.finish();
    if (!gather_all(untold ? "untold" : "").back().empty())
        skip("the queue library says that it has no information on this queue, as it may");
}

void add(const std::string& path, const std::string& rules, const std::function<void()>& body)
{
    // Cases with other settings get another process, so no other plugin's workload has left anything in the queues.
    const Trait apart = setting("MPITCHECK_READS_QUEUES", "1");
    debugger::add_debugger_case(path, {rule(rules + " msgq.call.returns"), workload(), ranks({3}, 2), apart}, body);
}

const AtLoad cases([] {
    add("library", "msgq.library.loads msgq.library.functions msgq.library.setup", library);
    const std::string listed = "msgq.communicator.listed msgq.communicator.fields msgq.communicator.group";
    add("communicators", listed, communicators);
    add("freed_communicator", "msgq.communicator.freed " + listed, freed_communicator);
    for (const mqs::Queue queue : {mqs::receives, mqs::unexpected, mqs::sends})
        add(name_of(queue),
            fmt::format("msgq.{}.listed msgq.operation.peer msgq.operation.tag msgq.operation.length "
                        "msgq.operation.status msgq.operation.order msgq.queue.emptied",
                        name_of(queue)),
            [queue] { queue_case(queue); });
    add("blocked", "msgq.blocked.listed", blocked_rank);
    add("persistent", "msgq.persistent.inactive msgq.persistent.listed", persistent_requests);
});

} // namespace
} // namespace mpitcheck::msgq
