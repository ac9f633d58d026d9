#include "harness/plan/baseline_file.hpp"
#include "harness/plan/baseline_text.hpp"
#include "harness/plan/grouping.hpp"
#include "harness/plan/selection.hpp"
#include "harness/schedule/room.hpp"
#include "tests/unit/helpers.hpp"

using namespace mpitcheck;

namespace {

const std::string suite_text = R"([[run]]
cases = ["p/*"]
np = [2]
params = { messages = 10 }
env = { A = "all" }
required = true

[[expect]]
case = "p/a"
rank = 0
value = "bytes"
equals = 1000
)";

const std::string baseline_text = R"(family = "openmpi"
versions = ">=4.1, <4.2"

[[known]]
rule = "r"
actual = "say \"no\" \\*"
case = "p/*"
reason = "Why."
flaky = true
)";

std::string suite_refusal(const std::string& text)
{
    return refusal([&] { parse_suite(text, "s.toml", "/nonexistent"); });
}

std::vector<CaseInfo> cases()
{
    return {{.id = "p/a", .parameters = {{"messages", "1", true, 0, 100}}},
            {.id = "p/b", .min_ranks = 3},
            {.id = "p/tool", .lifecycle = Lifecycle::tool, .max_ranks = 1},
            {.id = "p/tool2", .lifecycle = Lifecycle::tool, .max_ranks = 1},
            {.id = "q/alone", .alone = true},
            {.id = "q/bare", .lifecycle = Lifecycle::bare},
            {.id = "q/control", .auxiliary = true}};
}

} // namespace

BOOST_AUTO_TEST_SUITE(plan)

BOOST_AUTO_TEST_CASE(a_suite_becomes_jobs)
{
    const Selection selection{.suites = {parse_suite(suite_text, "s.toml", "")}, .env = {{"B", "1"}}};
    const std::vector<Job> jobs = select_jobs(selection, {.cases = cases()}, {}, {});
    BOOST_TEST_REQUIRE(jobs.size() == 4U);
    BOOST_TEST((jobs[0].np == 2 && jobs[0].required && jobs[0].params == Settings{{"messages", "10"}}));
    BOOST_TEST((jobs[0].env == Settings{{"A", "all"}, {"B", "1"}}));
    BOOST_TEST(jobs[1].skip == "needs at least 3 ranks");
    BOOST_TEST((jobs[2].np == 1 && jobs[2].skip.empty()));
}

BOOST_AUTO_TEST_CASE(patterns_pass_over_auxiliary_cases_and_name_absent_plugins)
{
    BOOST_TEST(select_jobs({.cases = {"q/*"}}, {.cases = cases()}, {}, {}).size() == 2U);
    BOOST_TEST(select_jobs({.cases = {"q/control"}}, {.cases = cases()}, {}, {}).size() == 1U);
    BOOST_TEST(select_jobs({.cases = {"io/*"}}, {.cases = cases()}, {}, {{"io", "no netCDF"}}).at(0).skip ==
               "not built: no netCDF");
}

BOOST_AUTO_TEST_CASE(only_cases_that_can_share_a_launch_do)
{
    std::vector<Entry> entries;
    for (const CaseInfo& info : cases())
        entries.push_back({{info.id}});
    const std::vector<Launch> launches = group_entries(entries, cases(), {});
    BOOST_TEST_REQUIRE(launches.size() == 5U);
    BOOST_TEST((launches[0].entries.size() == 2 && !launches[0].entries[0].fork));
    BOOST_TEST((launches[1].entries.size() == 2 && launches[1].entries[0].fork));
    for (const Launch& launch : group_entries(entries, cases(), {.isolate = true}))
        BOOST_TEST((launch.entries.size() == 1 && !launch.entries[0].fork));
}

BOOST_AUTO_TEST_CASE(shards_hold_every_job_once)
{
    const std::vector<Job> jobs = select_jobs({.cases = {"*"}, .repeat = 2}, {.cases = cases()}, {}, {});
    std::multiset<std::pair<std::string, int>> seen;
    for (int shard = 1; shard <= 4; ++shard)
        for (const Job& job : shard_of(jobs, shard, 4))
            seen.emplace(job.id, job.repeat);
    BOOST_TEST(seen.size() == jobs.size());
    for (const Job& job : jobs)
        BOOST_TEST(seen.count({job.id, job.repeat}) == 1U);
}

BOOST_AUTO_TEST_CASE(a_bad_suite_gets_line_and_cause)
{
    for (const auto& [text, message] : std::initializer_list<std::pair<std::string, std::string>>{
             {"", "s.toml:1: the suite has no"},
             {"[[run]\n", "s.toml:1: "},
             {"[run]\ncases = ['a']", "s.toml:1: write each 'run' as a [[run]] table"},
             {"[[run]]\nnp = [2]", "s.toml:1: [[run]] needs 'cases'"},
             {"[[run]]\ncases = ['a']\nnp = [0]", "s.toml:3: 'np' takes whole numbers from 1"},
             {"[[run]]\ncases = ['a']\nrequired = 'yes'", "s.toml:3: 'required' must be true or false"},
             {"[[expect]]\ncase = 'a'\nvalue = 'v'", "s.toml:3: 'value' needs one of"},
             {"[[expect]]\ncase = 'a'\nvalue = 'v'\nmin = 2\nmax = 1", "s.toml:4: 'min' is above 'max'"},
             {"[[expect]]\ncase = 'a'\ncall = 'c'\nequals = 1", "s.toml:4: 'equals' goes with 'value'"},
             {"\ninclude = ['absent.toml']", "s.toml:2: absent.toml: cannot read"},
             {"\xff\xfe[", "s.toml:1: the file is UTF-16"}})
        BOOST_TEST(suite_refusal(text).substr(0, message.size()) == message);
}

BOOST_AUTO_TEST_CASE(deep_nesting_is_refused)
{
    std::string dotted;
    for (int i = 0; i < 200000; ++i)
        dotted += "a.";
    BOOST_TEST(mentions(suite_refusal(dotted + "a = 1"), "nested deeper"));
    BOOST_TEST(mentions(suite_refusal("a = " + std::string(200000, '[')), "s.toml:1: "));
}

BOOST_AUTO_TEST_CASE(a_baseline_is_written_as_it_is_read)
{
    BOOST_TEST(format_baseline(parse_baseline(baseline_text, "b.toml")) == baseline_text);
}

BOOST_AUTO_TEST_CASE(mangled_files_are_read_or_refused_with_their_place)
{
    std::mt19937 random(2);
    for (int round = 0; round < 3000; ++round) {
        const std::string of_suite = suite_refusal(mangled(suite_text, random));
        BOOST_TEST((of_suite == "accepted" || of_suite.starts_with("s.toml:")), of_suite);
        const std::string of_baseline = refusal([&] { parse_baseline(mangled(baseline_text, random), "b.toml"); });
        BOOST_TEST((of_baseline == "accepted" || of_baseline.starts_with("b.toml:")), of_baseline);
    }
}

BOOST_AUTO_TEST_CASE(ranks_fit_the_slots_and_too_many_take_them_all)
{
    Room room(4, 4);
    BOOST_TEST(room.fits({9}));
    room.enter({3});
    BOOST_TEST((room.fits({1}) && !room.fits({2}) && !room.fits({9})));
    room.leave({3});
    room.enter({9});
    BOOST_TEST(!room.fits({1}));
    room.leave({9});
    BOOST_TEST(room.fits({4}));
}

BOOST_AUTO_TEST_CASE(ranks_share_cores_up_to_the_slots)
{
    Room room(2, 4);
    for (int launch = 0; launch < 2; ++launch) {
        BOOST_TEST(room.fits({2}));
        room.enter({2});
        BOOST_TEST(room.is_crowded() == (launch > 0));
    }
    BOOST_TEST(!room.fits({1}));
}

BOOST_AUTO_TEST_CASE(many_cases_on_several_ranks_keep_their_cores)
{
    const Description target{{.family = "openmpi"}, {{.id = "p/a"}, {.id = "p/b"}}};
    BOOST_TEST(demand_of({.np = 2, .entries = {{{"p/a"}}, {{"p/b"}}}}, target).undisturbed);
    BOOST_TEST(!demand_of({.np = 2, .entries = {{{"p/a"}}}}, target).undisturbed);
    BOOST_TEST(!demand_of({.np = 1, .entries = {{{"p/a"}}, {{"p/b"}}}}, target).undisturbed);
}

BOOST_AUTO_TEST_CASE(no_core_is_shared_while_a_race_runs)
{
    Launch launch{.np = 1, .entries = {{{"p/plain"}}, {{"p/race"}}}};
    const Description target{{.family = "openmpi"}, {{.id = "p/plain"}, {.id = "p/race", .race = true}}};
    const Demand race = demand_of(launch, target);
    launch.entries.pop_back();
    const Demand plain = demand_of(launch, target);

    Room room(2, 4);
    room.enter(race);
    room.enter(plain);
    BOOST_TEST(!room.fits(plain));
    room.leave(race);
    room.enter(plain);
    BOOST_TEST((room.fits(plain) && !room.fits(race)));
}

BOOST_AUTO_TEST_SUITE_END()
