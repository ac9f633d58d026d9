// The profiling interface from Fortran. The build tries fortran.F90 for each support method, plain and with the PMPI
// names, and keeps what links; so a method that has the first module and lacks the second has no PMPI form.
#include "plugins/shared/phases.hpp"

#include <fstream>

#include <dlfcn.h>
#include <unistd.h>

using namespace mpitcheck::sdk;

namespace {

std::string first_error(const std::string& log)
{
    std::ifstream lines(log);
    for (std::string line; std::getline(lines, line);)
        if (line.find("rror") != std::string::npos || line.find("undefined") != std::string::npos)
            return line;
    return "";
}

void check_method(const std::string& method)
{
    const auto module = [&](const char* form) {
        return target_module(fmt::format("plugins/pmpi/fortran/{}-{}", method, form));
    };
    const std::string shifted = module("shifted");
    if (access(module("plain").c_str(), R_OK) != 0)
        skip("the target was built without this Fortran support method; it takes a Fortran compiler and the library's "
             "bindings");
    if (!EXPECT(access(shifted.c_str(), R_OK) == 0, "calls of PMPI names that compile and link", "a failed build",
                first_error(shifted + ".log")))
        return;
    void* library = dlopen(shifted.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (!library)
        cannot_judge(dlerror());
    std::array<int, 6> results{};
    {
        const Calling calling("the Fortran probe");
        reinterpret_cast<void (*)(int*)>(dlsym(library, "mpitcheck_fortran_probe"))(results.data());
    }
    expect_equal(results[2], rank(), "rank");
    expect_equal(results[3], rank_count(), "size");
    EXPECT(results[4] > 0, "the size of an integer", "none");
    expect_equal(results[5], rank_count(), "sum");
    under("pmpi.fortran.intercept");
    expect_equal(results[1], 1, "wrapper call count");
    expect_equal(results[0], rank(), "rank");
}

const AtLoad methods([] {
    for (const std::string method : {"mpif_h", "mpi", "mpi_f08"})
        add_case("fortran/" + method, {rule("pmpi.fortran.name-shift pmpi.fortran.intercept"), ranks({2})},
                 [method] { check_method(method); });
});

} // namespace
