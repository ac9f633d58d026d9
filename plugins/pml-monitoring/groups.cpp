#include "plugins/pml-monitoring/groups.hpp"

#include <mpitcheck/check.hpp>
#include <mpitcheck/ranks.hpp>

namespace mpitcheck::monitoring {

using namespace sdk;
using namespace workloads;

namespace {

Table persistent_sends()
{
    return join({transfers(Form::persistent, 100), transfers(Form::persistent, 100'000)});
}

Table neighborhoods(Topology one, Topology other)
{
    return join({neighborhood_collectives(Form::blocking, one), neighborhood_collectives(Form::blocking, other),
                 neighborhood_collectives(Form::nonblocking, one)});
}

} // namespace

std::string subject_of(const Workload& row, Ranks on)
{
    return row.name + (on == Ranks::world ? "" : on == Ranks::reversed ? ", ranks reversed" : ", without rank 0");
}

Table patterns()
{
    return {ring(), one_way(), all_to_all(), self_sends()};
}

Table plain_sends()
{
    return join({transfers(Form::blocking, 100),
                 transfers(Form::nonblocking, 100'000),
                 combined_sends(),
                 {transfer({.bytes = 0}), null_peer(), derived_datatype()}});
}

Table on_graphs()
{
    return neighborhoods(Topology::distributed_graph, Topology::graph);
}

std::vector<Group> groups()
{
    const std::vector<Ranks> sub_communicators{Ranks::reversed, Ranks::upper};
    return {
        {"ring", Channel::pml, [] { return Table{ring()}; }},
        {"one_way", Channel::pml, [] { return Table{one_way()}; }},
        {"all_to_all", Channel::pml, [] { return Table{all_to_all()}; }},
        {"self_sends", Channel::pml, [] { return Table{self_sends()}; }},
        {"send_modes", Channel::pml, plain_sends},
        {"persistent_sends", Channel::pml, persistent_sends},
        {"sub_communicators", Channel::pml, patterns, sub_communicators},
        {"collectives", Channel::coll,
         [] {
             return join({collectives(Form::blocking), empty_collectives()});
         }},
        {"nonblocking_collectives", Channel::coll, [] { return collectives(Form::nonblocking); }},
        {"persistent_collectives", Channel::coll, [] { return collectives(Form::persistent); }},
        {"in_place_collectives", Channel::coll, in_place_collectives},
        {"neighborhood_collectives", Channel::coll, [] { return neighborhoods(Topology::ring, Topology::line); }},
        {"sub_communicator_collectives", Channel::coll, [] { return Table{broadcast(100)}; }, sub_communicators},
        {"one_sided", Channel::osc_sent, one_sided_calls},
        {"sub_communicator_one_sided", Channel::osc_sent, one_sided_calls, sub_communicators},
    };
}

void expect_broadcast_as_messages(const TrafficLine& row, std::uint64_t bytes)
{
    under("monitoring.pml.unfiltered", "");
    if (const Flow sent = total(row, Channel::pml); rank() == 0)
        EXPECT(sent.bytes >= bytes, "a broadcast's data in the root's pml row", "too few bytes", to_string(sent));
}

Trait in_mode(int mode)
{
    return setting(mode_variable, std::to_string(mode));
}

} // namespace mpitcheck::monitoring
