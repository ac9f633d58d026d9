// A tool's wrapper in Fortran. The build tries wrapper.F90 for each support method, plain and with the PMPI names, and
// keeps what links; so a method that has the first module and lacks the second has no PMPI form.
#include "harness/caselib/common/phases.hpp"
#include "plugins/pmpi/fortran/probes.hpp"

#include <array>

#include <dlfcn.h>

using namespace mpitcheck::sdk;

namespace {

void check_wrapper_of(const std::string& method)
{
    const FortranProbes probes(method);
    if (!EXPECT(probes.has("shifted"), "calls of PMPI names that compile and link", "a failed build",
                probes.first_error("shifted")))
        return;
    void* library = probes.load("shifted");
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

const AtLoad wrapper_cases([] {
    for (const std::string method : fortran_methods)
        add_case("fortran/" + method,
                 {rule("pmpi.fortran.name-shift pmpi.fortran.intercept"), ranks({2}), probes_parameter()},
                 [method] { check_wrapper_of(method); });
});

} // namespace
