#include "harness/judge/expectations.hpp"
#include "harness/judge/known.hpp"
#include "harness/judge/stored_run.hpp"
#include "harness/judge/verdict.hpp"
#include "harness/model/json.hpp"
#include "tests/unit/helpers.hpp"

using namespace mpitcheck;

namespace {

const std::string start = to_json(Record{.type = RecordType::start, .text = "host"});
const std::string closed = to_json(Record{.type = RecordType::teardown}) + to_json(Record{.type = RecordType::closed});

std::string begin(int entry, bool shared = false)
{
    return to_json(Record{.type = RecordType::begin, .entry = entry, .shared = shared});
}

std::string end(const std::string& rule = "a")
{
    return to_json(Record{.type = RecordType::end, .checks = 1, .exercised = {{rule, 1}}});
}

std::string wrong(const std::string& rule)
{
    return to_json(Record{.type = RecordType::finding,
                          .finding = Finding{.rule = rule, .level = Level::must, .subject = "v", .actual = "bad"}});
}

std::string crash(const std::string& rule, double time = 1)
{
    return to_json(Record{.type = RecordType::death,
                          .resumable = true,
                          .outcome = Outcome::signal,
                          .finding = Finding{.rule = rule, .subject = "v", .call = "f", .actual = "SIGSEGV"},
                          .seconds = time});
}

/// A target whose case p/a owns rule a, and p/b rule b.
struct Bench {
    Bench()
    {
        catalogue.add("header\na\tmust\t3.0\t\t1\t1\tt\tf\tr\te\tn\nb\tmust\t3.0\t\t1\t1\tt\tf\tr\te\tn\n", "rules");
        plan.description = {{.standard = "4.0"},
                            {{.id = "p/a", .rules = {"a"}}, {.id = "p/b", .rules = {"b"}}, {.id = "p/control"}}};
        plan.jobs = {{"p/a"}};
    }

    const LaunchLog& launch(const std::vector<Entry>& entries, const std::vector<std::string>& ranks,
                            const std::optional<LaunchEnd>& how = LaunchEnd{})
    {
        LaunchReader reader({.np = entries.front().job.np, .entries = entries}, "here", catalogue);
        for (std::size_t slot = 0; slot < ranks.size(); ++slot)
            reader.add(parse_rank_log(ranks[slot], static_cast<int>(slot)), {});
        return ledger.add(reader.finish(how, "the launcher's words"));
    }

    Run run() const { return judge_target({}, plan, ledger, catalogue); }
    std::string status() const { return name_of(run().cases.front().status); }
    int code(bool strict = false) const { return exit_code({.runs = {run()}, .strict = strict}); }

    Catalogue catalogue;
    TargetPlan plan;
    Ledger ledger{plan, catalogue};
    const Entry a{{"p/a"}}, b{{"p/b"}};
};

} // namespace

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

BOOST_AUTO_TEST_CASE(only_the_first_death_counts)
{
    plan.jobs = {{"p/a", 2}};
    launch({{plan.jobs[0]}}, {start + begin(0) + crash("b", 2), start + begin(0) + crash("a", 1)},
           LaunchEnd{.code = 1});
    const std::vector<Finding> findings = run().cases[0].findings;
    BOOST_TEST_REQUIRE(findings.size() == 1U);
    BOOST_TEST((findings[0].rule == "a" && findings[0].rank == 1));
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
    const std::vector<Entry> rest =
        ledger.continuation(launch({a, b}, {start + begin(0) + crash("a")}, LaunchEnd{.code = 1}));
    BOOST_TEST_REQUIRE(rest.size() == 2U);
    BOOST_TEST((rest[0].fatal_subjects == std::set<std::string>{"v"} && rest[1].job.id == "p/b"));
}

BOOST_AUTO_TEST_CASE(a_new_finding_from_a_shared_process_is_confirmed_and_a_known_one_is_not)
{
    launch({a}, {start + begin(0, true) + wrong("a") + end() + closed});
    const std::vector<Entry> asked = ledger.inquiries();
    BOOST_TEST_REQUIRE((asked.size() == 1 && asked[0].confirming));
    plan.baseline.known = {{.rule = "a", .actual = "bad"}};
    BOOST_TEST(ledger.inquiries().empty());
    BOOST_TEST((code() == exit_ok && run().must.broken.size() == 1));
    plan.baseline = {};
    launch(asked, {start + begin(0) + end() + closed});
    BOOST_TEST((status() == "warn" && run().must.broken.empty() && ledger.inquiries().empty()));
    BOOST_TEST((code() == exit_ok && code(true) == exit_unexpected));
}

BOOST_AUTO_TEST_CASE(a_broken_step_is_left_to_its_owner)
{
    launch({a}, {start + begin(0) + wrong("b") + to_json(Record{.type = RecordType::end, .outcome = Outcome::aborted}) +
                 closed});
    BOOST_TEST_REQUIRE(ledger.inquiries().at(0).job.id == "p/b");
    launch({b}, {start + begin(0) + wrong("b") + end("b") + closed});
    BOOST_TEST((status() == "skip" && mentions(run().cases[0].reason, "see p/b")));
}

BOOST_AUTO_TEST_CASE(but_is_not_lost_if_the_owner_does_not_see_it)
{
    launch({a, b}, {start + begin(0) + wrong("b") + end() + begin(1, true) + end("b") + closed});
    BOOST_TEST((status() == "fail" && ledger.inquiries().empty()));
}

BOOST_AUTO_TEST_CASE(what_also_fails_without_the_tool_interface_is_no_finding)
{
    plan.description.cases[0].control = "p/control";
    launch({a}, {start + begin(0) + wrong("a") + end() + closed});
    launch(ledger.inquiries(), {start + begin(0) + crash("c")}, LaunchEnd{.code = 1});
    BOOST_TEST((status() == "skip" && run().must.broken.empty()));
}

BOOST_AUTO_TEST_CASE(a_finding_accuses_only_once_its_control_has_passed)
{
    plan.description.cases[0].control = "p/control";
    launch({a}, {start + begin(0) + wrong("a") + end() + closed});
    BOOST_TEST((status() == "error" && run().must.broken.empty()));
    launch(ledger.inquiries(), {start + begin(0) + end() + closed});
    BOOST_TEST(status() == "fail");
}

BOOST_AUTO_TEST_CASE(a_crash_that_the_plain_call_has_too_breaks_no_second_rule)
{
    launch({a}, {start + begin(0) + crash("a")}, LaunchEnd{.code = 1});
    launch({b}, {start + begin(0) + crash("b")}, LaunchEnd{.code = 1});
    BOOST_TEST(status() == "crash");
    plan.description.cases[1].scout = true;
    launch({b}, {start + begin(0) + crash("b")}, LaunchEnd{.code = 1});
    BOOST_TEST((status() == "skip" && run().must.broken.empty()));
}

BOOST_AUTO_TEST_CASE(an_entry_is_fixed_only_where_what_it_names_was_checked)
{
    launch({a},
           {start + begin(0) +
            to_json(Record{
                .type = RecordType::end, .checks = 1, .exercised = {{"a", 1}, {"c", 1}}, .subjects = {{"a", {"v"}}}}) +
            closed});
    plan.baseline.known = {
        {"seen", "a", "bad", "", "v"},     {"other subject", "a", "bad", "", "w"},
        {"other rule", "b", "bad"},        {"only built on", "c", "bad"},
        {"other case", "a", "bad", "q/*"}, {.where = "flaky", .rule = "a", .actual = "bad", .flaky = true}};
    BOOST_TEST_REQUIRE(run().fixed.size() == 1U);
    BOOST_TEST(run().fixed[0].where == "seen");
}

BOOST_AUTO_TEST_CASE(a_drafted_baseline_knows_the_run)
{
    launch({a}, {start + begin(0) + wrong("a") + crash("a")}, LaunchEnd{.code = 1});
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
