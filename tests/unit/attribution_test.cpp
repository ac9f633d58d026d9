// Each pass of attribution, and what it asks to be launched.
#include "tests/unit/bench.hpp"

using namespace mpitcheck;
using namespace mpitcheck::records;

BOOST_FIXTURE_TEST_SUITE(attribution, Bench)

BOOST_AUTO_TEST_CASE(a_new_finding_from_a_shared_process_is_confirmed_and_a_known_one_is_not)
{
    launch({a}, {start + begin(0, true) + wrong("a") + end() + closed});
    const std::vector<Entry> asked = follow_ups(store);
    BOOST_TEST_REQUIRE((asked.size() == 1 && asked[0].confirming));
    plan.baseline.known = {{.rule = "a", .actual = "bad"}};
    BOOST_TEST(follow_ups(store).empty());
    BOOST_TEST((code() == exit_ok && run().must.broken.size() == 1));
    plan.baseline = {};
    launch(asked, {start + begin(0) + end() + closed});
    BOOST_TEST((status() == "warn" && run().must.broken.empty() && follow_ups(store).empty()));
    BOOST_TEST((code() == exit_ok && code(true) == exit_unexpected));
}

/// Two cases own rule a, and both find it broken in the process that they share.
struct SeenTwice : Bench {
    void run_both(const std::string& second_call = "")
    {
        info("p/b").rules = {"a"};
        plan.jobs.push_back(b.job);
        launch({a, b}, {start + begin(0, true) + wrong("a") + end() + begin(1, true) + wrong("a", second_call) + end() +
                        closed});
    }
};

BOOST_FIXTURE_TEST_CASE(one_confirmation_stands_for_the_same_finding_in_other_cases, SeenTwice)
{
    run_both();
    BOOST_TEST_REQUIRE(follow_ups(store).size() == 1U);
    launch(follow_ups(store), {start + begin(0) + wrong("a") + end() + closed});
    BOOST_TEST(follow_ups(store).empty());
    BOOST_TEST((status() == "fail" && run().cases.at(1).status == Status::fail));
}

BOOST_FIXTURE_TEST_CASE(a_refutation_stands_for_no_other_case, SeenTwice)
{
    run_both();
    launch(follow_ups(store), {start + begin(0) + end() + closed});
    BOOST_TEST_REQUIRE(follow_ups(store).at(0).job.id == "p/b");
    launch(follow_ups(store), {start + begin(0) + wrong("a") + end() + closed});
    BOOST_TEST((status() == "warn" && run().cases.at(1).status == Status::fail));
}

BOOST_FIXTURE_TEST_CASE(another_finding_gets_its_own_confirmation, SeenTwice)
{
    run_both("g");
    BOOST_TEST(follow_ups(store).size() == 2U);
}

BOOST_AUTO_TEST_CASE(a_control_leads_only_if_many_cases_name_it)
{
    for (int i = 0; i <= 10; ++i) {
        BOOST_TEST(leading_controls(store).empty());
        const std::string id = "p/order" + std::to_string(i);
        plan.description.cases.push_back({.id = id, .control = "p/control"});
        plan.jobs.push_back({.id = id, .np = 2});
        plan.jobs.push_back({.id = id, .np = 2, .repeat = 1});
    }
    const std::vector<Job> controls = leading_controls(store);
    BOOST_TEST_REQUIRE(controls.size() == 1U);
    BOOST_TEST((controls[0].id == "p/control" && controls[0].np == 2));
}

BOOST_AUTO_TEST_CASE(a_failed_control_skips_its_cases_only_on_as_many_ranks_and_where_mpi_starts)
{
    info("p/a").control = "p/control";
    info("p/control").lifecycle = Lifecycle::bare;
    plan.jobs.push_back({"p/a", 2});
    launch({{{"p/control"}}}, {start + begin(0) + crash("c")}, died);
    BOOST_TEST(status() == "error");
    launch({{{"p/b", 2}}}, {start + begin(0) + end("b") + closed, start + begin(0) + end("b") + closed});
    BOOST_TEST((status() == "skip" && mentions(run().cases[0].reason, "without MPI_T; see p/control")));
    BOOST_TEST(name_of(run().cases.at(1).status) == "error");
}

BOOST_AUTO_TEST_CASE(a_step_that_was_only_slow_is_no_hang_even_in_a_race)
{
    info("p/a").quick_steps = info("p/a").race = true;
    const std::string hang =
        line(message::Death{.outcome = Outcome::timeout, .finding = {.rule = "a", .subject = "v"}});
    launch({{.job = a.job, .timeout = 60, .step_limit = 1}}, {start + begin(0) + hang}, died);
    const std::vector<Entry> asked = follow_ups(store);
    BOOST_TEST_REQUIRE((asked.size() == 1 && asked[0].confirming));
    launch(asked, {start + begin(0) + end() + closed});
    BOOST_TEST((status() == "warn" && code() == exit_ok));
}

BOOST_AUTO_TEST_CASE(layers_are_cleared_only_by_a_plain_case_that_fails_alike)
{
    info("p/a").plain_case = "p/control";
    info("p/a").layers = "the layers";
    info("p/control").rules = {"a"};
    const std::string other =
        line(message::Found{{.rule = "a", .level = Level::must, .subject = "w", .actual = "bad"}});
    launch({a}, {start + begin(0) + wrong("a") + other + end() + closed});
    BOOST_TEST_REQUIRE(follow_ups(store).at(0).job.id == "p/control");
    launch(follow_ups(store), {start + begin(0) + wrong("a") + end() + closed});
    const std::vector<Finding> findings = run().cases.at(0).findings;
    BOOST_TEST(findings.at(0).detail == "p/control fails alike, so the layers are not at fault");
    BOOST_TEST((findings.at(1).detail.empty() && status() == "fail"));
}

BOOST_AUTO_TEST_CASE(a_broken_step_is_left_to_its_owner)
{
    launch({a}, {start + begin(0) + wrong("b") + line(message::End{.outcome = Outcome::aborted}) + closed});
    BOOST_TEST_REQUIRE(follow_ups(store).at(0).job.id == "p/b");
    launch({b}, {start + begin(0) + wrong("b") + end("b") + closed});
    BOOST_TEST((status() == "skip" && mentions(run().cases[0].reason, "see p/b")));
    BOOST_TEST((run().cases.at(1).id == "p/b" && run().cases.at(1).unplanned && code() == exit_unexpected));
}

BOOST_AUTO_TEST_CASE(but_is_not_lost_if_the_owner_does_not_see_it)
{
    launch({a, b}, {start + begin(0) + wrong("b") + end() + begin(1, true) + end("b") + closed});
    BOOST_TEST((status() == "fail" && follow_ups(store).empty()));
}

BOOST_AUTO_TEST_CASE(what_also_fails_without_the_tool_interface_is_no_finding)
{
    plan.description.cases[0].control = "p/control";
    launch({a}, {start + begin(0) + wrong("a") + end() + closed});
    launch(follow_ups(store), {start + begin(0) + wrong("c") + end() + closed});
    BOOST_TEST((status() == "skip" && run().must.broken.empty() && code() != exit_unexpected));
    BOOST_TEST(run().cases[0].set_aside.at(0).other_case == "p/control");
}

BOOST_AUTO_TEST_CASE(a_finding_accuses_only_once_its_control_has_passed)
{
    plan.description.cases[0].control = "p/control";
    launch({a}, {start + begin(0) + wrong("a") + end() + closed});
    BOOST_TEST((status() == "error" && run().must.broken.empty()));
    launch(follow_ups(store), {start + begin(0) + end() + closed});
    BOOST_TEST(status() == "fail");
}

BOOST_AUTO_TEST_CASE(a_crash_that_the_plain_call_has_too_breaks_no_second_rule)
{
    launch({a}, {start + begin(0) + crash("a")}, died);
    launch({b}, {start + begin(0) + crash("b")}, died);
    BOOST_TEST(status() == "crash");
    plan.description.cases[1].scout = true;
    launch({b}, {start + begin(0) + crash("b")}, died);
    BOOST_TEST((status() == "skip" && run().must.broken == std::vector<std::string>{"b"}));
}

BOOST_AUTO_TEST_CASE(a_confirmation_that_breaks_keeps_what_it_found)
{
    launch({a}, {start + begin(0, true) + wrong("a") + end() + closed});
    launch(follow_ups(store),
           {start + begin(0) + wrong("a", "g") + line(message::End{.outcome = Outcome::error}) + closed});
    BOOST_TEST(std::ranges::count_if(run().cases[0].findings, &Finding::failing) == 2);
}

BOOST_AUTO_TEST_CASE(a_confirmation_that_left_the_subject_out_refutes_nothing)
{
    launch({a}, {start + begin(0, true) + wrong("a") + end() + closed});
    const LaunchLog& early = launch(follow_ups(store), {start + begin(0) + crash("a")}, died);
    launch(continuation(store, early), {start + begin(0) + end() + closed});
    BOOST_TEST(std::ranges::count_if(run().cases[0].findings, &Finding::failing) == 2);
}

BOOST_AUTO_TEST_CASE(an_owner_that_only_warns_stands_for_no_failure)
{
    launch({a}, {start + begin(0) + wrong("b") + end() + closed});
    launch(follow_ups(store), {start + begin(0, true) + wrong("b") + end("b") + closed});
    launch(follow_ups(store), {start + begin(0) + end("b") + closed});
    BOOST_TEST((status() == "fail" && run().cases.at(1).status == Status::warn));
}

BOOST_AUTO_TEST_CASE(an_owner_in_another_phase_stands_for_nothing)
{
    info("p/b").lifecycle = Lifecycle::finalized;
    launch({a}, {start + begin(0) + crash("b")}, died);
    launch({b}, {start + begin(0) + crash("b")}, died);
    BOOST_TEST(status() == "crash");
}

BOOST_AUTO_TEST_CASE(another_failure_behind_a_failing_control_warns)
{
    info("p/a").control = "p/control";
    launch({a}, {start + begin(0) + wrong("a") + end() + closed});
    launch(follow_ups(store), {start + begin(0) + crash("c")}, died);
    BOOST_TEST((status() == "warn" && run().must.broken.empty() && code() == exit_ok));
    BOOST_TEST(mentions(run().cases[0].findings.at(0).doubt, "p/control"));
}

BOOST_AUTO_TEST_CASE(a_failure_to_start_is_an_error_where_plain_mpi_cannot_start_either)
{
    info("p/a").lifecycle = Lifecycle::bare;
    launch({a}, {start + begin(0) + crash("a", 1, "MPI_Init", "")}, died);
    BOOST_TEST_REQUIRE(follow_ups(store).at(0).job.id == "harness/lifecycle/workload");
    launch(follow_ups(store), {start + crash(launch_rule, 1, "MPI_Init_thread", "")}, died);
    BOOST_TEST((code() == exit_unjudged && run().must.broken.empty()));
    BOOST_TEST(mentions(run().cases[0].reason, "MPI did not start (MPI_Init_thread SIGSEGV): the launcher's words"));
}

BOOST_AUTO_TEST_CASE(and_a_finding_where_it_can)
{
    info("p/a").lifecycle = Lifecycle::bare;
    launch({a}, {start + begin(0) + crash("a", 1, "MPI_Init", "")}, died);
    launch(follow_ups(store), {start + begin(0) + end(teardown_rule) + closed});
    BOOST_TEST((status() == "crash" && code() == exit_unexpected));
}

BOOST_AUTO_TEST_CASE(ranks_that_are_only_found_standing_still_get_a_second_run)
{
    launch({a}, {start + begin(0)}, LaunchEnd{.stalled = true});
    BOOST_TEST_REQUIRE(follow_ups(store).size() == 1U);
    launch(follow_ups(store), {start + begin(0) + end() + closed});
    BOOST_TEST((status() == "warn" && code() == exit_ok));
}

BOOST_AUTO_TEST_SUITE_END()

namespace {

/// Two cases have run in one process, which then crashed in MPI_Finalize.
struct AfterBadClosing : Bench {
    AfterBadClosing()
    {
        plan.jobs = {{"p/a"}, {"p/b"}};
        launch({a, b}, {start + begin(0) + end() + begin(1, true) + end("b") + crash_while_closing()}, died);
    }

    /// The ids of the cases with that status, joined.
    std::string with(Status wanted) const
    {
        std::string ids;
        for (const CaseResult& result : run().cases)
            ids += result.status == wanted ? result.id + ' ' : "";
        return ids;
    }

    void run_lifecycle(const std::string& closing)
    {
        BOOST_TEST_REQUIRE(follow_ups(store).at(0).job.id == "harness/lifecycle/world");
        launch(follow_ups(store), {start + begin(0) + end(teardown_rule) + closing});
    }

    void run_alone(const Entry& entry, const std::string& closing)
    {
        launch({{.job = entry.job, .confirming = true}}, {start + begin(0) + end() + closing});
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(teardown_blame, AfterBadClosing)

BOOST_AUTO_TEST_CASE(without_a_control_it_is_the_lifecycles)
{
    BOOST_TEST(with(Status::crash) == "harness/lifecycle/world ");
}

BOOST_AUTO_TEST_CASE(and_so_it_is_if_the_control_has_it_too)
{
    run_lifecycle(crash_while_closing());
    BOOST_TEST((with(Status::crash) == "harness/lifecycle/world " && follow_ups(store).empty()));
}

BOOST_AUTO_TEST_CASE(it_stands_until_every_suspect_has_run_alone)
{
    run_lifecycle(closed);
    BOOST_TEST(follow_ups(store).size() == 2U);
    run_alone(a, closed);
    BOOST_TEST(with(Status::crash) == "harness/lifecycle/world ");
}

BOOST_AUTO_TEST_CASE(it_goes_to_the_case_that_causes_it_alone)
{
    run_lifecycle(closed);
    run_alone(a, closed);
    run_alone(b, crash_while_closing());
    BOOST_TEST((with(Status::crash) == "p/b " && with(Status::pass) == "p/a " && run().cases.size() == 2));
    BOOST_TEST((run().must.broken == std::vector<std::string>{"b"} && follow_ups(store).empty()));
}

BOOST_AUTO_TEST_CASE(it_only_warns_if_no_case_causes_it_alone)
{
    run_lifecycle(closed);
    run_alone(a, closed);
    run_alone(b, closed);
    BOOST_TEST((with(Status::warn) == "harness/lifecycle/world " && code() == exit_ok));
}

BOOST_AUTO_TEST_CASE(another_failure_of_the_control_does_not_stand_for_it)
{
    run_lifecycle(teardown + wrong("a", "MPI_T_finalize") + line(message::Closed{}));
    run_alone(a, closed);
    run_alone(b, crash_while_closing());
    BOOST_TEST((with(Status::crash) == "p/b " && with(Status::fail) == "harness/lifecycle/world "));
}

BOOST_AUTO_TEST_CASE(a_fork_that_fails_twice_as_it_closes_reports_both)
{
    Bench bench;
    bench.launch({{.job = a.job, .fork = true}},
                 {start + begin(0, true) + end() + line(message::Teardown{true}) + wrong("a") + crash("a") + closed});
    BOOST_TEST(bench.run().cases.at(1).findings.size() == 2U);
}

BOOST_AUTO_TEST_SUITE_END()
