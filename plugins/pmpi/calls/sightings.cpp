#include "plugins/pmpi/calls/sightings.hpp"

#include "plugins/pmpi/calls/culprits.hpp"
#include "plugins/pmpi/calls/entry_points.hpp"

#include <mpitcheck/check.hpp>

#include <utility>

#include <dlfcn.h>

namespace mpitcheck::pmpi {
namespace {

#define OF_INTERCEPTOR(name) reinterpret_cast<decltype(&(name))>(find_in_interceptor(#name))

void* find_in_interceptor(const char* name)
{
    void* function = dlsym(RTLD_DEFAULT, name);
    if (!function)
        sdk::cannot_judge("the interceptor is not preloaded");
    return function;
}

std::string trouble_with(const ThreadCalls& seen, std::string_view function)
{
    if (seen.count == 0)
        return "no call";
    if (seen.count > 1)
        return "more than one call";
    if (seen.latest->name != function)
        return fmt::format("a call of {}", seen.latest->name);
    return seen.latest->reentries == 0 ? "" : "a twin that calls the wrapper again";
}

} // namespace

const char* interception_rule(const std::string& function)
{
    if (!is_claimed(function))
        return unclaimed_rule;
    return function.starts_with("MPI_T_") ? "pmpi.tool-interface.intercept" : "pmpi.intercept";
}

Sightings::Sightings() : thread_calls_(OF_INTERCEPTOR(mpitcheck_thread_calls)()) {}

void Sightings::before(const char* /*function*/)
{
    interrupted_.push_back(std::exchange(*thread_calls_, {}));
}

void Sightings::after(const char* function)
{
    if (std::string& trouble = troubles_[function]; trouble.empty())
        trouble = trouble_with(*thread_calls_, function);
    *thread_calls_ = interrupted_.back();
    interrupted_.pop_back();
}

void Sightings::judge() const
{
    const auto intercepted = OF_INTERCEPTOR(mpitcheck_intercepted);
    for (const auto& sighting : troubles_) {
        const char* const function = sighting.first;
        sdk::with_subject(function, [&] {
            sdk::under(interception_rule(function), function);
            EXPECT(sighting.second.empty(), "one call of its wrapper", sighting.second);
        });
        if (const std::set<std::string>& inner = intercepted(function)->called_inside; !inner.empty())
            record_functions(fmt::format("{}.calls_inside", function), inner);
    }
}

} // namespace mpitcheck::pmpi
