#include "harness/model/environment.hpp"

#include "harness/model/text.hpp"
#include "harness/model/vendors.hpp"

#include <cstdlib>

#include <unistd.h>

namespace mpitcheck {
namespace {

std::optional<int> number_in(const char* variable)
{
    const char* text = std::getenv(variable);
    const std::optional<std::int64_t> number = text ? parse_integer(text) : std::nullopt;
    return number ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

} // namespace

std::optional<LaunchedAs> launched_as()
{
    for (const RankVariables& variables : rank_variables)
        if (const auto rank = number_in(variables.rank))
            return LaunchedAs{*rank, variables.size ? number_in(variables.size) : std::nullopt};
    // A step of one task is an interactive shell as often as it is a rank.
    if (const auto size = number_in("SLURM_STEP_NUM_TASKS"); size.value_or(0) > 1)
        return LaunchedAs{number_in("SLURM_PROCID").value_or(0), size};
    return std::nullopt;
}

void leave_interactive_step()
{
    const bool has_terminal = std::getenv("SLURM_PTY_PORT") && number_in("SLURM_PROCID") == 0;
    // These two are set by an mpiexec that was started in such a shell.
    if (!has_terminal || std::getenv("OMPI_COMM_WORLD_RANK") || std::getenv("MPI_LOCALRANKID"))
        return;
    std::vector<std::string> names{"SLURM_STEP_NUM_TASKS"};
    for (char** setting = environ; *setting; ++setting)
        if (glob_match_any({"PMI_*", "PMIX_*"}, *setting) && !glob_match("PMIX_MCA_*", *setting))
            names.push_back(split(*setting, '=').front());
    for (const std::string& name : names)
        unsetenv(name.c_str());
}

std::vector<std::string> preloaded_libraries()
{
    const char* list = std::getenv("LD_PRELOAD");
    std::vector<std::string> libraries;
    for (const std::string& group : split(list ? list : "", ':'))
        for (const std::string& library : split(group, ' '))
            if (!library.empty())
                libraries.push_back(library);
    return libraries;
}

Settings inherited_settings()
{
    Settings settings;
    for (const char* name : {"LD_PRELOAD", "MALLOC_PERTURB_", "GLIBC_TUNABLES"})
        if (const char* value = std::getenv(name); value && *value != '\0')
            settings[name] = value;
    return settings;
}

Settings variables_of_mpi()
{
    const std::vector<std::string> patterns{
        "OMPI_*", "OPAL_*", "PRTE_*", "PMIX_MCA_*", "MPIR_*", "MPICH_*",           "HYDRA_*",     "I_MPI_*",
        "MV2_*",  "MVP_*",  "UCX_*",  "FI_*",       "PSM*",   "LD_LIBRARY_PATH=*", "LD_PRELOAD=*"};
    Settings settings;
    for (char** setting = environ; *setting; ++setting)
        if (const std::string text = *setting; glob_match_any(patterns, text))
            settings[text.substr(0, text.find('='))] = printable(text.substr(text.find('=') + 1));
    return settings;
}

Settings with_perturbed_memory(Settings env)
{
    if (env.contains("MALLOC_PERTURB_") || std::getenv("MALLOC_PERTURB_"))
        return env;
    env["MALLOC_PERTURB_"] = std::to_string(perturbing_byte);
    // Small blocks go through a cache of each thread, which is not filled.
    if (!std::getenv("GLIBC_TUNABLES"))
        env.try_emplace("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0");
    return env;
}

} // namespace mpitcheck
