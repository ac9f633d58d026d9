#include "harness/cli/commands.hpp"

int main(int argc, char** argv)
{
    using namespace mpitcheck;
    const std::vector<Subcommand> subcommands{
        {"run", "Run cases on MPI libraries and judge them", declare_run},
        {"explore", "Run generated programs against a model of the tool interface", declare_explore},
        {"list", "List cases, suites, targets or rules", declare_list},
        {"summarize", "Judge stored runs again, in any report format", declare_summarize},
        {"baseline", "Print a baseline that knows the findings of a run", declare_baseline},
        {"diff", "Compare two runs or two inventories", declare_diff},
        {"explain", "Print findings for a bug tracker, and make C programs of them", declare_explain},
        {"vars", "List a library's variables, categories and events", declare_vars},
        {"doctor", "Say what each library offers, and what to do about the rest", declare_doctor},
        {"profile", "Count who sends how much to whom in a program", declare_profile},
        {"replay", "Replay the MPI traffic of a SWIFT log, and verify every message", declare_replay},
        {"tool", "Say what a PMPI tool wraps, and whether calls still work under it", declare_tool},
    };
    return run_program("mpitcheck", "Checks the tool interfaces of MPI libraries.", subcommands, argc, argv);
}
