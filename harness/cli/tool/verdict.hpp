// What `mpitcheck tool` has found on one library, and its forms for people and for programs.
#pragma once

#include "harness/model/files.hpp"
#include "harness/model/result.hpp"
#include "harness/model/rule.hpp"

namespace mpitcheck {

using Names = std::vector<std::string>;

/// For a call that works without the tool and not under it.
constexpr const char* same_results_rule = "tool.same-results";
/// For a crash, a hang or an exit of a program that uses MPI_T.
constexpr const char* survival_rule = "tool.survives";

struct NameLists {
    Names c, large_count, fortran;
    Names other_forms; ///< blocking, nonblocking or persistent; only among what is missed
};

/// Something that the tool has done wrong, or the library to the tool.
struct ToolFinding {
    std::string function; ///< empty if no single one is to blame
    Kind kind = Kind::wrong;
    std::string what, rule;
    std::string location; ///< in the tool: FILE:LINE, or without debug information a frame
    std::string earlier;  ///< such as "freed at FILE:LINE"
    Names backtrace;      ///< of a crash

    bool on_provider = false; ///< it has shown only on the reference provider
    Names variants;           ///< of that, if it takes any
    std::string trigger;      ///< what a library may do, and the tool does not survive
    std::string output;       ///< the file with what the launch printed, if that is kept

    std::string reason, way_around, upstream; ///< for a fault of the library; a baseline gives the first and the last
};

struct ToolVerdict {
    Library mpi;
    NameLists wraps, misses;
    bool fortran_is_known = false; ///< the target has Fortran bindings to compare with
    Names called;                  ///< the functions whose result was judged under the tool
    Names not_called;              ///< the others, of those that it wraps
    Names fortran_not_called;      ///< likewise, of those that it wraps in Fortran
    bool fortran_was_called = false;

    Names mpit_called;     ///< the functions of MPI_T that it has called
    Names mpit_not_called; ///< the others that its code has a call of
    Names variants;        ///< of the reference provider, which it was run on
    std::string provider;  ///< why it was not run on that or on those; empty if it was

    std::vector<ToolFinding> failures, warnings, library_faults;
    Names unjudged; ///< why some calls could not be judged

    std::size_t wrapped_and_called() const { return wraps.c.size() + wraps.large_count.size() - not_called.size(); }
};

struct ToolReport {
    std::string tool; ///< the path of the library, or else of the program
    Names program;
    std::vector<ToolVerdict> targets;

    /// To call the tool by.
    std::string name() const;
};

/// In the directory of `--out`.
constexpr const char* stored_tool_report = "tool.json";

// report.cpp

std::string verdict_text(const ToolReport& report, const ToolVerdict& verdict, const Catalogue& catalogue);
/// For `explain`: each finding whose rule or function fits the pattern, with its rule and the end of its output.
std::string explanation_text(const ToolReport& report, const ToolVerdict& verdict, const std::string& pattern,
                             const fs::path& directory, const Catalogue& catalogue);

// json.cpp

std::string tool_report_json(const ToolReport& report);
/// Throws UsageError.
ToolReport read_tool_report(const fs::path& file);

} // namespace mpitcheck
