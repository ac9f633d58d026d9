#include "harness/model/exploring.hpp"
#include "harness/model/text.hpp"
#include "harness/reproduce/search.hpp"
#include "harness/steps/shorten.hpp"
#include "tests/unit/helpers.hpp"

using namespace mpitcheck;

namespace {

bool has(const std::string& text, const std::string& part)
{
    return text.find(part) != std::string::npos;
}

/// The program for the finding at the end of `lines`, where the fault shows in whatever has all of `needed`.
std::string program_of(std::vector<std::string> lines, const Finding& finding, const std::vector<std::string>& needed)
{
    lines.push_back("!|" + finding.call + "|" + finding.actual + "||");
    for (std::size_t i = 0; i + 1 < lines.size(); ++i)
        lines[i] = std::to_string(i + 1) + "|0|" + lines[i];
    const auto shows = [&](const std::string& source, const reproduce::Form&) {
        return std::ranges::all_of(needed, [&](const std::string& part) { return has(source, part); });
    };
    return reproduce::find_program(reproduce::locate(lines, finding, 1), shows).source;
}

const std::string opening = "MPI_T_init_thread|MPI_SUCCESS|MPI_THREAD_SINGLE|&";

} // namespace

BOOST_AUTO_TEST_SUITE(exploring)

BOOST_AUTO_TEST_CASE(a_seed_gives_one_program_that_survives_being_written)
{
    std::set<explore::Verb> verbs;
    std::set<std::string> programs;
    int most_times = 0;
    for (int seed = 0; seed < 300; ++seed) {
        const explore::Steps steps = explore::generate(seed, 1 + seed * 3, 1 + seed % 2);
        BOOST_TEST((steps == explore::generate(seed, 1 + seed * 3, 1 + seed % 2)));
        BOOST_TEST((steps == explore::parse_steps(explore::text_of(steps))));
        programs.insert(explore::text_of(steps));
        for (const explore::Step& step : steps) {
            verbs.insert(step.verb);
            most_times = std::max(most_times, step.stride == 1 ? step.times : 0);
        }
    }
    BOOST_TEST(verbs.size() == explore::verbs().size());
    BOOST_TEST(programs.size() > 290U);
    BOOST_TEST(most_times > 1000);
}

BOOST_AUTO_TEST_CASE(the_tours_have_every_workload_and_every_crowd)
{
    std::set<int> played;
    for (const explore::Step& step : explore::tour("workloads"))
        if (step.verb == explore::Verb::workload)
            played.insert(step.pick);
    BOOST_TEST(std::ssize(played) == explore::most_workloads);

    using enum explore::Verb;
    for (const auto& [name, maker] : {std::pair{"cvars", cvar_bind},
                                      {"pvars", pvar_bind},
                                      {"sessions", session_create},
                                      {"registrations", event_bind}}) {
        std::multiset<int> crowds;
        for (const explore::Step& step : explore::tour(name))
            if (step.verb == maker && step.slot == 1)
                crowds.insert(step.times);
        BOOST_TEST(crowds.count(4) == 24U, name << " lacks an order of four");
        for (const int size : explore::crowd_sizes)
            BOOST_TEST(crowds.count(size) >= 4U, name << " lacks crowds of " << size);
    }
}

BOOST_AUTO_TEST_CASE(steps_that_cannot_be_meant_are_refused)
{
    for (const char* text : {"opne", "open,times=0", "open,times", "open,slot=1x", "open,colour=1", "open,pick=-1"})
        BOOST_CHECK_THROW(explore::parse_steps(text), std::invalid_argument);
}

BOOST_AUTO_TEST_CASE(shortening_finds_the_steps_and_the_count_that_matter)
{
    explore::Steps steps = explore::generate(1, 500, 1);
    steps.insert(steps.begin() + 20, {.verb = explore::Verb::clock, .pick = 7777777, .times = 300});
    steps.push_back({.verb = explore::Verb::miss, .pick = 7777777});
    const auto shows = [](const explore::Steps& some) {
        int marked = 0;
        for (const explore::Step& step : some)
            marked += step.pick == 7777777 ? (step.verb == explore::Verb::miss ? 1000 : step.times) : 0;
        return marked >= 1017;
    };
    BOOST_TEST(explore::text_of(explore::shorten(steps, static_cast<int>(steps.size()), shows)) ==
               "clock,pick=7777777,times=17 miss,pick=7777777");
}

BOOST_AUTO_TEST_CASE(only_what_is_stated_and_the_sure_deaths_of_legal_calls_are_avoided)
{
    const Baseline baseline{.known = {{.rule = "cvar.read.value", .actual = "SIG*", .subject = "a:b*"},
                                      {.rule = "cvar.bad-handle", .actual = "SIGSEGV"},
                                      {.rule = "pvar.write.read-only", .actual = "MPI_T_ERR_INVALID"},
                                      {.rule = "init.reinit", .actual = "timeout", .call = "MPI_Init"},
                                      {.rule = "init.reinit", .actual = "SIGSEGV", .case_pattern = "one/order"},
                                      {.rule = "init.reinit", .actual = "SIGABRT", .flaky = true}},
                            .avoided = {{.rule = "pvar.read.value", .subject = "c"}}};
    const std::string text = hazards_text(hazards_of(baseline));
    BOOST_TEST(text == "pvar.read.value::c;cvar.read.value::a?b*;init.reinit:MPI_Init");
    BOOST_TEST(hazards_text(parse_hazards(text)) == text);
    BOOST_TEST(parse_hazards(hazards_text({})).empty());
}

BOOST_AUTO_TEST_CASE(a_trail_names_handles_anew_when_their_address_comes_back)
{
    const std::string allocation =
        "4|0|MPI_T_pvar_handle_alloc|MPI_SUCCESS|#a0|16,a%2cb,MPI_INT,MPI_T_PVAR_CLASS_STATE|MPI_COMM_WORLD,comm|#b0|&";
    const std::vector<std::string> trail =
        readable_trail({"1|0|MPI_T_pvar_session_create|MPI_SUCCESS|#a0", "2|0|MPI_T_pvar_session_free|MPI_SUCCESS|#a0",
                        "3|0|MPI_T_pvar_session_create|MPI_SUCCESS|#a0", allocation,
                        "5|0|MPI_T_pvar_write||#a0|#b0|&,4,%07%00%00%00"});
    BOOST_TEST(join(trail, "\n") ==
               "MPI_Comm comm1 = MPI_COMM_WORLD\n"
               "MPI_T_pvar_session_create(&session1) = MPI_SUCCESS\n"
               "MPI_T_pvar_session_free(&session1) = MPI_SUCCESS\n"
               "MPI_T_pvar_session_create(&session2) = MPI_SUCCESS\n"
               "MPI_T_pvar_handle_alloc(session2, 16 /* a,b */, &comm1, &handle1, &count) = MPI_SUCCESS\n"
               "MPI_T_pvar_write(session2, handle1, (int[]){7}) did not return");
    const std::vector<std::string> released{"MPI_T_cvar_read(0x55d0, 0x7f30) = MPI_SUCCESS"};
    BOOST_TEST(readable_trail(released) == released);
}

BOOST_AUTO_TEST_CASE(a_program_keeps_what_makes_its_failing_call_legal)
{
    // Any library would give these codes without the opening, or without the stop.
    const std::string closed =
        program_of({opening, "MPI_T_pvar_get_num|MPI_SUCCESS|&", "MPI_T_cvar_get_num|MPI_T_ERR_NOT_INITIALIZED|&"},
                   {.call = "MPI_T_cvar_get_num", .actual = "MPI_T_ERR_NOT_INITIALIZED"}, {});
    BOOST_TEST(has(closed, "MPI_T_init_thread("));
    BOOST_TEST(!has(closed, "MPI_T_pvar_get_num"));
    const std::string restarted =
        program_of({opening, "MPI_T_pvar_session_create|MPI_SUCCESS|#1",
                    "MPI_T_pvar_handle_alloc|MPI_SUCCESS|#1|0,x,MPI_INT,MPI_T_PVAR_CLASS_COUNTER|NULL|#2|&",
                    "MPI_T_pvar_start|MPI_SUCCESS|#1|#2", "MPI_T_pvar_stop|MPI_SUCCESS|#1|#2",
                    "MPI_T_pvar_start|MPI_T_ERR_PVAR_NO_STARTSTOP|#1|#2"},
                   {.call = "MPI_T_pvar_start", .actual = "MPI_T_ERR_PVAR_NO_STARTSTOP"}, {"    MPI_T_pvar_start("});
    BOOST_TEST(has(restarted, "MPI_T_pvar_stop(session1, handle1);"));
    BOOST_TEST(has(restarted, R"(MPI_T_pvar_get_index("x", MPI_T_PVAR_CLASS_COUNTER, &pvar1))"));
    BOOST_TEST(has(restarted, "MPI_T_pvar_handle_free(session1, &handle1);"));
}

BOOST_AUTO_TEST_CASE(many_handles_become_a_loop)
{
    std::vector<std::string> lines{opening};
    for (int i = 1; i <= 20; ++i)
        lines.push_back("MPI_T_pvar_session_create|MPI_SUCCESS|#" + std::to_string(i));
    lines.emplace_back("MPI_T_pvar_session_create|MPI_T_ERR_INVALID|&");
    const std::string source =
        program_of(lines, {.call = "MPI_T_pvar_session_create", .actual = "MPI_T_ERR_INVALID"}, {"i < 20;"});
    BOOST_TEST(has(source, "NEED(MPI_T_pvar_session_create(&sessions[1 + i]));"));
    BOOST_TEST(has(source, "MPI_T_pvar_session_free(&sessions[20 - i]);"));
}

BOOST_AUTO_TEST_SUITE_END()
