// The ways in which a library can move messages, and the settings that make it take one.
#pragma once

#include "harness/model/case.hpp"

#include <optional>

namespace mpitcheck {

/// Among the settings of a job, the name of the transport that the others are to choose.
constexpr const char* transport_setting = "MPITCHECK_TRANSPORT";
/// It records the transport in use as the value `transport`, and skips if that is not the chosen one.
constexpr const char* transport_case = "inventory/transport";

/// Empty where the choice is left to the library.
std::string chosen_transport(const Settings& env);

/// Throws UsageError, which begins with `where`, unless some library has a transport of that name.
void check_transport_name(const std::string& name, const std::string& where);

/// For the ranks of that case. None if the family has no such transport.
std::optional<Settings> transport_settings(const std::string& name, const std::string& family, const CaseInfo& info);

} // namespace mpitcheck
