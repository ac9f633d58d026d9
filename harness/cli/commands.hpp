// The driver's subcommands, one file each.
#pragma once

#include "harness/options/options.hpp"

namespace mpitcheck {

Action declare_run(Options& options);
Action declare_explore(Options& options);
Action declare_list(Options& options);
Action declare_summarize(Options& options);
Action declare_baseline(Options& options);
Action declare_diff(Options& options);
Action declare_explain(Options& options);
Action declare_vars(Options& options);
Action declare_doctor(Options& options);
Action declare_profile(Options& options);
Action declare_replay(Options& options);
Action declare_tool(Options& options);

} // namespace mpitcheck
