// Loads plugins into Boost.Test's tree, and runs their cases one at a time. Loading calls no MPI function.
#pragma once

#include "harness/model/case.hpp"
#include "harness/model/record.hpp"

namespace mpitcheck {

struct LoadedPlugins {
    std::vector<CaseInfo> cases;                ///< the built-in ones first
    Settings refused;                           ///< files, with the cause
    std::map<std::string, unsigned long> units; ///< Boost.Test's, by case id
};

/// Once in a process. Empty names are passed over. With `needed`, a shipped plugin may leave out any other case, which
/// spares each launch the registration of hundreds.
LoadedPlugins load_plugins(const std::vector<std::string>& files, const std::set<std::string>& needed = {});

} // namespace mpitcheck
