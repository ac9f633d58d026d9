// A plugin of one's own, as a vendor or a site might write it. docs/plugins.md explains it, and shows how to run it.
#include <mpitcheck/plugin.hpp>

MPITCHECK_PLUGIN("my-checks");

using namespace mpitcheck::sdk;

// The standard lets a variable go without a description. Our users need one.
CASE("cvar/described", rule("my.cvar.described", "should", "Every control variable has a description."))
{
    sweep(cvars(), [](const Cvar& cvar) {
        under("my.cvar.described", "MPI_T_cvar_get_info");
        EXPECT(!cvar.description.empty(), "a description", "none");
    });
}

// Two handles to a variable that cannot change must read alike.
CASE("cvar/constants", rule("cvar.scope.constant"))
{
    sweep(cvars(), [](const Cvar& cvar) {
        if (cvar.scope != MPI_T_SCOPE_CONSTANT)
            return;
        const CvarHandle one(cvar);
        const CvarHandle other(cvar);
        const Reading first = one.read();
        const Reading second = other.read();
        EXPECT(first.same_as(second), "one value through both handles", "two values",
               first.text() + " and " + second.text());
    });
}

CASE("cvar/unknown_name", rule("my.cvar.unknown-name"), parameter("name", "no_such_variable"))
{
    int index = 0;
    EXPECT_CLASS(MPI_T_cvar_get_index(text_param("name").c_str(), &index), MPI_T_ERR_INVALID_NAME);
}
