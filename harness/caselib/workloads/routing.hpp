// The MPI functions as workloads call them.
//
// Inside this namespace, each function of harness/model/functions.txt is an object of the same name. A call of it goes
// to the MPI name, unless a Router sends it to the PMPI name or to the large-count form. One that mpi.h lacks throws,
// so a workload compiles against any header.
#pragma once

#include "harness/caselib/workloads/router.hpp"

#include <mpitcheck/check.hpp>
#include <mpitcheck/mpi.hpp>

#include <array>
#include <type_traits>

namespace mpitcheck::workloads {
namespace routing {

struct Names {
    sdk::detail::Site plain, twin;
};

sdk::detail::Site& enter(Names& names);
void leave(const Names& names, int code);
int call(Names& names, std::span<Argument> arguments, const std::function<int(sdk::detail::Site&)>& make);
bool takes_large_counts(const Names& large);
// Throws CallFailed if the library lacks it.
void* address_of(const sdk::detail::Site& site);

// For the few functions that the SDK does not trace: they return no code, or take any number of arguments.
template <class Signature>
struct Caller {
    template <class... Arguments>
    static auto call(Names& names, Arguments... arguments)
    {
        const sdk::detail::Site& site = enter(names);
        const sdk::Calling calling(site.name);
        const auto result = reinterpret_cast<Signature*>(address_of(site))(arguments...);
        leave(names, MPI_SUCCESS);
        return result;
    }
};

template <class... Parameters>
struct Caller<int(Parameters...)> {
    static int call(Names& names, Parameters... arguments)
    {
        std::array<Argument, sizeof...(Parameters)> places{Argument{&arguments, sizeof arguments}...};
        return routing::call(names, places, [&](sdk::detail::Site& site) {
            return sdk::detail::Traced<int(Parameters...)>{site}(arguments...);
        });
    }
};

// `Large` is the signature of the large-count form, which can be taken if the arguments fit it too.
template <class Signature, class Large = void>
struct Function {
    Names names;
    Names* large = nullptr;

    const char* name() const { return names.plain.name; }

    template <class... Arguments>
    auto operator()(Arguments&&... arguments)
    {
        if constexpr (std::is_invocable_v<Large*, Arguments&...>) {
            if (takes_large_counts(*large))
                return Caller<Large>::call(*large, arguments...);
        }
        return Caller<Signature>::call(names, arguments...);
    }
};

struct Undeclared {
    const char* plain;

    const char* name() const { return plain; }

    template <class... Arguments>
    int operator()(const Arguments&... /*arguments*/) const
    {
        throw CallFailed(plain, MPI_ERR_UNSUPPORTED_OPERATION);
    }
};

} // namespace routing

#include <workload-functions.hpp>

} // namespace mpitcheck::workloads
