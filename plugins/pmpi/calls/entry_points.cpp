#include "plugins/pmpi/calls/entry_points.hpp"

#include <mpitcheck/check.hpp>
#include <mpitcheck/header_facts.hpp>

#include <cstring>
#include <map>

#include <dlfcn.h>

namespace mpitcheck::pmpi {
namespace {

struct EntryPoints {
    const sdk::HeaderFunction* facts;
    const void *plain, *twin;
};

const std::map<std::string, EntryPoints>& entry_points()
{
    static const std::map<std::string, EntryPoints> all = [] {
        std::map<std::string, EntryPoints> found;
        for (const sdk::HeaderFunction& function : sdk::header_facts().functions)
            found[function.name] = {&function, dlsym(RTLD_DEFAULT, function.name),
                                    dlsym(RTLD_DEFAULT, fmt::format("P{}", function.name).c_str())};
        return found;
    }();
    return all;
}

} // namespace

bool is_function(const std::string& name)
{
    return entry_points().contains(name);
}

bool is_offered(const std::string& function)
{
    const EntryPoints& it = entry_points().at(function);
    return it.facts->plain.declared && !it.facts->plain.macro && it.plain && it.twin;
}

bool is_claimed(const std::string& function)
{
    return sdk::claims(entry_points().at(function).facts->since);
}

bool has_separate_twin(const std::string& function)
{
    const EntryPoints& it = entry_points().at(function);
    return it.plain != it.twin;
}

std::string file_of(const void* symbol)
{
    Dl_info place{};
    return symbol && dladdr(symbol, &place) != 0 ? place.dli_fname : "";
}

std::string replacing_tool(const std::string& function)
{
    const EntryPoints& it = entry_points().at(function);
    const char* preloaded = std::getenv("LD_PRELOAD");
    if (!preloaded || it.plain == it.twin)
        return "";
    const std::string file = file_of(it.plain);
    const bool is_tool = !file.empty() && file != file_of(it.twin) && std::strstr(preloaded, basename(file.c_str()));
    return is_tool ? file : "";
}

} // namespace mpitcheck::pmpi
