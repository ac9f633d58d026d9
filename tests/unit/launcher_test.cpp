#include "harness/launch/launcher.hpp"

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

BOOST_AUTO_TEST_SUITE_END()
