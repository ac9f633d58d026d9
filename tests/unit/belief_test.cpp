// When a failure is believed, and which tries that takes.
#include "harness/judge/attribution.hpp"
#include "tests/unit/bench.hpp"

using namespace mpitcheck;
using namespace mpitcheck::records;

namespace {

const std::string passes = start + begin(0) + end() + closed;

std::string hang(const std::string& call = "MPI_T_f", bool short_limit = false, const std::string& rule = "a")
{
    return line(
        message::Death{.outcome = Outcome::timeout,
                       .finding = {.rule = rule, .call = call, .actual = "timeout", .short_limit = short_limit}});
}

struct Retrying : Bench {
    /// Makes every retry that is asked for, with these records, and returns how many there were.
    int retry(const std::string& alone, const std::string& in_company)
    {
        int launches = 0;
        while (!follow_ups(store).empty()) {
            for (const Batch& batch : follow_ups(store)) {
                launch(batch, {batch.front().in_company ? in_company : alone});
                ++launches;
            }
        }
        return launches;
    }

    /// Two cases own rule a, and both find it broken in their forks.
    void fail_in_both(const std::string& second_call = "")
    {
        info("p/b").rules = {"a"};
        plan.jobs.push_back(b.job);
        launch(
            {{.job = a.job, .fork = true}, {.job = b.job, .fork = true}},
            {start + begin(0, true) + wrong("a") + end() + begin(1, true) + wrong("a", second_call) + end() + closed});
    }

    const std::string ahead = start + begin(0) + end("b") + begin(1, true);
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(belief, Retrying)

BOOST_AUTO_TEST_CASE(a_known_failure_is_tried_like_a_new_one)
{
    plan.baseline.known = {{.rule = "a", .actual = "bad"}};
    launch({b, a}, {ahead + wrong("a") + end() + closed});
    BOOST_TEST(retry(passes, ahead + end() + closed) == 7);
    BOOST_TEST(
        (status() == "warn" && run().must.undecided == std::vector<std::string>{"a"} && run().must.held.empty()));
    plan.baseline = {};
    BOOST_TEST((code() == exit_ok && code(true) == exit_unexpected));
}

BOOST_AUTO_TEST_CASE(a_crash_that_stays_away_is_unjudged_unless_it_is_known)
{
    launch({b, a}, {ahead + crash("a")}, died);
    retry(passes, ahead + end() + closed);
    BOOST_TEST((run().must.broken.empty() && code() == exit_unjudged));
    plan.baseline.known = {{.rule = "a", .actual = "SIGSEGV"}};
    BOOST_TEST(code() == exit_ok);
}

BOOST_AUTO_TEST_CASE(one_that_needs_the_cases_ahead_of_it_is_believed)
{
    launch({b, a}, {ahead + wrong("a") + end() + closed});
    retry(passes, ahead + wrong("a") + end() + closed);
    BOOST_TEST((status() == "fail" && code() == exit_unexpected));
}

BOOST_AUTO_TEST_CASE(so_is_one_that_two_launches_have)
{
    launch({b, a}, {ahead + wrong("a") + end() + closed});
    launch({b, {{.id = "p/a", .repeat = 1}}}, {ahead + wrong("a") + end() + closed});
    BOOST_TEST((status() == "fail" && asked().empty()));
}

BOOST_AUTO_TEST_CASE(unless_one_of_those_gave_up)
{
    const std::string after_a_wreck = start + begin(0) + line(message::End{.outcome = Outcome::aborted}) +
                                      begin(1, true) + wrong("a") + end() + closed;
    launch({b, a}, {after_a_wreck});
    retry(passes, after_a_wreck);
    BOOST_TEST((status() == "pass" && run().cases[0].set_aside.size() == 1));
}

BOOST_AUTO_TEST_CASE(what_only_forks_have_is_dismissed)
{
    const std::string forked = start + begin(0, true) + crash("a") + closed;
    launch({{.job = a.job, .fork = true}}, {forked});
    BOOST_TEST(retry(passes, forked) == 10);
    BOOST_TEST((status() == "pass" && code() == exit_ok));
}

BOOST_AUTO_TEST_CASE(a_crash_outside_the_tool_interface_must_come_twice)
{
    launch({a}, {start + begin(0) + crash("a", 1, "MPI_Send")}, died);
    launch(asked(), {passes});
    BOOST_TEST(code() == exit_unjudged);
    launch(asked(), {start + begin(0) + crash("a", 1, "MPI_Send")}, died);
    BOOST_TEST((code() == exit_unexpected && asked().empty()));
}

BOOST_AUTO_TEST_CASE(one_confirmation_stands_for_the_same_finding_in_other_cases)
{
    fail_in_both();
    BOOST_TEST(retry(start + begin(0) + wrong("a") + end() + closed, "") == 1);
    BOOST_TEST((status() == "fail" && run().cases.at(1).status == Status::fail));
}

BOOST_AUTO_TEST_CASE(and_under_other_settings)
{
    Job other = a.job;
    other.env = {{"SETTING", "1"}};
    plan.jobs.push_back(other);
    const std::string fails_in_fork = start + begin(0, true) + wrong("a") + end() + closed;
    for (const Job& job : {a.job, other})
        launch({{.job = job, .fork = true}}, {fails_in_fork});
    BOOST_TEST(retry(start + begin(0) + wrong("a") + end() + closed, "") == 1);
    BOOST_TEST((status() == "fail" && run().cases.back().status == Status::fail));
}

BOOST_AUTO_TEST_CASE(a_refutation_stands_for_no_other_case)
{
    fail_in_both();
    launch(asked(), {passes});
    BOOST_TEST((status() == "warn" && run().cases.at(1).status == Status::fail));
}

BOOST_AUTO_TEST_CASE(another_finding_gets_its_own_confirmation)
{
    fail_in_both("g");
    BOOST_TEST(asked().size() == 2U);
}

BOOST_AUTO_TEST_CASE(a_confirmation_that_breaks_keeps_what_it_found)
{
    launch({a}, {start + begin(0, true) + wrong("a") + end() + closed});
    launch(asked(), {start + begin(0) + wrong("a", "g") + line(message::End{.outcome = Outcome::error}) + closed});
    BOOST_TEST(std::ranges::count_if(run().cases[0].findings, &Finding::failing) == 2);
}

BOOST_AUTO_TEST_CASE(a_confirmation_that_left_the_subject_out_refutes_nothing)
{
    launch({a}, {start + begin(0, true) + wrong("a") + end() + closed});
    launch(asked(), {start + begin(0) + crash("a")}, died);
    BOOST_TEST_REQUIRE(asked().at(0).fatal_subjects.contains("v"));
    launch({asked().at(0)}, {passes});
    BOOST_TEST(std::ranges::count_if(run().cases[0].findings, &Finding::failing) == 2);
}

BOOST_AUTO_TEST_CASE(a_timeout_is_confirmed_at_once_even_in_a_race)
{
    info("p/a").race = true;
    BOOST_TEST(may_be_urgent(store, launch({a}, {start + begin(0) + hang()}, died)));
    launch(urgent_retry(store), {passes});
    BOOST_TEST((status() == "warn" && code() == exit_ok && confirmed_hangs(store).empty()));
    launch(urgent_retry(store), {start + begin(0) + hang()}, died);
    BOOST_TEST((status() == "timeout" && urgent_retry(store).empty() && confirmed_hangs(store).size() == 1));
}

BOOST_AUTO_TEST_CASE(a_short_limit_accuses_no_other_call_and_hides_no_hang)
{
    plan.baseline.known = {{.rule = "a", .actual = "timeout"}};
    launch({a}, {start + begin(0) + hang()}, died);
    launch(urgent_retry(store), {start + begin(0) + hang()}, died);
    launch({b}, {start + begin(0) + hang("MPI_T_g", true, "b")}, died);
    BOOST_TEST((run().must.undecided == std::vector<std::string>{"b"} && code() == exit_unjudged && asked().empty()));
    launch({b}, {start + begin(0) + hang("MPI_T_f", true, "b")}, died);
    BOOST_TEST(code() == exit_unexpected);
}

BOOST_AUTO_TEST_CASE(ranks_that_are_only_found_standing_still_get_a_second_run)
{
    launch({a}, {start + begin(0)}, LaunchEnd{.stalled = true});
    launch(urgent_retry(store), {passes});
    BOOST_TEST((status() == "warn" && code() == exit_ok));
}

BOOST_AUTO_TEST_CASE(a_control_that_fails_once_puts_nothing_in_doubt)
{
    info("p/a").control = "p/control";
    launch({a}, {start + begin(0) + wrong("a") + end() + closed});
    launch(asked(), {start + begin(0) + crash("c")}, died);
    launch(urgent_retry(store), {start + begin(0) + end("c") + closed});
    BOOST_TEST((status() == "fail" && !control_has_failed(a.job, store)));
}

BOOST_AUTO_TEST_SUITE_END()
