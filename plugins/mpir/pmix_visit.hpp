// A tool that attaches to a launcher through PMIx, reads the table of its job, and leaves. It is a process of its own,
// as each debugger is, so nothing of one visit is left for the next.
#pragma once

#include "plugins/mpir/pmix_tool.hpp"

namespace mpitcheck::mpir {

struct Visit {
    std::string failed_call, status; ///< empty if it came to its end
    std::string address;             ///< of the launcher
    std::optional<Table> table;      ///< none if the launcher does not list the job
};

Visit visit(const Job& job, const std::function<PmixTool()>& connect);

} // namespace mpitcheck::mpir
