// Registers one case for each family of workloads.
#pragma once

#include "plugins/pmpi/calls/trial.hpp"

#include <mpitcheck/decorators.hpp>
#include <mpitcheck/format.hpp>

namespace mpitcheck::pmpi {

/// The cases are GROUP/FAMILY. They cite `rules`, and that of MPI_T also `tool_interface_rule`.
inline void add_family_cases(const std::string& group, const std::string& rules, const std::string& tool_interface_rule,
                             const std::vector<sdk::Trait>& traits, void (*body)(workloads::Family))
{
    // For each play of a workload, which takes milliseconds. A function that hangs costs this twice.
    constexpr int seconds = 10;
    for (const auto& [name, family] : families()) {
        const bool of_tool_interface = family == workloads::Family::tool_interface;
        std::vector<sdk::Trait> all{
            sdk::rule(fmt::format("{} {} {}", of_tool_interface ? tool_interface_rule : "", rules, ends_rule)),
            of_tool_interface ? sdk::world() : sdk::workload(),
            sdk::ranks({family == workloads::Family::intercommunicators ? 3 : 2}), sdk::time_limit(seconds)};
        for (const sdk::Trait& trait : traits)
            all.push_back(trait);
        sdk::add_case(fmt::format("{}/{}", group, name), all, [body, which = family] { body(which); });
    }
}

} // namespace mpitcheck::pmpi
