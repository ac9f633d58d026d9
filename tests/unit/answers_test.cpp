// The table of functions, and the statement of what each call may answer.
#include "harness/model/answers.hpp"

#include "harness/model/files.hpp"
#include "harness/model/rule.hpp"
#include "harness/model/signature.hpp"
#include "harness/model/text.hpp"

#include <boost/test/unit_test.hpp>

namespace mpitcheck {
namespace {

fs::path source_directory()
{
    return trim(read_file("source.path"));
}

std::vector<std::string> tool_functions()
{
    std::vector<std::string> names;
    for (const std::string& row : split(read_file(source_directory() / "harness/model/functions.txt"), '\n'))
        if (row.starts_with("MPI_T_"))
            names.push_back(row.substr(0, row.find(' ')));
    return names;
}

/// Such as "wrong under pvar.read.value".
std::string judged(const std::string& function, const CallState& state, const std::string& code)
{
    constexpr std::array names{"right", "excused", "discouraged", "wrong"};
    const Answers::Code answer =
        answers_to("MPI_T_" + function, state).judge(code == "SUCCESS" ? "MPI_SUCCESS" : "MPI_T_ERR_" + code);
    return names.at(static_cast<std::size_t>(answer.legality)) +
           (answer.legality == Legality::excused ? "" : " under " + answer.rule);
}

/// After a word of mpit-vars/order.
CallState after(std::string_view word)
{
    Openings now;
    for (const char letter : word) {
        if (letter == 'T')
            now.open();
        else if (letter == 't')
            now.close();
        else if (letter == 'S')
            now.had_session = true;
        else
            now.enter(letter == 'I' ? MpiPhase::active : MpiPhase::after);
    }
    return {.openings = now};
}

} // namespace

BOOST_AUTO_TEST_SUITE(answers)

BOOST_AUTO_TEST_CASE(every_tool_function_has_arguments_and_rules_of_the_catalogue)
{
    const Catalogue catalogue = Catalogue::load(source_directory() / "suites");
    BOOST_TEST(tool_functions().size() == 51U);
    for (const std::string& function : tool_functions()) {
        BOOST_TEST(find_signature(function), function);
        const Answers plain = answers_to(function, {});
        BOOST_TEST((plain.judge("MPI_SUCCESS").legality == Legality::right), function);
        BOOST_TEST((plain.judge("MPI_ERR_OTHER").legality == Legality::wrong), function);
        for (const std::string& rule : {plain.rule, plain.code_rule})
            BOOST_TEST((catalogue.get(rule).level != Level::extension), function << ": " << rule);
    }
}

BOOST_AUTO_TEST_CASE(traits_come_from_the_table_and_not_from_the_name)
{
    BOOST_TEST(describe_function("MPI_Init_thread").is("opens"));
    BOOST_TEST(!describe_function("MPI_Initialized").is("opens"));
    BOOST_TEST(describe_function("PMPI_T_pvar_read").is("always-accessible"));
    BOOST_TEST(!describe_function("MPI_Info_create").is("starts-request"));
    BOOST_TEST(!find_signature("MPI_No_such_function"));
}

BOOST_AUTO_TEST_CASE(a_refusal_is_legal_only_where_it_can_arise)
{
    BOOST_TEST(judged("cvar_get_num", {}, "MEMORY") == "excused");
    BOOST_TEST(judged("cvar_handle_alloc", {}, "OUT_OF_HANDLES") == "excused");
    BOOST_TEST(judged("cvar_get_num", {}, "OUT_OF_HANDLES") == "wrong under cvar.get-num.valid");
    BOOST_TEST(judged("cvar_read", {}, "NOT_ACCESSIBLE") == "excused");
    BOOST_TEST(judged("cvar_read", {.claims_mpi4 = false}, "NOT_ACCESSIBLE") == "wrong under cvar.read.value");
    BOOST_TEST(judged("pvar_read", {}, "NOT_ACCESSIBLE") == "wrong under event.safety.always-accessible");
    BOOST_TEST(judged("init_thread", after(""), "CANNOT_INIT") == "excused");
    BOOST_TEST(judged("init_thread", after("Tt"), "CANNOT_INIT") == "wrong under init.reinit");
    BOOST_TEST(!is_refusal("MPI_Send", "MPI_T_ERR_MEMORY", true, true));
}

BOOST_AUTO_TEST_CASE(the_flags_of_a_pvar_decide_its_rule)
{
    const CallState neither{{.readonly = true, .atomic = false}};
    BOOST_TEST(judged("pvar_readreset", neither, "PVAR_NO_ATOMIC") == "right under pvar.readreset.read-only");
    BOOST_TEST(judged("pvar_readreset", neither, "SUCCESS") == "wrong under pvar.readreset.read-only");
    BOOST_TEST(judged("pvar_readreset", {{.atomic = false}}, "PVAR_NO_WRITE") ==
               "wrong under pvar.readreset.not-atomic");
    BOOST_TEST(judged("pvar_write", {}, "PVAR_NO_WRITE") == "excused");
    BOOST_TEST(judged("pvar_write", neither, "INVALID") == "wrong under pvar.write.read-only");
    BOOST_TEST(judged("pvar_start", {{.running = Running::yes}}, "PVAR_NO_STARTSTOP") == "excused");
    BOOST_TEST(judged("pvar_start", {{.running = Running::no}}, "PVAR_NO_STARTSTOP") ==
               "wrong under pvar.start-stop.succeed");
    const CallState foreign{neither.variable, Arguments::foreign_session};
    BOOST_TEST(judged("pvar_reset", foreign, "PVAR_NO_WRITE") == "right under pvar.handle.wrong-session");
    BOOST_TEST(judged("pvar_read", foreign, "PVAR_NO_WRITE") == "wrong under pvar.handle.wrong-session");
}

BOOST_AUTO_TEST_CASE(a_failed_read_is_wrong_only_on_a_variable_that_must_be_active)
{
    BOOST_TEST(judged("cvar_read", {}, "INVALID_HANDLE") == "wrong under cvar.read.value");
    BOOST_TEST(judged("cvar_read", {}, "INVALID") == "discouraged under cvar.read.value");
    BOOST_TEST(judged("cvar_read", {.mpi_is_active = false}, "INVALID_HANDLE") == "excused");
    BOOST_TEST(judged("cvar_read", {{.may_be_inactive = true}}, "INVALID_HANDLE") == "excused");
    BOOST_TEST(judged("cvar_read", {{.may_be_inactive = true}}, "NOT_INITIALIZED") == "wrong under cvar.read.value");
    BOOST_TEST(judged("pvar_read", {{.ever_started = false}}, "INVALID") == "wrong under pvar.read.before-start");
}

BOOST_AUTO_TEST_CASE(each_order_of_mpi_and_the_interface_has_one_rule)
{
    for (const auto& [word, rule] : std::map<std::string, std::string>{{"T", "init.before-mpi-init"},
                                                                       {"IT", "init.independent-of-mpi"},
                                                                       {"IFT", "init.after-mpi-finalize"},
                                                                       {"TI", "init.survives-mpi-lifecycle"},
                                                                       {"TtTI", "init.reinit"},
                                                                       {"TtTIF", "init.survives-mpi-lifecycle"},
                                                                       {"ST", "init.sessions-model"},
                                                                       {"TTt", "init.finalize.refcount"}})
        BOOST_TEST(judged("cvar_get_num", after(word), "NOT_INITIALIZED") == "wrong under " + rule);
    BOOST_TEST(judged("finalize", after("TTt"), "NOT_INITIALIZED") == "wrong under init.finalize.balanced");
    BOOST_TEST(judged("finalize", after("TI"), "SUCCESS") == "right under init.finalize.balanced");
    BOOST_TEST(judged("finalize", after("TIF"), "SUCCESS") == "right under init.survives-mpi-lifecycle");
    BOOST_TEST(judged("finalize", after("Tt"), "SUCCESS") == "wrong under init.finalize.excess");
    BOOST_TEST(judged("cvar_get_num", after("Tt"), "NOT_INITIALIZED") == "right under init.not-initialized");
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace mpitcheck
