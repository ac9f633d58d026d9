// The pure parts of the I/O cases: which combinations they take, who writes what, and the words for damage.
#include "harness/model/text.hpp"
#include "plugins/netcdf-parallel/damage.hpp"

#include <boost/test/unit_test.hpp>

#include <set>

using namespace mpitcheck;
using namespace mpitcheck::io;

namespace {

using Pairs = std::set<std::pair<std::string, std::string>>;

/// A value pairs with itself too. With `only_those`, with nothing else.
Pairs pairs_in(const std::vector<Combination>& combinations, bool only_those = false)
{
    Pairs pairs;
    for (const Combination& combination : combinations) {
        const std::vector<std::string> values = split(name_of(combination), '/');
        for (const std::string& first : values)
            for (const std::string& second : values)
                if (!only_those || first == second)
                    pairs.emplace(first, second);
    }
    return pairs;
}

void check_shares(const Division& division)
{
    std::multiset<int> written;
    std::set<int> read;
    for (int rank = 0; rank < division.ranks; ++rank) {
        BOOST_TEST_REQUIRE(share_of(rank, division).size() == share_of(0, division).size());
        for (const Box& box : share_of(rank, division))
            for (const int value : values_of(box, division.shape))
                written.insert(value);
        for (const Box& box : share_to_read(rank, division))
            for (const int value : values_of(box, division.shape))
                read.insert(value);
    }
    const std::vector<int> whole = values_of({{}, division.shape}, division.shape);
    BOOST_TEST_REQUIRE((written == std::multiset(whole.begin(), whole.end())));
    BOOST_TEST_REQUIRE(read.size() == whole.size());
}

} // namespace

BOOST_AUTO_TEST_SUITE(parallel_io)

BOOST_AUTO_TEST_CASE(a_few_combinations_have_every_pair_of_the_product)
{
    // Independent access does not go with one of the seven sets of hints.
    BOOST_TEST(all_combinations(false).size() == (2U * 7 - 1) * 2 * 4 * 3 * 3 * 3);
    for (const bool with_site_hints : {false, true}) {
        const std::vector<Combination> few = covering_pairs(with_site_hints);
        BOOST_TEST((pairs_in(few) == pairs_in(all_combinations(with_site_hints))));
        BOOST_TEST(few.size() < 45U);
        for (std::size_t format = 0; format < 6; ++format)
            BOOST_TEST((pairs_in(covering_values(few, format), true) == pairs_in(few, true)));
    }
}

BOOST_AUTO_TEST_CASE(every_element_is_written_once_and_is_read)
{
    for (const Extent& shape : {Extent{1, 1, 1}, Extent{3, 2, 211}, Extent{2, 5, 3}})
        for (const Layout layout : {Layout::slabs, Layout::blocks, Layout::strides, Layout::appends})
            for (const Idle idle : {Idle::none, Idle::first, Idle::last})
                for (int ranks = 1; ranks <= 7; ++ranks)
                    check_shares({shape, ranks, layout, idle, static_cast<std::size_t>(ranks)});
}

BOOST_AUTO_TEST_CASE(an_idle_rank_has_no_element)
{
    for (const Layout layout : {Layout::slabs, Layout::blocks, Layout::strides, Layout::appends})
        for (const auto& [idle, rank] : {std::pair(Idle::first, 0), std::pair(Idle::last, 2)})
            for (const Box& box : share_of(rank, {{3, 2, 211}, 3, layout, idle}))
                BOOST_TEST(elements(box.count) == 0U);
}

BOOST_AUTO_TEST_CASE(damage_is_told_in_bytes_and_by_its_writer)
{
    const Division division{{1, 1, 12}, 3, Layout::strides};
    const Box whole{{}, division.shape};
    std::vector<int> found = values_of(whole, division.shape);
    const std::string right = std::to_string(found[5]);
    found[5] = found[8] = 0;
    BOOST_TEST(describe_damage(whole, found, division) ==
               "8 bytes are zero from byte 20 to byte 35 of the variable; data[0][0][5], which rank 2 of the file "
               "wrote in its write 1 of 1, is 0, not " +
                   right);
}

BOOST_AUTO_TEST_SUITE_END()
