// Control variables: their metadata, constant values, and values from the environment.
#include "harness/caselib/common/area_cases.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <sstream>

using namespace mpitcheck::sdk;

namespace {

/// One for each datatype, or way to write a value, of each family.
constexpr const char* default_settings =
    "mpi_show_mpi_alloc_mem_leaks,mpi_add_procs_cutoff,btl_self_max_send_size=5000000000,mpi_ft_detector_period=2.5,"
    "mpi_warn_on_fork=0,mpi_show_handle_leaks=true,coll_tuned_bcast_algorithm=binomial,mpi_show_mca_params_file=a_name,"
    "MPIR_CVAR_BCAST_SHORT_MSG_SIZE,MPIR_CVAR_CH3_PORT_RANGE=7777:7778,MPIR_CVAR_NAMESERV_FILE_PUBDIR=a_name,"
    "MPITCHECK_REF_EAGER_LIMIT,MPITCHECK_REF_LOCAL_DOUBLE=2.5,MPITCHECK_REF_LABEL=a_name";

/// The parameter is a list of NAME=VALUE, or of NAME for `usual_value`.
std::map<std::string, std::string> wanted_settings(const std::string& usual_value)
{
    std::map<std::string, std::string> settings;
    std::istringstream list(text_param("environment_cvars"));
    for (std::string item; std::getline(list, item, ',');) {
        const std::size_t equals = item.find('=');
        settings[item.substr(0, equals)] = equals == std::string::npos ? usual_value : item.substr(equals + 1);
    }
    return settings;
}

/// Sets the listed cvars through both spellings of the environment, opens MPI_T, and checks those that exist.
void with_environment(const std::string& usual_value,
                      const std::function<void(const Cvar&, const std::string& value)>& check)
{
    const std::map<std::string, std::string> settings = wanted_settings(usual_value);
    for (const auto& [name, value] : settings)
        for (const char* prefix : {"", "OMPI_MCA_"})
            setenv((prefix + name).c_str(), value.c_str(), 1);
    leave_open();
    open_tool();
    const auto listed = [&](const Cvar& cvar) { return settings.contains(cvar.name); };
    sweep(some(cvars(), "cvar named in the parameter environment_cvars", listed),
          [&](const Cvar& cvar) { check(cvar, settings.at(cvar.name)); });
}

/// As Reading::text shows it. A setting can name an item of the enumeration, and has colons between elements.
std::string value_set_by(std::string setting, const Cvar& cvar)
{
    if (cvar.datatype == MPI_CHAR)
        return setting;
    if (setting == "true")
        return "1";
    for (const EnumItem& item : cvar.has_enumeration() ? enumeration_items(cvar.enumeration) : std::vector<EnumItem>())
        if (item.name == setting)
            return std::to_string(item.value);
    std::ranges::replace(setting, ':', ',');
    return setting;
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
     parameter("environment_cvars", default_settings))
{
    with_environment("7777", [](const Cvar& cvar, const std::string& setting) {
        const std::string wanted = value_set_by(setting, cvar);
        const std::string value = CvarHandle(cvar).read().text();
        under("cvar.environment.read-back", "MPI_T_cvar_read");
        EXPECT(value == wanted, "the value that the environment sets", "another value",
               fmt::format("set to '{}', read as '{}'", setting, value));
    });
}

CASE("cvar/long_string", rule("datatype.char.count-covers"), bare(), local(),
     parameter("environment_cvars", "mpi_show_mca_params_file,MPIR_CVAR_NAMESERV_FILE_PUBDIR,MPITCHECK_REF_LABEL"))
{
    constexpr std::size_t length = 3000;
    with_environment(std::string(length, 'x'), [](const Cvar& cvar, const std::string& /*setting*/) {
        const CvarHandle handle(cvar);
        const std::size_t count = handle.buffer().size();
        const GuardedBuffer roomy(count + length + 1);
        if (MPI_T_cvar_read(handle, roomy.data()) == MPI_SUCCESS)
            EXPECT(roomy.untouched(count) && roomy.text().size() < count, "a string that fits the count",
                   roomy.untouched(count) ? "no null within the count" : "a longer string",
                   fmt::format("count {}", count));
    });
}
