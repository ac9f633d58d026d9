#include "harness/traffic/prof_file.hpp"
#include "plugins/spc-counter/dump_text.hpp"

#include <boost/test/unit_test.hpp>

#include <sstream>

using namespace mpitcheck;

BOOST_AUTO_TEST_SUITE(counter_files)

BOOST_AUTO_TEST_CASE(prof_keeps_internal_messages_out_of_point_to_point)
{
    std::istringstream text("# POINT TO POINT\nE\t1\t0\t300 bytes\t3 msgs sent\t0,0,3\nI\t1\t0\t44 bytes\t9 msgs sent\n"
                            "# OSC\nS\t1\t1\t0 bytes\t2 msgs sent\nR\t1\t1\t40 bytes\t2 msgs sent\n"
                            "# COLLECTIVES\nC\t1\t0\t12 bytes\t1 msgs sent\nD\tMPI_COMM_WORLD\tprocs: 0,1\n");
    const TrafficLine expected{Cell{{{{3, 300}, {1, 12}, {}, {}}}}, Cell{{{{}, {}, {2, 0}, {2, 40}}}}};
    BOOST_TEST((monitoring::read_prof(text, 1, 2) == expected));
}

BOOST_AUTO_TEST_CASE(prof_refuses_what_it_cannot_place)
{
    for (const char* line : {"E\t1\t2\t3 bytes\t3 msgs sent", "E\t0\t1\t3 bytes\t3 msgs sent", "E\t1\t0\t3 bytes",
                             "C\t1\t0\t3 msgs\t3 bytes"}) {
        std::istringstream text(line);
        BOOST_CHECK_THROW(monitoring::read_prof(text, 1, 2), std::runtime_error);
    }
}

BOOST_AUTO_TEST_CASE(dump_is_read_in_both_spellings)
{
    std::istringstream text("OMPI_SPC_SEND -> 99\n[host:12] MPI_COMM_WORLD Rank 0:\n[host:12] OMPI_SPC_SEND -> 10\n"
                            "a warning about OMPI_MCA_btl and 3 more\n[host:12] MPI_COMM_WORLD Rank 1:\n"
                            "OMPI_BYTES_RECEIVED_USER -> 1000\nMPI_COMM_WORLD Rank 2:\n");
    const spc::Dump expected{{0, {{"SEND", 10}}}, {1, {{"BYTES_RECEIVED_USER", 1000}}}, {2, {}}};
    BOOST_TEST((spc::read_dump(text) == expected));
}

BOOST_AUTO_TEST_SUITE_END()
