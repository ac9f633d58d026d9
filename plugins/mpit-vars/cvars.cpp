// Control variables: their metadata, constant values, and values from the environment.
#include "harness/caselib/common/area_cases.hpp"

#include <algorithm>
#include <cstdlib>
#include <sstream>

using namespace mpitcheck::sdk;

namespace {

std::vector<std::string> names_in(const char* parameter)
{
    std::vector<std::string> names;
    std::istringstream list(text_param(parameter));
    for (std::string name; std::getline(list, name, ',');)
        names.push_back(name);
    return names;
}

/// Sets the listed cvars through both spellings of the environment, opens MPI_T, and checks those that exist.
void with_environment(const std::string& value, const std::function<void(const Cvar&)>& check)
{
    const std::vector<std::string> names = names_in("environment_cvars");
    for (const std::string& name : names)
        for (const char* prefix : {"", "OMPI_MCA_"})
            setenv((prefix + name).c_str(), value.c_str(), 1);
    leave_open();
    open_tool();
    const auto listed = [&](const Cvar& cvar) { return std::ranges::count(names, cvar.name) > 0; };
    sweep(some(cvars(), "cvar named in the parameter environment_cvars", listed), check);
}

} // namespace

CASE("cvar/metadata", every_phase(), rule("cvar.get-info.verbosity cvar.get-info.bind cvar.get-info.scope"))
{
    sweep(some(cvars(), "cvar"), [](const Cvar& cvar) {
        under("cvar.get-info.verbosity", "MPI_T_cvar_get_info");
        expect_constant(cvar.verbosity, verbosity_name, "verbosity");
        under("cvar.get-info.bind");
        expect_constant(cvar.bind, bind_name, "bind type");
        under("cvar.get-info.scope");
        expect_constant(cvar.scope, scope_name, "scope");
    });
}

CASE("cvar/constant", every_phase(), rule("cvar.scope.constant"))
{
    sweep(some(cvars(), "constant cvar", [](const Cvar& it) { return it.scope == MPI_T_SCOPE_CONSTANT; }),
          [](const Cvar& cvar) {
              const CvarHandle handle(cvar);
              const Reading first = handle.read();
              for (int round = 0; round < 3; ++round) {
                  stir(1);
                  const Reading later = handle.read();
                  EXPECT(later.same_as(first), "the same value as before", "another value",
                         later.text() + " after " + first.text());
              }
          });
}

CASE("cvar/environment", rule("cvar.environment.read-back"), bare(), local(),
     parameter("environment_cvars", "mpi_add_procs_cutoff,MPIR_CVAR_BCAST_SHORT_MSG_SIZE,MPITCHECK_REF_EAGER_LIMIT"))
{
    with_environment("7777", [](const Cvar& cvar) { expect_equal(CvarHandle(cvar).read().text(), "7777", "value"); });
}

CASE("cvar/long_string", rule("datatype.char.count-covers"), bare(), local(),
     parameter("environment_cvars", "mpi_show_mca_params_file,MPIR_CVAR_NAMESERV_FILE_PUBDIR,MPITCHECK_REF_LABEL"))
{
    constexpr std::size_t length = 3000;
    with_environment(std::string(length, 'x'), [](const Cvar& cvar) {
        const CvarHandle handle(cvar);
        const std::size_t count = handle.buffer().size();
        const GuardedBuffer roomy(count + length + 1);
        if (MPI_T_cvar_read(handle, roomy.data()) == MPI_SUCCESS)
            EXPECT(roomy.untouched(count) && roomy.text().size() < count, "a string that fits the count",
                   roomy.untouched(count) ? "no null within the count" : "a longer string",
                   fmt::format("count {}", count));
    });
}
