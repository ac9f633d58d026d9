// mpitcheck's own profiler, against monitoring and against known traffic.
#include "harness/caselib/common/traffic_rows.hpp"
#include "plugins/pml-monitoring/groups.hpp"

#include <mpitcheck/check.hpp>

namespace mpitcheck::monitoring {
namespace {

using namespace sdk;
using namespace workloads;

TrafficLine profiled(const std::function<void()>& traffic)
{
    const TrafficLine before = profiler_row();
    traffic();
    return difference(profiler_row(), before);
}

// Leaves out the calls that monitoring books in ways of its own, which are other cases' findings.
void against_profiler()
{
    const Monitor monitor(2, Channel::coll);
    const auto compare = [&](const Table& table, Channel first) {
        for (const Ranks on : {Ranks::world, Ranks::upper}) {
            for (const Workload& row : table) {
                with_subject(subject_of(row, on), [&] {
                    Counts counts;
                    TrafficLine wrappers;
                    const Expected expected = play(
                        row,
                        [&](const auto& traffic) { counts = monitor.during([&] { wrappers = profiled(traffic); }); },
                        on);
                    if (wrappers != expected.row)
                        cannot_judge("mpitcheck's own profiler miscounts " + row.name);
                    for (Channel channel : channels) {
                        under(channel == Channel::coll ? "monitoring.coll.convention" : "monitoring.profiler.agrees",
                              "");
                        if (channel >= first && monitor.has(channel))
                            expect_row(counts.row, wrappers, channel, "the profiler's");
                    }
                });
            }
        }
    };
    compare(join({patterns(), plain_sends(), {mixed(100)}}), Channel::pml);
    compare(one_sided_calls(), Channel::osc_sent);
}

// A test of mpitcheck rather than of the library, on any MPI.
void profiler_against_workloads()
{
    Table table = join({on_graphs(), neighborhood_collectives(Form::persistent, Topology::line), completions()});
    for (const Group& group : groups())
        if (group.on.front() == Ranks::world)
            table = join({table, group.table()});
    for (const Ranks on : {Ranks::world, Ranks::upper}) {
        for (const Workload& row : table) {
            with_subject(subject_of(row, on), [&] {
                TrafficLine wrappers;
                const Expected expected = play(
                    row, [&](const auto& traffic) { wrappers = profiled(traffic); }, on);
                for (Channel channel : channels)
                    expect_row(wrappers, expected.row, channel);
            });
        }
    }
}

void add_profiler_cases()
{
    const Trait loaded = preload(profiler::library_name), three = ranks({3}, 2);
    const Trait silent = setting(profiler::directory_variable, profiler::no_directory);
    const Trait wrappers = setting(profiler::source_variable, "pmpi");
    add_case("profiler/against_monitoring",
             {in_mode(2), loaded, silent, wrappers, three,
              rule("monitoring.harmless monitoring.profiler.agrees monitoring.coll.convention")},
             against_profiler);
    add_case("profiler/against_workloads", {auxiliary(), workload(), loaded, silent, wrappers, three},
             profiler_against_workloads);
}

const AtLoad profiler_cases(add_profiler_cases);

} // namespace
} // namespace mpitcheck::monitoring
