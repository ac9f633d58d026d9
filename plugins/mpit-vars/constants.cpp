// The constants of mpi.h, and return codes as error classes.
#include "harness/caselib/common/constants.hpp"
#include "harness/caselib/common/phases.hpp"

using namespace mpitcheck::sdk;

namespace {

bool named(const HeaderConstant& constant, std::string_view name)
{
    return constant.name == name;
}

void check_abi_values(const std::vector<const char*>& groups)
{
    own_header();
    need_standard_abi();
    for (const char* group : groups)
        for (const HeaderConstant& constant : constants_of(group))
            if (constant.defined && constant.abi_value >= 0)
                with_subject(constant.name, [&] { expect_equal(constant.value, constant.abi_value, "value"); });
}

void check_class_and_message(int code)
{
    int error_class = unwritten;
    if (EXPECT_CLASS(MPI_Error_class(code, &error_class), MPI_SUCCESS))
        EXPECT(error_class == code, "the code as its own class", "another class", std::to_string(error_class));
    const GuardedBuffer message(MPI_MAX_ERROR_STRING);
    int length = 0;
    if (EXPECT_CLASS(MPI_Error_string(code, message.data(), &length), MPI_SUCCESS) && message.expect_intact())
        EXPECT(message.terminated() && !message.text().empty(), "a message",
               message.terminated() ? "an empty message" : "no terminating null");
}

void check_info_calls()
{
    MPI_Info info = MPI_INFO_NULL;
    std::array<char, MPI_MAX_INFO_KEY + 1> text{};
    int number = 0;
    int length = 16;
    if (!EXPECT_CLASS(MPI_Info_create(&info), MPI_SUCCESS))
        return;
    EXPECT_CLASS(MPI_Info_set(info, "key", "value"), MPI_SUCCESS);
    if (EXPECT_CLASS(MPI_Info_get_nkeys(info, &number), MPI_SUCCESS) && expect_equal(number, 1, "key count") &&
        EXPECT_CLASS(MPI_Info_get_nthkey(info, 0, text.data()), MPI_SUCCESS))
        expect_equal(std::string(text.data()), "key", "key");
    if (EXPECT_CLASS(MPI_Info_get_string(info, "key", &length, text.data(), &number), MPI_SUCCESS))
        expect_equal(std::string(text.data()), "value", "value");
    EXPECT_CLASS(MPI_Info_free(&info), MPI_SUCCESS);
}

} // namespace

CASE("datatype/verbosity_order", rule("datatype.verbosity.order"), bare(), local())
{
    expect_ascending("verbosity");
}

CASE("datatype/bind_constants", rule("datatype.bind.constants datatype.bind.session-constant"), bare(), local())
{
    own_header();
    std::vector<HeaderConstant> earlier;
    for (const HeaderConstant& constant : constants_of("bind")) {
        under(named(constant, "MPI_T_BIND_MPI_SESSION") ? "datatype.bind.session-constant" : "datatype.bind.constants");
        expect_distinct(constant, earlier);
        earlier.push_back(constant);
    }
}

CASE("datatype/scope_and_class_constants", rule("cvar.get-info.scope pvar.get-info.class"), bare(), local())
{
    own_header();
    for (const auto& [group, id] : {std::pair{"scope", "cvar.get-info.scope"}, {"class", "pvar.get-info.class"}}) {
        under(id);
        for (const std::vector<HeaderConstant> all = constants_of(group); const HeaderConstant& constant : all)
            expect_distinct(constant, all);
    }
}

CASE("datatype/abi_values", rule("datatype.abi.values"), bare(), local())
{
    check_abi_values({"verbosity", "bind", "scope", "class", "safety", "order", "handle"});
}

CASE("init/abi_values", rule("abi.thread-levels"), bare(), local())
{
    check_abi_values({"thread"});
}

CASE("errors/abi_values", rule("errors.abi.values"), bare(), local())
{
    check_abi_values({"code", "other"});
}

CASE("errors/constants", rule("errors.constants.defined errors.constants.distinct errors.constants.range"), bare(),
     local())
{
    own_header();
    std::vector<HeaderConstant> others = constants_of("error");
    for (const HeaderConstant& code : constants_of("code")) {
        with_subject(code.name, [&] {
            under("errors.constants.defined");
            if (!EXPECT(code.defined, "a definition in mpi.h", "no definition"))
                return;
            under("errors.constants.range");
            EXPECT(code.value > 0 && code.value <= find_constant("MPI_ERR_LASTCODE")->value,
                   "a value from 1 to MPI_ERR_LASTCODE", fmt::format("value {}", code.value));
            const HeaderConstant* successor = find_constant("MPI_T_ERR_INVALID_INDEX");
            if (header_claims("4.0") && named(code, "MPI_T_ERR_INVALID_ITEM") && successor &&
                successor->value == code.value)
                return note("MPI_T_ERR_INVALID_ITEM is another name for MPI_T_ERR_INVALID_INDEX");
            under("errors.constants.distinct");
            expect_distinct(code, others);
            others.push_back(code);
        });
    }
    under("errors.constants.range");
    expect_equal(find_constant("MPI_SUCCESS")->value, 0, "MPI_SUCCESS of");
}

CASE("errors/codes_are_classes", rule("errors.class-string.v3 errors.class-string.v41"), local())
{
    // Under the standard ABI, every library has the codes of this header.
    if (!standard_abi())
        own_header();
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    for (const HeaderConstant& code : constants_of("code"))
        if (code.defined)
            with_subject(code.name, [&] { check_class_and_message(static_cast<int>(code.value)); });
}

CASE("init/always_available", rule("init.info-calls-always-available errors.class-string.any-time"), bare(), one_rank())
{
    const auto check = [](const char* moment) {
        with_subject(fmt::format("info calls {}", moment), check_info_calls);
        with_subject(fmt::format("error calls {}", moment), [] {
            under("errors.class-string.any-time");
            for (const int code : {MPI_ERR_ARG, MPI_ERR_COMM, MPI_ERR_OTHER})
                check_class_and_message(code);
        });
    };
    check("before MPI_Init");
    start_mpi();
    finalize_mpi();
    check("after MPI_Finalize");
}
