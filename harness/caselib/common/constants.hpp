// For the cases about mpi.h.
#pragma once

#include <mpitcheck/header_facts.hpp>

#include <string_view>
#include <vector>

namespace mpitcheck::sdk {

/// Skips the case if the header is not the library's own.
const HeaderFacts& own_header();

/// Whether the target was built for the standard ABI.
bool standard_abi();
/// Skips the case unless it was.
void need_standard_abi();

/// Whether both the library and its header claim at least this version.
bool header_claims(std::string_view version);

/// The constants of a group that this version must have, defined or not.
std::vector<HeaderConstant> constants_of(std::string_view group);
/// Null if the header does not define it.
const HeaderConstant* find_constant(std::string_view name);

/// Checks that `constant` is defined, and that no other of `peers` has its value.
void expect_distinct(const HeaderConstant& constant, const std::vector<HeaderConstant>& peers);
/// Checks that each of a group is defined and above the one before.
void expect_ascending(std::string_view group);

} // namespace mpitcheck::sdk
