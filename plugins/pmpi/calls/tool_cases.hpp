// What the cases behind `mpitcheck tool` have in common. It runs them twice: without the tool, and under it.
#pragma once

#include <mpitcheck/decorators.hpp>

#include <set>

namespace mpitcheck::pmpi {

/// The case is auxiliary, and has the parameters that `mpitcheck tool` sets.
sdk::Trait for_a_tool();

/// The file that the parameter `tool` names; empty in the run without it.
std::string tool_file();

/// Those that the tool replaces in any language; the run without it knows them too.
std::set<std::string> wrapped_functions();

/// Whether calls of that symbol go to the tool.
bool tool_replaces(const std::string& symbol);

} // namespace mpitcheck::pmpi
