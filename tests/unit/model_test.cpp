#include "harness/model/json.hpp"
#include "harness/model/result.hpp"
#include "harness/model/rule.hpp"
#include "harness/model/text.hpp"
#include "harness/model/version.hpp"
#include "tests/unit/helpers.hpp"

using namespace mpitcheck;

BOOST_AUTO_TEST_SUITE(model)

BOOST_AUTO_TEST_CASE(printable_keeps_text_and_escapes_the_rest)
{
    BOOST_TEST(printable("gr\xc3\xbcn \xe2\x82\xac") == "gr\xc3\xbcn \xe2\x82\xac");
    BOOST_TEST(printable("\x1b[0m\n\xff") == "\\x1b[0m\\x0a\\xff");
    BOOST_TEST(printable("\xc2\x9b \xc0\xaf \xed\xa0\x80 \xef\xbf\xbf \xe2\x82") ==
               "\\xc2\\x9b \\xc0\\xaf \\xed\\xa0\\x80 \\xef\\xbf\\xbf \\xe2\\x82");
}

BOOST_AUTO_TEST_CASE(any_bytes_come_back_from_json_once_they_are_printable)
{
    std::mt19937 random(1);
    for (int round = 0; round < 500; ++round) {
        const std::string text = printable(mangled("gr\xc3\xbcn \xe2\x82\xac \xf0\x9f\x98\x80 \\ \"", random));
        BOOST_TEST(printable(text) == text);
        BOOST_TEST(from_json<LaunchEnd>(to_json(LaunchEnd{.trouble = text}), "").trouble == text);
    }
}

BOOST_AUTO_TEST_CASE(a_star_also_matches_slashes)
{
    BOOST_TEST(glob_match("mpit-*/count", "mpit-vars/cvar/count"));
    BOOST_TEST(!glob_match("mpit-vars/cvar", "mpit-vars/cvar/count"));
    BOOST_TEST(glob_match(glob_escape("a*[1]"), "a*[1]"));
    BOOST_TEST(!glob_match(glob_escape("a*"), "ab"));
}

BOOST_AUTO_TEST_CASE(ranks_and_shell_words)
{
    BOOST_TEST(rank_ranges({0, 1, 2, 5, 7, 8}) == "0-2,5,7-8");
    BOOST_TEST(shell_join({"a/b=1", "two words", "it's", "x*"}) == "a/b=1 'two words' 'it'\\''s' 'x*'");
}

BOOST_AUTO_TEST_CASE(version_ranges)
{
    BOOST_TEST(in_range("4.1.4", ">=4.1, <4.2"));
    BOOST_TEST(!in_range("4.10.0", ">=4.1, <4.2"));
    BOOST_TEST(in_range("5.0.0rc3", "5.0"));
    BOOST_TEST(!in_range("4.0.7", ">=4.1"));
    BOOST_TEST(series_of("2021.17") == ">=2021.17, <2021.18");
    BOOST_TEST(mentions(refusal([] { in_range("4", "~4"); }), "'~4' is not a version condition"));
}

BOOST_AUTO_TEST_CASE(families_come_from_the_version_text)
{
    for (const auto& [text, family, version] : std::initializer_list<std::array<std::string, 3>>{
             {"Open MPI v4.1.4, package: Debian OpenMPI", "openmpi", "4.1.4"},
             {"MPICH Version:\t4.0.2\nMPICH Release date:\tThu", "mpich", "4.0.2"},
             {"MVAPICH2 Version      :\t2.3.7\nMPICH Version: 3.2", "mvapich", "2.3.7"},
             {"Intel(R) MPI Library 2021.17 for Linux* OS\n", "intel", "2021.17"},
             {"Intel(R) MPI Library 2019 Update 4 for Linux* OS\n", "intel", "2019.4"},
             {"MPI VERSION    : CRAY MPICH version 8.1.21 (ANL base 3.4a2)\n", "cray", "8.1.21"},
             {"FUJITSU MPI Library 4.0.0 (4.0.1fj4.0.0)", "fujitsu", "4.0.0"},
             {"Some MPI 7.1", "other", "7.1"}}) {
        BOOST_TEST(identify_library(text).family == family);
        BOOST_TEST(identify_library(text).version == version);
    }
}

BOOST_AUTO_TEST_CASE(a_rule_goes_by_the_claimed_version)
{
    const Rule rule{"r", Level::must, "3.1", "4.0", "14.3.7", "15.3.7"};
    BOOST_TEST(
        (!rule.applies_to("3.0") && rule.applies_to("3.1") && rule.applies_to("4.0") && !rule.applies_to("4.1")));
    BOOST_TEST(rule.section("3.1") == "MPI-3.1 14.3.7");
    BOOST_TEST(rule.section("4.0") == "MPI-4.0 15.3.7");
}

BOOST_AUTO_TEST_CASE(numbers_compare_exactly_across_types)
{
    BOOST_TEST(std::is_eq(compare(std::int64_t{3}, 3.0)));
    BOOST_TEST(std::is_lt(compare(std::int64_t{-1}, std::uint64_t{1} << 63U)));
    BOOST_TEST(std::is_lt(compare(std::int64_t{(1LL << 62) + 1}, std::uint64_t{(1ULL << 62U) + 2})));
    BOOST_TEST((compare(std::string("3"), std::int64_t{3}) == std::partial_ordering::unordered));
}

BOOST_AUTO_TEST_CASE(results_are_refused_when_newer_or_nested_too_deeply)
{
    BOOST_TEST(mentions(refusal([] { from_json<Results>(R"({"format": 2})", "f"); }), "f: format 2 is newer"));
    BOOST_TEST(mentions(refusal([] { from_json<Results>(std::string(100000, '['), "f"); }), "nested deeper"));
    BOOST_TEST(refusal([] { from_json<Results>(R"({"format": 1, "added_later": [1], "runs": []})", "f"); }) ==
               "accepted");
}

BOOST_AUTO_TEST_SUITE_END()
