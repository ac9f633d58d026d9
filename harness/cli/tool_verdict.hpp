// What `mpitcheck tool` makes of its runs on one library. Pure functions over their results.
#pragma once

#include "harness/model/result.hpp"

namespace mpitcheck {

/// The case that asks which names the tool replaces.
constexpr const char* tool_survey_case = "pmpi/tool/survey";

using Names = std::vector<std::string>;

struct NameLists {
    Names c, large_count, fortran;
    Names other_forms; ///< blocking, nonblocking or persistent; only among what is missed
};

struct ToolFailure {
    std::string function;
    Kind kind = Kind::wrong;
    std::string what;
};

struct ToolVerdict {
    Library mpi;
    NameLists wraps, misses;
    bool fortran_is_known = false; ///< the target has Fortran bindings to compare with
    Names called;                  ///< the functions whose result was judged under the tool
    Names not_called;              ///< the others, of those that it wraps
    std::vector<ToolFailure> failures;
    Names unjudged; ///< why some calls could not be judged

    std::size_t wrapped_and_called() const { return wraps.c.size() + wraps.large_count.size() - not_called.size(); }
};

/// Why the tool does not suit the library of that survey; empty if it does.
std::string misfit_of(const Run& survey);

/// Whether the calls are to be made after MPI_Init, since the tool does not see MPI_Init_thread, or spoils it.
bool needs_plain_init(const Run& survey, const Run& starts_under_tool);

/// The workloads that fail without the tool, as the parameter `unsound` takes them.
std::string unsound_workloads(const Run& plain);
/// The cases that were judged without the tool, and so can be under it.
std::vector<std::string> cases_with_a_control(const Run& plain);

ToolVerdict judge_tool(const Run& survey, const Run& plain, const Run& under_tool);

/// `tool` is the name to call it by.
std::string tool_report_text(const std::string& tool, const ToolVerdict& verdict);
std::string tool_report_json(const std::string& tool, const std::vector<ToolVerdict>& verdicts);

} // namespace mpitcheck
