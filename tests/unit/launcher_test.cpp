#include "harness/launch/launcher.hpp"
#include "tests/unit/helpers.hpp"

#include <cstdlib>

#include <boost/test/unit_test.hpp>

using namespace mpitcheck;

BOOST_AUTO_TEST_SUITE(launcher)

BOOST_AUTO_TEST_CASE(srun_gets_the_cores_of_the_first_node)
{
    for (const auto& [counts, cores] : {std::pair{"72", 72}, {"72(x2),36", 72}, {"36,72(x2)", 36}}) {
        setenv("SLURM_JOB_CPUS_PER_NODE", counts, 1);
        BOOST_TEST(cores_for("/usr/bin/srun --mpi=pmix -n {np}") == cores);
        BOOST_TEST(cores_for("mpiexec -bootstrap srun -n {np}") == usable_cores());
    }
    setenv("SLURM_JOB_CPUS_PER_NODE", "many", 1);
    BOOST_TEST(cores_for("srun -n {np}") == usable_cores());
    unsetenv("SLURM_JOB_CPUS_PER_NODE");
    BOOST_TEST(cores_for("srun -n {np}") == usable_cores());
}

BOOST_AUTO_TEST_CASE(a_host_file_goes_by_the_flag_of_the_vendor)
{
    const Target target{.launcher = "mpiexec"};
    BOOST_TEST(launcher_of(target, "cray", {.hostfile = "/hosts"}) == "mpiexec --hostfile /hosts -n {np}");
    BOOST_TEST(launcher_of(target, "unheard of", {.hostfile = "/hosts"}) == "mpiexec -f /hosts -n {np}");
    LaunchOptions options{.launcher = "/usr/bin/srun -n {np}", .hostfile = "/proc/version"};
    BOOST_TEST(mentions(refusal([&] { check_launch_options(options); }), "srun takes no file of hosts"));
}

BOOST_AUTO_TEST_SUITE_END()
