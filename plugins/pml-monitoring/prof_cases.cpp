// The .prof files that monitoring writes at the end, against the matrices that known traffic must give.
#include "harness/traffic/prof_file.hpp"
#include "plugins/pml-monitoring/groups.hpp"

#include <mpitcheck/check.hpp>
#include <mpitcheck/ranks.hpp>

#include <cstdlib>
#include <fstream>

namespace mpitcheck::monitoring {
namespace {

using namespace sdk;
using namespace workloads;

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

const AtLoad prof_cases(add_prof_cases);

} // namespace
} // namespace mpitcheck::monitoring
