// The profiling names of libmpi_abi are in that library itself, since a program may link nothing else.
#include "harness/caselib/common/constants.hpp"
#include "harness/caselib/common/phases.hpp"
#include "plugins/pmpi/calls/entry_points.hpp"

#include <cstring>

#include <dlfcn.h>
#include <link.h>

using namespace mpitcheck::sdk;

namespace {

/// Under --abi-library it may have any name, and is loaded just before the placeholder for the target's own.
const link_map& abi_library()
{
    const link_map* object = nullptr;
    dlinfo(dlopen(nullptr, RTLD_LAZY), RTLD_DI_LINKMAP, static_cast<void*>(&object));
    const link_map* named = nullptr;
    for (; object; object = object->l_next) {
        if (std::strstr(object->l_name, "/mpitcheck-abi-placeholder."))
            return *object->l_prev;
        if (!named && std::strstr(object->l_name, "/libmpi_abi."))
            named = object;
    }
    if (!named)
        skip("no shared libmpi_abi is loaded");
    return *named;
}

/// The file that has the symbol, among the library and those that it loads; empty if none does.
std::string home_of(void* library, const std::string& name)
{
    return mpitcheck::pmpi::file_of(dlsym(library, name.c_str()));
}

} // namespace

CASE("abi/twins", rule("abi.twins-in-library"), bare(), local())
{
    need_standard_abi();
    const std::string file = abi_library().l_name;
    void* library = dlopen(file.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        cannot_judge(dlerror());
    int checked = 0;
    for (const HeaderFunction& function : header_facts().functions) {
        if (!claims(function.since) || home_of(library, function.name) != file)
            continue;
        ++checked;
        with_subject(function.name, [&] {
            const std::string home = home_of(library, std::string("P") + function.name);
            EXPECT(home == file, "a twin in libmpi_abi", home.empty() ? "no PMPI symbol" : "a twin in another library",
                   home);
        });
    }
    if (checked == 0)
        skip("libmpi_abi defines no MPI function itself");
    record("functions", checked);
}
