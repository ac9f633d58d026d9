#include "plugins/msgq/compare.hpp"

#include <mpitcheck/check.hpp>

#include <fmt/ranges.h>

#include <algorithm>
#include <climits>
#include <optional>

namespace mpitcheck::msgq {
namespace {

using namespace sdk;

/// Where each known operation is in the queue that is shown.
using Places = std::vector<std::optional<std::size_t>>;

int local_rank(const KnownCommunicator& communicator, int world_rank)
{
    return static_cast<int>(std::ranges::find(communicator.group, world_rank) - communicator.group.begin());
}

std::string describe(const KnownOperation& known)
{
    return fmt::format("{} bytes on {}, peer {}, tag {}", known.bytes, known.communicator,
                       known.any_source ? "MPI_ANY_SOURCE" : fmt::format("{} of the world", known.peer),
                       known.any_tag ? "MPI_ANY_TAG" : std::to_string(known.tag));
}

void check_communicator(const KnownCommunicator& known, const ShownCommunicator& shown, bool id_is_unique)
{
    under("msgq.communicator.fields", "");
    EXPECT(shown.size == std::ssize(known.group), "the communicator's size", "another size",
           fmt::format("{}, not {}", shown.size, known.group.size()));
    EXPECT(shown.rank == known.rank, "this process's rank in it", "another rank",
           fmt::format("{}, not {}", shown.rank, known.rank));
    EXPECT(id_is_unique, "an id of its own", "the id of another communicator");
    if (shown.group.empty())
        return;
    under("msgq.communicator.group", "");
    EXPECT(shown.group == known.group, "the world rank of each member", "other ranks",
           fmt::format("{}, not {}", shown.group, known.group));
}

constexpr int most_likeness = 9;

int likeness(const KnownOperation& known, const KnownCommunicator& communicator, const mqs::Operation& shown)
{
    const std::array agrees{shown.buffer == known.buffer, shown.desired_length == known.bytes,
                            known.any_source ? shown.desired_local_rank < 0
                                             : shown.desired_local_rank == local_rank(communicator, known.peer)};
    // The tag decides a tie, since a wrong length of 0 can be right for another operation.
    const bool has_its_tag = known.any_tag ? shown.tag_wild != 0 : shown.desired_tag == known.tag;
    return 2 * static_cast<int>(std::ranges::count(agrees, true)) + (has_its_tag ? 3 : 0);
}

/// Any field may be wrong, so none can identify an operation. The most alike are paired first.
Places pair_up(const std::vector<KnownOperation>& known, const KnownCommunicator& communicator,
               const std::vector<mqs::Operation>& shown)
{
    Places places(known.size());
    for (int wanted = most_likeness; wanted >= 0; --wanted)
        for (std::size_t index = 0; index < known.size(); ++index)
            for (std::size_t place = 0; place < shown.size() && !places[index]; ++place)
                if (std::ranges::count(places, place) == 0 &&
                    likeness(known[index], communicator, shown[place]) == wanted)
                    places[index] = place;
    return places;
}

/// The fields whose names begin with "desired", or those with "actual".
struct Envelope {
    const char* prefix;
    mqs::Word local_rank, global_rank, tag, length;
};

void check_field(const char* rule, const std::string& field, mqs::Word shown, mqs::Word right,
                 const KnownOperation& known)
{
    under(rule, "");
    EXPECT(shown == right, "the operation's own value", "a wrong " + field,
           fmt::format("{}, not {}, for {}", shown, right, describe(known)));
}

void check_envelope(const Envelope& shown, const KnownOperation& known, const KnownCommunicator& communicator)
{
    const std::string prefix = shown.prefix;
    if (known.any_source) {
        // The interface has no value for the wildcard.
        under("msgq.operation.peer", "");
        EXPECT(shown.local_rank < 0 || shown.local_rank >= std::ssize(communicator.group),
               "no rank, for MPI_ANY_SOURCE", "a rank in place of the wildcard",
               fmt::format("{} for {}", shown.local_rank, describe(known)));
        ADVISE(shown.local_rank <= INT_MAX, "a number that debuggers know as MPI_ANY_SOURCE, such as -1",
               "a wildcard that has lost its sign", fmt::format("{} for {}", shown.local_rank, describe(known)));
    } else {
        check_field("msgq.operation.peer", prefix + "_local_rank", shown.local_rank,
                    local_rank(communicator, known.peer), known);
        check_field("msgq.operation.peer", prefix + "_global_rank", shown.global_rank, known.peer, known);
    }
    if (!known.any_tag)
        check_field("msgq.operation.tag", prefix + "_tag", shown.tag, known.tag, known);
    check_field("msgq.operation.length", prefix + "_length", shown.length, known.bytes, known);
}

void check_operation(mqs::Queue queue, const mqs::Operation& shown, const KnownOperation& known,
                     const KnownCommunicator& communicator)
{
    const Envelope desired{"desired", shown.desired_local_rank, shown.desired_global_rank, shown.desired_tag,
                           shown.desired_length};
    const Envelope actual{"actual", shown.actual_local_rank, shown.actual_global_rank, shown.actual_tag,
                          shown.actual_length};
    // Nothing has been asked of a message that has merely arrived, so a library may describe it by what it is.
    const bool by_actual_alone = queue == mqs::unexpected && shown.status != mqs::pending;
    if (queue == mqs::sends || by_actual_alone)
        check_envelope(actual, known, communicator);
    if (by_actual_alone)
        return;
    check_envelope(desired, known, communicator);
    check_field("msgq.operation.tag", "tag_wild", shown.tag_wild != 0, known.any_tag, known);
    under("msgq.operation.status", "");
    EXPECT(shown.status == mqs::pending, "mqs_st_pending, since nothing has matched it", "another status",
           fmt::format("{} for {}", shown.status, describe(known)));
}

/// Whether one message or one receive could match both. Only then is their order defined.
bool compete(mqs::Queue queue, const KnownOperation& one, const KnownOperation& other)
{
    if (queue != mqs::receives)
        return one.peer == other.peer;
    return (one.peer == other.peer || one.any_source || other.any_source) &&
           (one.tag == other.tag || one.any_tag || other.any_tag);
}

void check_order(mqs::Queue queue, const std::vector<KnownOperation>& known, const Places& places)
{
    under("msgq.operation.order", "");
    for (std::size_t later = 0; later < known.size(); ++later)
        for (std::size_t earlier = 0; earlier < later; ++earlier)
            if (places[earlier] && places[later] && compete(queue, known[earlier], known[later]))
                EXPECT(places[earlier] < places[later], "the order of matching", "a later operation first",
                       fmt::format("{} stands before {}", describe(known[later]), describe(known[earlier])));
}

} // namespace

const ShownCommunicator* find_shown(const std::vector<ShownCommunicator>& shown, const std::string& name)
{
    const auto found = std::ranges::find(shown, name, &ShownCommunicator::name);
    return found == shown.end() ? nullptr : &*found;
}

void check_communicators(const std::vector<KnownCommunicator>& known, const std::vector<ShownCommunicator>& shown)
{
    std::vector<std::string> names;
    std::ranges::transform(shown, std::back_inserter(names), &ShownCommunicator::name);
    for (const KnownCommunicator& communicator : known) {
        with_subject(communicator.name, [&] {
            under("msgq.communicator.listed", "");
            const auto count = std::ranges::count(names, communicator.name);
            EXPECT(count == 1, "one communicator of that name", count == 0 ? "none" : "several",
                   fmt::format("it shows {}", names));
            if (const ShownCommunicator* found = find_shown(shown, communicator.name))
                check_communicator(communicator, *found,
                                   std::ranges::count(shown, found->id, &ShownCommunicator::id) == 1);
        });
    }
}

std::vector<mqs::Operation> user_operations(const ShownCommunicator& shown)
{
    std::vector<mqs::Operation> operations = shown.operations;
    std::erase_if(operations, [](const mqs::Operation& it) { return it.tag_wild == 0 && it.desired_tag < -1; });
    return operations;
}

void check_count(const std::string& rule, std::size_t count, const ShownCommunicator& shown)
{
    const std::size_t found = user_operations(shown).size();
    under(rule, "");
    const char* wrong = found > count ? "too many operations" : "too few operations";
    EXPECT(found == count, "each operation once", found == 0 ? "an empty queue" : wrong,
           fmt::format("{} on {}, not {}", found, shown.name, count));
}

void check_operations(mqs::Queue queue, const KnownCommunicator& communicator, const std::vector<KnownOperation>& known,
                      const ShownCommunicator& shown)
{
    const std::vector<mqs::Operation> operations = user_operations(shown);
    const Places places = pair_up(known, communicator, operations);
    for (std::size_t index = 0; index < known.size(); ++index)
        if (const std::optional<std::size_t> place = places[index])
            check_operation(queue, operations[*place], known[index], communicator);
    check_order(queue, known, places);
}

const char* name_of(mqs::Queue queue)
{
    if (queue == mqs::sends)
        return "sends";
    return queue == mqs::receives ? "receives" : "unexpected";
}

} // namespace mpitcheck::msgq
