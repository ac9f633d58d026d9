#include "plugins/pmpi/fortran/probes.hpp"

#include "harness/caselib/common/constants.hpp"

#include <mpitcheck/check.hpp>

#include <filesystem>
#include <fstream>

#include <dlfcn.h>

namespace mpitcheck::sdk {

Trait probes_parameter()
{
    return parameter("fortran_probes", "");
}

FortranProbes::FortranProbes(const std::string& method)
{
    const std::string named = text_param("fortran_probes");
    stem_ = named.empty() ? target_module("plugins/pmpi/fortran/" + method) : named + "/" + method + ".so";
    stem_.resize(stem_.rfind(".so"));
    const bool tried = std::filesystem::exists(file("plain", "log"));
    if (!tried && !named.empty())
        cannot_judge(fmt::format("the parameter fortran_probes: {} holds no probes of {}", named, method));
    if (standard_abi() && runtime_only())
        skip("Fortran bindings are not part of this libmpi_abi, and the target's own belong to another library");
    if (runtime_only())
        skip("the target was not built with this library's own Fortran bindings");
    if (standard_abi() && !tried)
        skip("the library has no Fortran wrapper for the standard ABI (mpifort_abi); its mpifort belongs to another");
    if (!tried)
        skip("the target was built without Fortran; it takes a compiler and the library's bindings");
    if (!has("plain"))
        skip(fmt::format("the target was built without this Fortran support method; if the library has it, name the "
                         "compiler that built it with --with-fortran ({})",
                         first_error("plain")));
}

std::string FortranProbes::file(const std::string& form, const char* extension) const
{
    return fmt::format("{}-{}.{}", stem_, form, extension);
}

bool FortranProbes::has(const std::string& form) const
{
    return std::filesystem::exists(file(form, "so"));
}

std::string FortranProbes::first_error(const std::string& form) const
{
    std::ifstream lines(file(form, "log"));
    for (std::string line; std::getline(lines, line);)
        if (line.find("rror:") != std::string::npos || line.find("undefined") != std::string::npos)
            return line;
    return "see " + file(form, "log");
}

void* FortranProbes::load(const std::string& form) const
{
    if (!has(form))
        cannot_judge("a Fortran probe could not be built: " + first_error(form));
    // The sentinels are in common blocks, of which all programs and the bindings must see the same.
    const int scope = form.ends_with("program") ? RTLD_GLOBAL : RTLD_LOCAL;
    void* library = dlopen(file(form, "so").c_str(), (form == "routines" ? RTLD_LAZY : RTLD_NOW) | scope);
    if (library)
        return library;
    const std::string cause = dlerror();
    // The library has changed since the build. The case that asks for each twin reports that.
    if (form != "routines" && cause.find("undefined symbol") != std::string::npos)
        skip(cause + "; see pmpi/fortran/*_twins");
    cannot_judge(cause);
}

} // namespace mpitcheck::sdk
