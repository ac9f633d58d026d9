#include "harness/caselib/workloads/routing.hpp"

#include <dlfcn.h>

namespace mpitcheck::workloads {
namespace {

thread_local Router* router = nullptr;
thread_local bool as_written = false;

} // namespace

Router::Router()
{
    router = this;
}

Router::~Router()
{
    router = nullptr;
}

AsWritten::AsWritten()
{
    as_written = true;
}

AsWritten::~AsWritten()
{
    as_written = false;
}

CallFailed::CallFailed(const std::string& failed_call, int result)
    : std::runtime_error(failed_call + " failed with code " + std::to_string(result)), call(failed_call), code(result)
{
}

sdk::detail::Site& routing::enter(Names& names)
{
    return router && router->shifts(names.plain.name) ? names.twin : names.plain;
}

void routing::leave(const Names& names, int code)
{
    if (router)
        router->returned(names.plain.name, code);
}

int routing::call(Names& names, std::span<Argument> arguments, const std::function<int(sdk::detail::Site&)>& make)
{
    sdk::detail::Site& site = enter(names);
    const int code =
        router && !as_written ? router->call(names.plain.name, arguments, [&] { return make(site); }) : make(site);
    leave(names, code);
    return code;
}

bool routing::takes_large_counts(const Names& large)
{
    return router && router->takes(large.plain.name);
}

void* routing::address_of(const sdk::detail::Site& site)
{
    void* address = dlsym(RTLD_DEFAULT, site.name);
    if (!address)
        throw CallFailed(site.name, MPI_ERR_UNSUPPORTED_OPERATION);
    return address;
}

} // namespace mpitcheck::workloads
