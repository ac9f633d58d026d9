// What the cases `pmpi/tool/*` say of a tool's wrappers. Pure functions over their results.
#pragma once

#include "harness/cli/tool/watch_logs.hpp"

namespace mpitcheck {

/// The words of a value that the case has recorded.
Names names_in(const CaseResult& result, const std::string& value);

/// Why the tool does not suit the library of that survey; empty if it does.
std::string misfit_of(const CaseResult& survey);
void add_survey(const CaseResult& survey, ToolVerdict& verdict);

/// Whether the case has come to its end.
bool is_whole(const CaseResult& result);
/// Also those that a control has excused: it has run under the tool too.
std::vector<Finding> all_findings(const CaseResult& result);

/// Adds what fails in `under_tool` and not in `plain`, what was called, and what could not be judged.
void judge_wrappers(const Run& plain, const Run& under_tool, const ToolFiles& tool, ToolVerdict& verdict);

} // namespace mpitcheck
