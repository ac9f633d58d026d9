#include "harness/judge/same_bug.hpp"
#include "harness/model/transport.hpp"
#include "harness/report/bugs.hpp"
#include "harness/report/trail.hpp"

#include <boost/test/unit_test.hpp>

using namespace mpitcheck;

namespace {

using Numbers = std::vector<int>;

Numbers bugs_of(Run& run)
{
    number_bugs(run);
    Numbers numbers;
    for (const CaseResult& result : run.cases)
        numbers.push_back(result.findings.front().bug);
    return numbers;
}

/// Each finding is in a case of its own, unless `in_one_case`.
Numbers bugs_of(const std::vector<Finding>& findings, bool in_one_case = false)
{
    Run run;
    for (const Finding& finding : findings)
        run.cases.push_back({.id = in_one_case ? "" : std::to_string(run.cases.size()), .findings = {finding}});
    return bugs_of(run);
}

Finding crash(const char* rule, const char* call, std::vector<std::string> frames, const char* order = "TI",
              const char* actual = "SIGSEGV")
{
    frames.emplace_back();
    return {.rule = rule, .kind = Kind::crash, .call = call, .actual = actual, .order = order, .addresses = frames};
}

Finding wrong(const char* rule, const char* call, const char* subject, const char* expected, const char* actual)
{
    return {.rule = rule, .subject = subject, .call = call, .expected = expected, .actual = actual};
}

} // namespace

BOOST_AUTO_TEST_SUITE(same_bug)

BOOST_AUTO_TEST_CASE(crashes_are_one_bug_by_their_innermost_frames_in_the_library)
{
    BOOST_TEST(bugs_of({crash("a", "MPI_A", {"/lib/libc.so.6+1", "m+1", "m+2", "m+3"}),
                        crash("b", "MPI_B", {"m+1", "m+2", "m+4", "m+5"}),
                        crash("a", "MPI_A", {"/lib/libc.so.6+1", "m+7", "m+2", "m+3"})}) == (Numbers{1, 1, 2}));
}

BOOST_AUTO_TEST_CASE(two_failed_assertions_are_two_bugs)
{
    BOOST_TEST(bugs_of({crash("a", "MPI_A", {"m+1", "m+2", "m+3"}, "TI", "SIGABRT"),
                        crash("b", "MPI_B", {"m+1", "m+2", "m+4"}, "TI", "SIGABRT")}) == (Numbers{1, 2}));
}

BOOST_AUTO_TEST_CASE(the_last_words_of_a_library_tell_its_aborts_apart)
{
    const auto abort_in = [](const char* call, const char* printed) {
        Finding finding = crash(call, call, {"m+1", "m+2", call}, "TI", "exit(1)");
        finding.detail = std::string("the launch printed: ") + printed;
        return finding;
    };
    BOOST_TEST(bugs_of({abort_in("MPI_A", "Error in lock: a.c"), abort_in("MPI_B", "Error in lock: b.c"),
                        abort_in("MPI_C", "Assertion failed in file c.c at line 1: 0"),
                        abort_in("MPI_D", "Assertion failed in file c.c at line 2: 0")}) == (Numbers{1, 1, 2, 3}));
}

BOOST_AUTO_TEST_CASE(a_race_is_not_the_bug_in_whose_place_it_dies)
{
    BOOST_TEST(bugs_of({crash("threads.opening-beside-mpi", "MPI_Init", {"m+1", "m+2"}),
                        crash("init.reinit", "MPI_Init", {"m+1", "m+2"}, "TtI")}) == (Numbers{1, 2}));
}

BOOST_AUTO_TEST_CASE(a_crash_without_frames_does_not_join_others_in_its_call)
{
    BOOST_TEST(bugs_of({crash("a", "MPI_A", {"m+1"}), crash("b", "MPI_A", {}), crash("c", "MPI_A", {"m+2"})}, true) ==
               (Numbers{1, 2, 3}));
}

BOOST_AUTO_TEST_CASE(fields_of_a_queue_that_show_the_same_wrong_number_are_one_bug)
{
    const auto field = [](const char* rule, const char* detail) {
        return Finding{.rule = rule, .subject = "sends", .actual = rule, .detail = detail};
    };
    BOOST_TEST(bugs_of({field("tag", "0, not 11"), field("peer", "0, not 1"), field("length", "10, not 40")}, true) ==
               (Numbers{1, 1, 2}));
}

BOOST_AUTO_TEST_CASE(a_queue_that_is_wrong_only_under_a_transport_is_a_bug_of_that_one)
{
    Run run;
    const auto add = [&](const char* transport, const char* rule, const char* subject, const char* actual) {
        run.cases.push_back(
            {.findings = {wrong(rule, "", subject, "", actual)}, .env = {{transport_setting, transport}}});
    };
    add("sm", "peer", "sends", "another peer");
    add("ofi", "peer", "sends", "another peer");
    add("ofi", "tag", "sends", "another tag");
    add("ofi", "length", "sends", "another length");
    add("ofi", "blocked", "MPI_Recv", "empty");
    add("ucx", "blocked", "MPI_Recv", "empty");
    add("ucx", "listed", "sends", "empty");
    BOOST_TEST(bugs_of(run) == (Numbers{1, 1, 2, 2, 3, 4, 4}));
}

BOOST_AUTO_TEST_CASE(crashes_that_need_the_same_reopening_are_one_bug)
{
    const Finding query = crash("init.reinit", "MPI_T_cvar_get_num", {"m+1"}, "TtT");
    const Finding start = crash("init.independent-of-mpi", "MPI_Init", {"m+2"}, "TtI");
    BOOST_TEST(bugs_of({query, start, crash("init.independent-of-mpi", "MPI_Comm_dup", {"m+3"}, "ITt"),
                        crash("init.after-mpi-finalize", "MPI_T_finalize", {"m+4"}, "IFTt")}) == (Numbers{1, 1, 2, 3}));
    BOOST_TEST(bugs_of({query, start, crash("init.independent-of-mpi", "MPI_Init", {"m+2"}, "TI")}) ==
               (Numbers{1, 2, 2}));
}

BOOST_AUTO_TEST_CASE(the_general_code_alone_joins_nothing)
{
    const char* general = "MPI_T_ERR_INVALID";
    BOOST_TEST(bugs_of({wrong("a", "MPI_T_pvar_write", "x", "MPI_T_ERR_PVAR_NO_WRITE", general),
                        wrong("b", "MPI_T_pvar_reset", "x", "MPI_T_ERR_PVAR_NO_WRITE", general),
                        wrong("c", "MPI_T_pvar_reset", "x", "MPI_T_ERR_INVALID_HANDLE", general)}) ==
               (Numbers{1, 1, 2}));
}

BOOST_AUTO_TEST_CASE(wrong_values_of_two_components_are_two_bugs)
{
    const auto read = [](const char* pvar) { return wrong("a", "MPI_T_pvar_read", pvar, "0", "more"); };
    BOOST_TEST(bugs_of({read("rma_puts"), read("rma_gets"), read("nic_bytes"), read("striped_nic_bytes")}, true) ==
               (Numbers{1, 1, 2, 2}));
}

BOOST_AUTO_TEST_CASE(two_functions_are_counted_wrongly_by_one_bug_if_called_in_one_special_way)
{
    const auto count = [](const char* workload) { return wrong("a", "", workload, "8", "too few bytes"); };
    BOOST_TEST(bugs_of({count("MPI_Gather in place"), count("MPI_Alltoall in place"), count("MPI_Send of 8 bytes"),
                        count("MPI_Put of 8 bytes")}) == (Numbers{1, 1, 2, 3}));
}

BOOST_AUTO_TEST_CASE(an_invalid_argument_is_no_bug)
{
    Finding misuse = crash("a", "MPI_A", {"m+1"});
    misuse.level = Level::robustness;
    BOOST_TEST(bugs_of({misuse, crash("b", "MPI_A", {"m+1"})}) == (Numbers{0, 1}));
}

BOOST_AUTO_TEST_CASE(a_report_shows_only_the_calls_on_the_handles_of_the_last)
{
    const std::vector<std::string> needed{"MPI_T_init_thread(MPI_THREAD_SINGLE, &provided) = MPI_SUCCESS",
                                          "MPI_T_pvar_session_create(&session1) = MPI_SUCCESS",
                                          "MPI_T_pvar_handle_alloc(session1, 1, NULL, &handle1, &count) = MPI_SUCCESS",
                                          "MPI_T_pvar_start(session1, handle1) = MPI_SUCCESS",
                                          "MPI_T_pvar_read(session1, handle1, value) did not return"};
    Finding finding{.trail = needed};
    finding.trail.insert(finding.trail.end() - 1,
                         {"MPI_T_pvar_get_num(&count) = MPI_SUCCESS",
                          "MPI_T_pvar_handle_alloc(session1, 2, NULL, &handle10, &count) = MPI_SUCCESS"});
    BOOST_TEST(calls_that_matter(finding) == needed);
}

BOOST_AUTO_TEST_CASE(a_title_names_only_the_circumstances_that_tell)
{
    const auto title = [](const Finding& finding) {
        const Run run{.cases = {{.id = "a/case", .findings = {finding}}}};
        return title_of(causes_of(run).front());
    };
    BOOST_TEST(title(crash("event.read.element", "MPI_Recv", {}, "TISs")) == "MPI_Recv crashed with SIGSEGV");
    BOOST_TEST(title(crash("init.sessions-model", "MPI_T_init_thread", {}, "Ss")) ==
               "MPI_T_init_thread crashed with SIGSEGV after MPI_Session_init, MPI_Session_finalize");
    BOOST_TEST(title(wrong("msgq.sends.listed", "", "sends", "one", "none")) ==
               "Message queues for debuggers, sends: none, expected one");
}

BOOST_AUTO_TEST_SUITE_END()
