#include "harness/traffic/census.hpp"
#include "harness/traffic/matrix.hpp"
#include "harness/traffic/profile_files.hpp"

#include <boost/test/unit_test.hpp>
#include <nlohmann/json.hpp>

#include <malloc.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

using namespace mpitcheck;
namespace fs = std::filesystem;

namespace {

struct ProfileDirectory {
    std::string path = fs::temp_directory_path() / "mpitcheck-profile-XXXXXX";

    ProfileDirectory() { BOOST_REQUIRE(mkdtemp(path.data()) != nullptr); }
    ~ProfileDirectory()
    {
        std::error_code ignored;
        fs::remove_all(path, ignored);
    }

    std::string read(const std::string& name) const
    {
        std::ostringstream text;
        text << std::ifstream(path + "/" + name).rdbuf();
        return text.str();
    }
    std::string mat(const std::string& name) const { return read("monitoring_" + name + ".mat"); }
    long files() const { return std::distance(fs::directory_iterator(path), {}); }

    // Two ranks, with odd sums so that each division shows how it rounds.
    void write_example(const ProfileHeader& header) const
    {
        const Cell c00{{{{2, 9}, {1, 4}, {3, 30}, {5, 50}}}}, c01{{{{3, 301}, {1, 8}, {2, 16}, {1, 8}}}};
        const Cell c10{{{{2, 20}, {0, 0}, {1, 0}, {1, 5}}}}, c11{};
        ProfileWriter writer(path, header);
        writer.add_rank({c00, c01}, {c00, c10});
        writer.add_rank({c10, c11}, {c01, c11});
        writer.finish();
    }
};

ProfileHeader header_for(int ranks)
{
    ProfileHeader header;
    header.ranks = ranks;
    header.source = "pmpi";
    return header;
}

Census monitored_pair()
{
    Census census;
    census.ranks = census.ranks_using_monitoring = 2;
    return census;
}

bool mentions(const ProfileHeader& header, const std::string& text)
{
    return header.notes.size() == 1 && header.notes[0].find(text) != std::string::npos;
}

} // namespace

BOOST_AUTO_TEST_SUITE(traffic)

BOOST_FIXTURE_TEST_CASE(mat_files_halve_both_directions_and_keep_the_diagonal, ProfileDirectory)
{
    write_example(header_for(2));
    BOOST_TEST(files() == 13);
    BOOST_TEST(mat("pml_msg") == "2 2 \n2 0 \n");
    BOOST_TEST(mat("pml_size") == "9 160 \n160 0 \n");
    BOOST_TEST(mat("pml_avg") == "0 80 \n80 0 \n");
    BOOST_TEST(mat("coll_msg") == "1 0 \n0 0 \n");
    BOOST_TEST(mat("coll_size") == "4 4 \n4 0 \n");
    BOOST_TEST(mat("coll_avg") == "0 0 \n0 0 \n");
    BOOST_TEST(mat("osc_msg") == "3 2 \n2 0 \n");
    BOOST_TEST(mat("osc_size") == "30 14 \n14 0 \n");
    BOOST_TEST(mat("osc_avg") == "0 7 \n7 0 \n");
    BOOST_TEST(mat("all_msg") == "0 4 \n4 0 \n");
    BOOST_TEST(mat("all_size") == "0 178 \n178 0 \n");
    BOOST_TEST(mat("all_avg") == "0 44 \n44 0 \n");
}

BOOST_FIXTURE_TEST_CASE(json_keeps_direction, ProfileDirectory)
{
    ProfileHeader header = header_for(2);
    header.library = "a \"quoted\" \xff name";
    write_example(header);
    const auto json = nlohmann::json::parse(read("profile.json"));
    BOOST_TEST(json["pml"].dump() == R"({"bytes":[[9,301],[20,0]],"messages":[[2,3],[2,0]]})");
    BOOST_TEST(json["coll"].dump() == R"({"bytes":[[4,8],[0,0]],"messages":[[1,1],[0,0]]})");
    BOOST_TEST(json["osc"]["sent"].dump() == R"({"bytes":[[30,16],[0,0]],"messages":[[3,2],[1,0]]})");
    BOOST_TEST(json["osc"]["received"].dump() == R"({"bytes":[[50,8],[5,0]],"messages":[[5,1],[1,0]]})");
}

BOOST_FIXTURE_TEST_CASE(what_was_not_measured_is_absent, ProfileDirectory)
{
    write_example(header_for(2));
    ProfileHeader header = header_for(2);
    header.measured[Channel::pml] = false;
    prepare_profile_directory(path);
    write_example(header);
    BOOST_TEST(nlohmann::json::parse(read("profile.json"))["pml"].is_null());
    BOOST_TEST(!fs::exists(path + "/monitoring_pml_msg.mat"));
    BOOST_TEST(!fs::exists(path + "/monitoring_all_msg.mat"));
    BOOST_TEST(files() == 7);
}

BOOST_FIXTURE_TEST_CASE(an_unfinished_profile_leaves_nothing, ProfileDirectory)
{
    {
        ProfileWriter writer(path, header_for(2));
        BOOST_CHECK_THROW(writer.add_rank(TrafficLine(3), TrafficLine(2)), std::runtime_error);
        writer.add_rank(TrafficLine(2), TrafficLine(2));
        BOOST_CHECK_THROW(writer.finish(), std::runtime_error);
    }
    BOOST_TEST(files() == 0);
}

BOOST_FIXTURE_TEST_CASE(a_full_disk_is_named, ProfileDirectory)
{
    fs::create_symlink("/dev/full", path + "/monitoring_osc_size.mat.part");
    BOOST_CHECK_EXCEPTION(write_example(header_for(2)), std::runtime_error, [](const std::runtime_error& error) {
        return std::string(error.what()).ends_with("monitoring_osc_size.mat: No space left on device");
    });
    BOOST_TEST(files() == 0);
}

BOOST_FIXTURE_TEST_CASE(the_writer_holds_no_matrix, ProfileDirectory)
{
    constexpr int ranks = 300;
    const auto allocated = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
    const TrafficLine line(ranks, Cell{{{{1, 1}, {1, 1}, {1, 1}, {1, 1}}}});
    ProfileWriter writer(path, header_for(ranks));
    const std::size_t before = allocated();
    for (int rank = 0; rank < ranks; ++rank)
        writer.add_rank(line, line);
    BOOST_TEST(allocated() < before + std::size_t{ranks} * ranks);
    writer.finish();
    BOOST_TEST(mat("all_msg").size() == ranks * (2 * ranks + 1));
}

BOOST_AUTO_TEST_CASE(silent_monitoring_is_no_measurement)
{
    Census census = monitored_pair();
    census.by_wrappers[Channel::pml] = {5, 50};
    const ProfileHeader header = assess(census);
    BOOST_TEST(!header.measured[Channel::pml]);
    BOOST_TEST(header.measured[Channel::coll]);
    BOOST_TEST(mentions(header, "none of the program's 5 messages"));
}

BOOST_AUTO_TEST_CASE(one_rank_without_a_pvar_voids_its_channel)
{
    Census census = monitored_pair();
    census.ranks_without_pvars[Channel::osc_sent] = 1;
    BOOST_TEST(!assess(census).measured[Channel::osc_sent]);
    BOOST_TEST(mentions(assess(census), "osc_monitoring_messages_sent_count"));
}

BOOST_AUTO_TEST_CASE(disagreeing_sources_are_noted)
{
    Census census = monitored_pair();
    census.by_wrappers[Channel::pml] = {5, 50};
    census.by_monitoring[Channel::pml] = {5, 30};
    BOOST_TEST(assess(census).measured[Channel::pml]);
    BOOST_TEST(mentions(assess(census), "counted 5 messages, 30 bytes"));
}

BOOST_AUTO_TEST_CASE(wrappers_that_missed_calls_claim_nothing)
{
    for (auto flaw : {&Census::ranks_spoiled, &Census::ranks_with_unseen_fortran, &Census::ranks_using_monitoring}) {
        Census census;
        census.ranks = 2;
        BOOST_TEST(assess(census).notes.empty());
        census.*flaw = 1;
        BOOST_TEST((assess(census).measured == PerChannel<bool>{}));
        BOOST_TEST(mentions(assess(census), "nothing was measured"));
    }
}

BOOST_AUTO_TEST_SUITE_END()
