// Open MPI's monitoring against the matrices that known traffic must give, and against mpitcheck's own profiler.
#include "harness/traffic/profiler_settings.hpp"
#include "plugins/pml-monitoring/compare.hpp"
#include "plugins/pml-monitoring/prof_file.hpp"

#include <mpitcheck/plugin.hpp>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include <dlfcn.h>

MPITCHECK_PLUGIN("pml-monitoring");

namespace mpitcheck::monitoring {
namespace {

using namespace sdk;
using namespace workloads;
using Table = std::vector<Workload>;

// What a table's workloads are made of, and the communicators that they run on.
struct Group {
    const char* name;
    Channel channel;
    Table (*table)();
    std::vector<Ranks> on{Ranks::world};
};

const std::vector<Ranks> sub_communicators{Ranks::reversed, Ranks::upper};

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

Table persistent_sends()
{
    return join({transfers(Form::persistent, 100), transfers(Form::persistent, 100'000)});
}

Table neighborhoods(Topology one, Topology other)
{
    return join({neighborhood_collectives(Form::blocking, one), neighborhood_collectives(Form::blocking, other),
                 neighborhood_collectives(Form::nonblocking, one)});
}

Table on_graphs()
{
    return neighborhoods(Topology::distributed_graph, Topology::graph);
}

std::vector<Group> groups()
{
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
        for (std::size_t i = 0; i < families.size(); ++i)
            if (monitor.has(families[i]))
                expect_flow(counts.sums[i], on == Ranks::world && expected.shape == families[i].shape ? whole : Flow{},
                            families[i].prefix);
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

// For suites to hold their own expectations against.
void record_matrices(const TrafficLine& row)
{
    std::string own;
    for (const Cell& cell : row)
        own += fmt::format("{} {} ", cell[Channel::pml].messages, cell[Channel::pml].bytes);
    std::vector<std::vector<std::uint64_t>> messages, bytes;
    for (const std::string& text : gather_all(own)) {
        std::istringstream numbers(text);
        messages.emplace_back(row.size());
        bytes.emplace_back(row.size());
        for (std::size_t peer = 0; peer < row.size(); ++peer)
            numbers >> messages.back()[peer] >> bytes.back()[peer];
    }
    if (rank() == 0) {
        record("messages", messages);
        record("bytes", bytes);
    }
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

// Which messages make up a broadcast is the library's choice, but its root cannot send less than the data.
void expect_broadcast_as_messages(const TrafficLine& row, std::uint64_t bytes)
{
    under("monitoring.pml.unfiltered", "");
    if (const Flow sent = total(row, Channel::pml); rank() == 0)
        EXPECT(sent.bytes >= bytes, "a broadcast's data in the root's pml row", "too few bytes", to_string(sent));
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
            under("monitoring.pvars.present", "");
            EXPECT(pvars.contains(name), "a pvar of this name", "missing");
        });
    }
}

struct FromFile {
    TrafficLine counted, expected;
};

// The file holds everything since MPI_Init, so each table takes a process of its own.
FromFile run_to_prof_file(int mode, const Table& table, const std::vector<Ranks>& communicators)
{
    const std::string stem = launch_directory() + "/monitoring";
    setenv("OMPI_MCA_pml_monitoring_enable_output", "3", 1);
    setenv("OMPI_MCA_pml_monitoring_filename", stem.c_str(), 1);
    under("monitoring.harmless");
    OwnWorld own_world;
    require_monitoring(mode);
    FromFile result{{}, TrafficLine(rank_count())};
    for (const Ranks on : communicators) {
        for (const Workload& row : table) {
            const Expected expected = play(
                row, [](const auto& traffic) { traffic(); }, on);
            for (int peer = 0; peer < rank_count(); ++peer)
                result.expected[peer][Channel::pml] += expected.row[peer][Channel::pml];
        }
    }
    own_world.close();

    under("monitoring.prof.exact", "");
    std::ifstream file(fmt::format("{}.{}.prof", stem, rank()));
    try {
        if (!file)
            throw std::runtime_error("no file");
        result.counted = read_prof(file, rank(), rank_count());
    } catch (const std::runtime_error& error) {
        fail("a .prof file in monitoring's format", error.what());
        abandon();
    }
    return result;
}

void check_prof_file(const char* rule_id, const Table& table, const std::vector<Ranks>& communicators)
{
    const auto [counted, expected] = run_to_prof_file(2, table, communicators);
    under(rule_id, "");
    expect_row(counted, expected, Channel::pml);
}

TrafficLine profiler_row()
{
    static auto* const read =
        reinterpret_cast<profiler::ReadFunction*>(dlsym(RTLD_DEFAULT, profiler::read_function_name));
    TrafficLine row(rank_count());
    if (read == nullptr || !read(row.data(), rank_count()))
        cannot_judge("the profiler is not counting in this process");
    return row;
}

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

Trait in_mode(int mode)
{
    return setting(mode_variable, std::to_string(mode));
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

void add_prof_cases()
{
    const Trait prof = rule("monitoring.prof.exact monitoring.harmless"), three = ranks({3}, 2);
    for (const Group& group : groups())
        if (group.channel == Channel::pml)
            add_case(fmt::format("prof/{}", group.name),
                     {in_mode(2), bare(), prof, group.name == std::string("ring") ? ranks({2, 3, 4}, 2) : three},
                     [group] { check_prof_file("monitoring.prof.exact", group.table(), group.on); });
    // The file cannot tell calls apart, so those that are known to leak get a process of their own.
    for (const bool irregular : {false, true}) {
        add_case(irregular ? "prof/irregular_all_to_all" : "prof/collectives",
                 {in_mode(2), bare(), rule("monitoring.pml.filtered"), prof, ranks({4}, 2)}, [irregular] {
                     Table table = collectives(Form::blocking);
                     std::erase_if(table, [&](const Workload& row) {
                         return (row.name == "MPI_Alltoallv" || row.name == "MPI_Alltoallw") != irregular;
                     });
                     check_prof_file("monitoring.pml.filtered", join({{ring()}, table}), {Ranks::world});
                 });
    }
    add_case("prof/collective_messages", {in_mode(1), bare(), rule("monitoring.pml.unfiltered"), prof, three}, [] {
        // Large enough that the library's messages at start-up cannot stand in for it.
        expect_broadcast_as_messages(run_to_prof_file(1, {broadcast(1'000'000)}, {Ranks::world}).counted, 1'000'000);
    });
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

const AtLoad cases([] {
    add_pvar_cases();
    add_prof_cases();
    add_profiler_cases();
});

} // namespace
} // namespace mpitcheck::monitoring
