// A plugin of one's own; docs/plugins.md shows how to build and run it.
#include <mpitcheck/plugin.hpp>

MPITCHECK_PLUGIN("my-checks");

BOOST_AUTO_TEST_CASE(world_is_up)
{
    int size = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    BOOST_TEST(size > 0);
}
