#include "harness/judge/draft.hpp"
#include "harness/judge/expectations.hpp"
#include "harness/judge/known.hpp"
#include "tests/unit/bench.hpp"

using namespace mpitcheck;
using namespace mpitcheck::records;

BOOST_FIXTURE_TEST_SUITE(judge, Bench)

BOOST_AUTO_TEST_CASE(rules_count_by_what_was_checked)
{
    launch({a}, {start + begin(0) + end() + closed});
    BOOST_TEST(status() == "pass");
    BOOST_TEST((run().must.held == std::vector<std::string>{"a"} &&
                run().must.not_exercised == std::vector<std::string>{"b"}));
    BOOST_TEST(code() == exit_ok);
}

BOOST_AUTO_TEST_CASE(a_launcher_that_fails_after_clean_records_is_an_error)
{
    launch({a}, {start + begin(0) + end() + closed}, LaunchEnd{.code = 9});
    BOOST_TEST(status() == "error");
    BOOST_TEST(code() == exit_unjudged);
}

BOOST_AUTO_TEST_CASE(a_rank_without_records_is_an_error)
{
    plan.jobs = {{"p/a", 2}};
    launch({{plan.jobs[0]}}, {start + begin(0) + end() + closed});
    BOOST_TEST(mentions(run().cases[0].reason, "1 of 2 ranks wrote to the output directory: the launcher's words"));
}

BOOST_AUTO_TEST_CASE(only_the_first_death_fails_and_a_later_one_warns)
{
    plan.jobs = {{"p/a", 2}};
    launch({{plan.jobs[0]}}, {start + begin(0) + crash("b", 2), start + begin(0) + crash("a", 1)}, died);
    const std::vector<Finding> findings = run().cases[0].findings;
    BOOST_TEST_REQUIRE(findings.size() == 2U);
    BOOST_TEST((findings[0].rule == "a" && findings[0].rank == 1 && findings[0].failing()));
    BOOST_TEST((findings[1].rule == "b" && findings[1].unconfirmed()));
}

BOOST_AUTO_TEST_CASE(a_rank_that_had_not_begun_when_another_died_is_no_failure_to_start)
{
    plan.jobs = {{"p/a", 2}};
    launch({{plan.jobs[0]}}, {start, start + begin(0) + crash("a", 1)}, died);
    BOOST_TEST(status() == "crash");
    BOOST_TEST(code() == exit_unexpected);
}

BOOST_AUTO_TEST_CASE(a_launcher_that_fails_takes_no_finding_with_it)
{
    plan.jobs = {{"p/a"}, {"p/b"}};
    launch({a, b}, {start + begin(0) + wrong("a") + end() + begin(1, true) + end("b") + closed}, LaunchEnd{.code = 9});
    BOOST_TEST((status() == "fail" && run().cases[1].status == Status::error && code() == exit_unexpected));
}

BOOST_AUTO_TEST_CASE(an_interruption_takes_no_earlier_crash_with_it)
{
    plan.jobs = {{"p/a"}, {"p/b"}};
    launch({{.job = a.job, .fork = true}, b}, {start + begin(0, true) + crash("a", 1, "f", "") + begin(1)},
           LaunchEnd{.interrupted = true});
    BOOST_TEST((status() == "crash" && run().cases[1].status == Status::error));
}

BOOST_AUTO_TEST_CASE(a_death_is_filed_under_a_rule_of_the_claimed_version)
{
    catalogue.add("header\nold\tmust\t3.0\t3.1\t1\t-\tt\tf\tr\te\tn\n", "more");
    info("p/a").rules = {"old", "a"};
    launch({a}, {start + begin(0) + crash("old")}, died);
    BOOST_TEST((run().must.broken == std::vector<std::string>{"a"}));
}

BOOST_AUTO_TEST_CASE(a_stored_finding_does_not_outrank_its_rule)
{
    catalogue.add("header\nlowered\tshould\t3.0\t\t1\t1\tt\tf\tr\te\tn\n", "more");
    launch({a}, {start + begin(0) + wrong("lowered") + end() + closed});
    BOOST_TEST((status() == "warn" && code() == exit_ok));
}

BOOST_AUTO_TEST_CASE(a_baseline_that_names_a_released_rule_id_still_matches)
{
    const Baseline released{.known = {{.rule = "cvar.write.refusal-code", .actual = "SIGSEGV"},
                                      {.rule = "pvar.write.takes-effect", .actual = "MPI_ERR_INTERN"}}};
    BOOST_TEST(known_entry(released, {.id = "c"}, {.rule = "cvar.write.returns", .actual = "SIGSEGV"}) != nullptr);
    BOOST_TEST(known_entry(released, {.id = "c"}, {.rule = "pvar.write.succeeds", .actual = "MPI_ERR_INTERN"}) !=
               nullptr);
    BOOST_TEST(known_entry(released, {.id = "c"}, {.rule = "pvar.write.succeeds", .actual = "SIGSEGV"}) == nullptr);
}

BOOST_AUTO_TEST_CASE(an_entry_for_one_datatype_knows_no_other)
{
    const Baseline baseline{.known = {{.rule = "a", .actual = "bad", .datatype = "MPI_C_BOOL"}}};
    BOOST_TEST(known_entry(baseline, {.id = "c"}, {.rule = "a", .datatype = "MPI_C_BOOL", .actual = "bad"}) != nullptr);
    BOOST_TEST(known_entry(baseline, {.id = "c"}, {.rule = "a", .datatype = "MPI_INT", .actual = "bad"}) == nullptr);
}

BOOST_AUTO_TEST_CASE(a_finding_of_all_ranks_is_one)
{
    plan.jobs = {{"p/a", 3}};
    launch({{plan.jobs[0]}}, std::vector(3, start + begin(0) + wrong("a") + end() + closed));
    BOOST_TEST_REQUIRE(run().cases[0].findings.size() == 1U);
    BOOST_TEST((run().cases[0].findings[0].ranks == std::vector{0, 1, 2}));
}

BOOST_AUTO_TEST_CASE(a_sweep_resumes_ahead_of_the_cases_that_were_not_reached)
{
    const std::vector<Entry> rest = continuation(store, launch({a, b}, {start + begin(0) + crash("a")}, died));
    BOOST_TEST_REQUIRE(rest.size() == 2U);
    BOOST_TEST((rest[0].fatal_subjects == std::set<std::string>{"v"} && rest[1].job.id == "p/b"));
}

BOOST_AUTO_TEST_CASE(an_entry_is_fixed_only_where_what_it_names_was_checked)
{
    launch({a},
           {start + begin(0) +
            line(message::End{.checks = 1, .exercised = {{"a", 1}, {"c", 1}}, .subjects = {{"a", {"v"}}}}) + closed});
    plan.baseline.known = {
        {"seen", "a", "bad", "", "v"},     {"other subject", "a", "bad", "", "w"},
        {"other rule", "b", "bad"},        {"only built on", "c", "bad"},
        {"other case", "a", "bad", "q/*"}, {.where = "flaky", .rule = "a", .actual = "bad", .flaky = true}};
    BOOST_TEST_REQUIRE(run().fixed.size() == 1U);
    BOOST_TEST(run().fixed[0].where == "seen");
}

BOOST_AUTO_TEST_CASE(a_drafted_baseline_knows_the_run)
{
    launch({a}, {start + begin(0) + wrong("a") + crash("a")}, died);
    BOOST_TEST(code() == exit_unexpected);
    plan.baseline = draft_baseline(run(), {});
    BOOST_TEST((code(true) == exit_ok && run().cases[0].known));
}

BOOST_AUTO_TEST_CASE(an_expectation_holds_on_every_rank_that_it_matches)
{
    const std::vector<CaseResult> cases{{.id = "p/a",
                                         .status = Status::pass,
                                         .values = {{"n", 0, 1.0}, {"n", 1, std::int64_t{2}}},
                                         .calls = {{"f", "GOOD", 1, {0}, {"v"}}, {"f", "BAD", 1, {1}, {"w"}}}}};
    const auto unmet = [&](const Expectation& it) { return unmet_expectations({it}, cases).size(); };
    BOOST_TEST(unmet({.case_pattern = "p/*", .value = "n", .max = 1.5}) == 1U);
    BOOST_TEST(unmet({.case_pattern = "p/*", .rank = 0, .value = "n", .max = 1.5}) == 0U);
    BOOST_TEST(unmet({.case_pattern = "p/*", .rank = 2, .value = "n", .max = 1.5}) == 1U);
    BOOST_TEST(unmet({.case_pattern = "p/*", .value = "n", .one_of = {std::int64_t{1}, 2.0}}) == 0U);
    BOOST_TEST(unmet({.case_pattern = "p/*", .call = "f", .error_classes = {"GOOD"}}) == 1U);
    BOOST_TEST(unmet({.case_pattern = "p/*", .call = "f", .subject = "v", .error_classes = {"GOOD"}}) == 0U);
}

BOOST_AUTO_TEST_CASE(records_cut_anywhere_never_hide_a_finding_behind_a_pass)
{
    const std::string records = start + begin(0) + wrong("a") + end() + closed;
    for (std::size_t length = 0; length <= records.size(); ++length) {
        Bench bench;
        bench.launch({a}, {records.substr(0, length)}, std::nullopt);
        BOOST_TEST((bench.status() == "error" || bench.status() == "fail"), length);
    }
}

BOOST_AUTO_TEST_CASE(mangled_records_always_get_a_result)
{
    std::mt19937 random(3);
    plan.jobs = {{"p/a", 2}};
    const std::string records = start + begin(0) + wrong("a") + crash("b") + begin(0) + end() + closed;
    for (int round = 0; round < 2000; ++round) {
        Bench bench;
        bench.plan.jobs = plan.jobs;
        bench.launch({{plan.jobs[0]}}, {mangled(records, random), records});
        BOOST_TEST(bench.status() != "pass");
    }
}

BOOST_AUTO_TEST_SUITE_END()
