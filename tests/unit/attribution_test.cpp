// Each pass of attribution, and what it asks to be launched.
#include "tests/unit/bench.hpp"

using namespace mpitcheck;
using namespace mpitcheck::records;

BOOST_FIXTURE_TEST_SUITE(attribution, Bench)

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

BOOST_AUTO_TEST_CASE(layers_are_cleared_only_by_a_plain_case_that_fails_alike)
{
    info("p/a").plain_case = "p/control";
    info("p/a").layers = "the layers";
    info("p/control").rules = {"a"};
    const std::string other =
        line(message::Found{{.rule = "a", .level = Level::must, .subject = "w", .actual = "bad"}});
    launch({a}, {start + begin(0) + wrong("a") + other + end() + closed});
    BOOST_TEST_REQUIRE(asked().at(0).job.id == "p/control");
    launch(asked(), {start + begin(0) + wrong("a") + end() + closed});
    const std::vector<Finding> findings = run().cases.at(0).findings;
    BOOST_TEST(findings.at(0).detail == "p/control fails alike, so the layers are not at fault");
    BOOST_TEST((findings.at(1).detail.empty() && status() == "fail"));
}

BOOST_AUTO_TEST_CASE(a_broken_step_is_left_to_its_owner)
{
    launch({a}, {start + begin(0) + wrong("b") + line(message::End{.outcome = Outcome::aborted}) + closed});
    BOOST_TEST_REQUIRE(asked().at(0).job.id == "p/b");
    launch({b}, {start + begin(0) + wrong("b") + end("b") + closed});
    BOOST_TEST((status() == "skip" && mentions(run().cases[0].reason, "see p/b")));
    BOOST_TEST((run().cases.at(1).id == "p/b" && run().cases.at(1).unplanned && code() == exit_unexpected));
}

BOOST_AUTO_TEST_CASE(but_is_not_lost_if_the_owner_does_not_see_it)
{
    launch({a, b}, {start + begin(0) + wrong("b") + end() + begin(1, true) + end("b") + closed});
    BOOST_TEST((status() == "fail" && asked().empty()));
}

BOOST_AUTO_TEST_CASE(what_also_fails_without_the_tool_interface_is_no_finding)
{
    plan.description.cases[0].control = "p/control";
    launch({a}, {start + begin(0) + wrong("a") + end() + closed});
    launch(asked(), {start + begin(0) + wrong("c") + end() + closed});
    BOOST_TEST((status() == "skip" && run().must.broken.empty() && code() != exit_unexpected));
    BOOST_TEST(run().cases[0].set_aside.at(0).other_case == "p/control");
}

BOOST_AUTO_TEST_CASE(a_finding_accuses_only_once_its_control_has_passed)
{
    plan.description.cases[0].control = "p/control";
    launch({a}, {start + begin(0) + wrong("a") + end() + closed});
    BOOST_TEST((status() == "error" && run().must.broken.empty()));
    launch(asked(), {start + begin(0) + end() + closed});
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

BOOST_AUTO_TEST_CASE(an_owner_that_only_warns_stands_for_no_failure)
{
    launch({a}, {start + begin(0) + wrong("b") + end() + closed});
    const std::string advice =
        line(message::Found{{.rule = "b", .level = Level::should, .subject = "v", .actual = "bad"}});
    launch(asked(), {start + begin(0) + advice + end("b") + closed});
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
    launch(asked(), {start + begin(0) + crash("c")}, died);
    BOOST_TEST((status() == "warn" && run().must.broken.empty() && code() == exit_ok));
    BOOST_TEST(mentions(run().cases[0].findings.at(0).doubt, "p/control"));
}

BOOST_AUTO_TEST_CASE(a_failure_to_start_is_an_error_where_plain_mpi_cannot_start_either)
{
    info("p/a").lifecycle = Lifecycle::bare;
    launch({a}, {start + begin(0) + crash("a", 1, "MPI_Init", "")}, died);
    BOOST_TEST_REQUIRE(asked().at(0).job.id == "harness/lifecycle/workload");
    launch(asked(), {start + crash(launch_rule, 1, "MPI_Init_thread", "")}, died);
    BOOST_TEST((code() == exit_unjudged && run().must.broken.empty()));
    BOOST_TEST(mentions(run().cases[0].reason, "MPI did not start (MPI_Init_thread SIGSEGV): the launcher's words"));
}

BOOST_AUTO_TEST_CASE(and_a_finding_where_it_can)
{
    info("p/a").lifecycle = Lifecycle::bare;
    launch({a}, {start + begin(0) + crash("a", 1, "MPI_Init", "")}, died);
    launch(asked(), {start + begin(0) + end(teardown_rule) + closed});
    BOOST_TEST((status() == "crash" && code() == exit_unexpected));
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
        BOOST_TEST_REQUIRE(asked().at(0).job.id == "harness/lifecycle/world");
        launch(asked(), {start + begin(0) + end(teardown_rule) + closing});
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
    BOOST_TEST((with(Status::crash) == "harness/lifecycle/world " && asked().empty()));
}

BOOST_AUTO_TEST_CASE(the_suspects_run_alone_once_it_has_come_back_in_their_company)
{
    run_lifecycle(closed);
    launch(asked(), {start + begin(0) + end(teardown_rule) + closed});
    launch(follow_ups(store).at(1), {start + begin(0) + end() + begin(1, true) + end("b") + crash_while_closing()},
           died);
    BOOST_TEST(asked().size() == 2U);
    run_alone(a, closed);
    run_alone(b, closed);
    BOOST_TEST((with(Status::crash) == "harness/lifecycle/world " && asked().empty()));
}

BOOST_AUTO_TEST_CASE(it_goes_to_the_case_that_causes_it_alone)
{
    run_lifecycle(closed);
    run_alone(a, closed);
    run_alone(b, crash_while_closing());
    BOOST_TEST((with(Status::crash) == "p/b " && with(Status::pass) == "p/a " && run().cases.size() == 2));
    BOOST_TEST((run().must.broken == std::vector<std::string>{"b"} && asked().empty()));
}

BOOST_AUTO_TEST_CASE(it_is_undecided_until_it_comes_back)
{
    run_lifecycle(closed);
    BOOST_TEST((with(Status::warn) == "harness/lifecycle/world " && code() == exit_unjudged));
}

BOOST_AUTO_TEST_CASE(it_is_no_finding_after_a_case_that_could_not_go_on)
{
    Bench bench;
    bench.launch({a}, {start + begin(0) + line(message::End{.outcome = Outcome::error}) + crash_while_closing()}, died);
    BOOST_TEST((bench.code() == exit_unjudged && !bench.run().has_new_failure()));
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
