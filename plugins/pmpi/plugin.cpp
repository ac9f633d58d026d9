// The names of the profiling interface: what mpi.h declares and what the library exports.
#include "harness/caselib/common/constants.hpp"
#include "harness/caselib/common/phases.hpp"
#include "harness/model/signature.hpp"

#include <mpitcheck/stamp.hpp>

#include <dlfcn.h>

MPITCHECK_PLUGIN("pmpi");

using namespace mpitcheck::sdk;

namespace {

bool exported(const std::string& name)
{
    return dlsym(RTLD_DEFAULT, name.c_str()) != nullptr;
}

bool is_tool_function(std::string_view name)
{
    return name.starts_with("MPI_T_");
}

bool may_be_macro(std::string_view name)
{
    const mpitcheck::Signature& function = mpitcheck::describe_function(name);
    return function.is("macro") || (function.is("macro-before-4.1") && !header_claims("4.1"));
}

void for_functions(const std::function<void(const HeaderFunction&)>& check)
{
    for (const HeaderFunction& function : header_facts().functions)
        if (header_claims(function.since))
            with_subject(function.name, [&] { check(function); });
}

/// A call compiles and links. Without its own header, a library can only be asked for the symbol.
bool expect_callable(const std::string& name, const HeaderName& facts)
{
    if (!runtime_only() && !EXPECT(facts.declared, "a declaration in mpi.h", "no declaration", name))
        return false;
    return facts.macro || EXPECT(exported(name), "a symbol in the library",
                                 name.starts_with('P') ? "no PMPI symbol" : "no symbol", name);
}

void expect_twin(const HeaderFunction& function)
{
    if (expect_callable(std::string("P") + function.name, function.twin) && !runtime_only())
        EXPECT(function.same_signature, "the same signature for both names", "another signature");
}

} // namespace

CASE("symbols/tool_functions", rule("init.api.c-binding pmpi.tool-interface.name-shift"), bare(), local())
{
    for_functions([](const HeaderFunction& function) {
        if (!is_tool_function(function.name) || !expect_callable(function.name, function.plain))
            return;
        under("pmpi.tool-interface.name-shift");
        expect_twin(function);
    });
}

CASE("symbols/twins", rule("pmpi.name-shift pmpi.macro-has-twin pmpi.pcontrol.exists"), bare(), local())
{
    for_functions([](const HeaderFunction& function) {
        const std::string_view name = function.name;
        if (is_tool_function(name) || (function.optional && !exported(function.name)) ||
            (runtime_only() && may_be_macro(name)))
            return;
        under(name == "MPI_Pcontrol" ? "pmpi.pcontrol.exists"
              : function.plain.macro ? "pmpi.macro-has-twin"
                                     : "pmpi.name-shift");
        if (name != "MPI_Pcontrol" && !function.plain.macro && !exported(function.name) &&
            !exported("P" + std::string(name)))
            pass_over("the build has them under neither name, so there is no name to shift");
        if (expect_callable(function.name, function.plain))
            expect_twin(function);
    });
}

CASE("symbols/macros", rule("pmpi.macros.v3 pmpi.macros.v41"), bare(), local())
{
    own_header();
    for_functions([](const HeaderFunction& function) {
        if (!may_be_macro(function.name))
            EXPECT(!function.plain.macro && !function.twin.macro, "a function", "a macro");
    });
}

CASE("symbols/macro_twins_agree", rule("pmpi.macro-has-twin"), workload())
{
    own_header();
    for_functions([](const HeaderFunction& function) {
        if (!function.plain.sample || !function.twin.sample)
            return;
        const double before = function.plain.sample();
        const double twin = function.twin.sample();
        const double after = function.plain.sample();
        // Only the clock gives two results, and it may be set back a little.
        const double slack = function.name == std::string_view("MPI_Wtime") ? 1 : 0;
        EXPECT(twin >= before - slack && twin <= after + slack, "the same result by both names", "another result",
               fmt::format("{} and {}", before, twin));
    });
}
