// The pvars of Open MPI's monitoring, against the matrices that known traffic must give.
#include "harness/caselib/common/traffic_rows.hpp"
#include "harness/traffic/monitoring_names.hpp"
#include "plugins/pml-monitoring/groups.hpp"

#include <mpitcheck/check.hpp>
#include <mpitcheck/narrowing.hpp>
#include <mpitcheck/stamp.hpp>

MPITCHECK_PLUGIN("pml-monitoring");

namespace mpitcheck::monitoring {
namespace {

using namespace sdk;
using namespace workloads;

std::string rules_for(Channel channel, int mode)
{
    if (channel == Channel::coll)
        return mode == 1 ? "monitoring.coll.convention" : "monitoring.coll.convention monitoring.pml.filtered";
    return channel == Channel::pml ? "monitoring.pml.exact" : "monitoring.osc.exact";
}

void check_collective(const Monitor& monitor, int mode, const Counts& counts, const Expected& expected, Ranks on)
{
    under("monitoring.coll.convention", "");
    // The sums restate the matrix, so they are a finding of their own only where that is right.
    if (expect_row(counts.row, expected.row, Channel::coll)) {
        const Flow whole{1, total(expected.row, Channel::coll).bytes};
        for (std::size_t i = 0; i < collective_sums.size(); ++i)
            if (monitor.has(collective_sums[i]))
                expect_flow(counts.sums[i],
                            on == Ranks::world && expected.shape == collective_sums[i].shape ? whole : Flow{},
                            collective_sums[i].prefix);
    }
    under("monitoring.pml.filtered", "");
    if (mode == 2 && monitor.has(Channel::pml))
        expect_row(counts.row, expected.row, Channel::pml);
}

// A one-sided call may travel as messages and collectives of the library's own, so only its own matrices are judged.
void check(const Monitor& monitor, int mode, Channel channel, const Counts& counts, const Expected& expected, Ranks on)
{
    if (channel == Channel::coll)
        return check_collective(monitor, mode, counts, expected, on);
    under(rules_for(channel, mode), "");
    for (Channel judged : channels)
        if (monitor.has(judged) && (channel == Channel::pml || judged >= Channel::osc_sent))
            expect_row(counts.row, expected.row, judged);
}

void check_group(const Group& group, int mode)
{
    const Monitor monitor(mode, group.channel);
    const Table table = group.table();
    if (table.empty())
        skip("the library has none of these calls");
    for (const Ranks on : group.on) {
        for (const Workload& row : table) {
            with_subject(subject_of(row, on), [&] {
                Counts counts;
                under("monitoring.harmless");
                const Expected expected = play(
                    row, [&](const auto& traffic) { counts = monitor.during(traffic); }, on);
                check(monitor, mode, group.channel, counts, expected, on);
                if (group.channel == Channel::pml && table.size() == 1)
                    record_matrices(counts.row);
            });
        }
    }
}

// No sweep: where one of these crashes all do, for one cause, and each would cost a launch.
void graph_neighborhoods()
{
    const Monitor monitor(2, Channel::coll);
    for (const Workload& row : on_graphs()) {
        Counts counts;
        under("monitoring.harmless");
        const Expected expected = play(row, [&](const auto& traffic) { counts = monitor.during(traffic); });
        held();
        with_subject(row.name, [&] { check_collective(monitor, 2, counts, expected, Ranks::world); });
    }
}

void collective_messages()
{
    const Monitor monitor(1, Channel::pml);
    Counts counts;
    play(broadcast(5000), [&](const auto& traffic) { counts = monitor.during(traffic); });
    expect_broadcast_as_messages(counts.row, 5000);
}

// How many messages carry the partitions is the library's choice, and it may add some of its own.
void partitioned_sends()
{
    const Monitor monitor(2, Channel::pml);
    const Table table = partitioned_transfers();
    if (table.empty())
        skip("the library has none of these calls");
    for (const Workload& row : table) {
        with_subject(row.name, [&] {
            Counts counts;
            under("monitoring.harmless");
            const Expected expected = play(row, [&](const auto& traffic) { counts = monitor.during(traffic); });
            const Flow sent = total(counts.row, Channel::pml);
            const Concerning concerning({monitoring_pvars[Channel::pml].bytes});
            under("monitoring.pml.exact", "");
            EXPECT(sent.bytes >= total(expected.row, Channel::pml).bytes,
                   "the partitions' data in the sender's pml row", "too few bytes", to_string(sent));
        });
    }
}

void pvars_present()
{
    require_monitoring(2);
    const auto pvars = available_pvars();
    for (const std::string& name : counting_pvars()) {
        with_subject(name, [&] {
            const Concerning concerning({name});
            under("monitoring.pvars.present", "");
            EXPECT(pvars.contains(name), "a pvar of this name", "missing");
        });
    }
}

void add_pvar_cases()
{
    const Trait two_to_four = ranks({2, 3, 4}, 2), harmless = rule("monitoring.harmless");
    add_case("pvars/present", {in_mode(2), ranks({2}), rule("monitoring.pvars.present")}, pvars_present);
    for (const int mode : {1, 2})
        for (const Group& group : groups())
            add_case(fmt::format("mode{}/{}", mode, group.name),
                     {in_mode(mode), two_to_four, harmless, rule(rules_for(group.channel, mode))},
                     [group, mode] { check_group(group, mode); });
    add_case("mode2/partitioned_sends", {in_mode(2), ranks({2}, 2), harmless, rule("monitoring.pml.exact")},
             partitioned_sends);
    add_case("mode1/collective_messages", {in_mode(1), two_to_four, harmless, rule("monitoring.pml.unfiltered")},
             collective_messages);
    add_case("mode2/graph_neighborhoods",
             {in_mode(2), ranks({4}, 2), alone(), race(), harmless, rule(rules_for(Channel::coll, 2))},
             graph_neighborhoods);
}

const AtLoad cases(add_pvar_cases);

} // namespace
} // namespace mpitcheck::monitoring
