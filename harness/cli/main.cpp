#include "harness/cli/commands.hpp"
#include "harness/model/environment.hpp"

int main(int argc, char** argv)
{
    using namespace mpitcheck;
    leave_interactive_step();
    const std::vector<Subcommand> subcommands{
        {"run", "Run cases on MPI libraries and judge them", declare_run,
         "mpitcheck run\n"
         "mpitcheck run --mpi mpich --suite smoke\n"
         "mpitcheck run --subject 'MPIR_CVAR_BCAST_*'"},
        {"explore", "Run generated programs against a model of the tool interface", declare_explore,
         "mpitcheck explore --mpi mpich --seconds 120"},
        {"list", "List cases, suites, targets or rules", declare_list,
         "mpitcheck list cases --suite smoke\n"
         "mpitcheck list rules --rule 'pvar.write.*'"},
        {"summarize", "Judge stored runs again, in any report format; or show a profile", declare_summarize,
         "mpitcheck summarize mpitcheck-results --verbose\n"
         "mpitcheck summarize mpitcheck-results --format html > report.html"},
        {"baseline", "Print a baseline that knows the findings of a run", declare_baseline,
         "mpitcheck baseline mpitcheck-results --mpi mpich --only-new > accepted.toml"},
        {"diff", "Compare two runs or two inventories", declare_diff, "mpitcheck diff yesterday today"},
        {"explain", "Report each bug for a tracker, with a C program that shows it", declare_explain,
         "mpitcheck explain mpitcheck-results\n"
         "mpitcheck explain mpitcheck-results --bugs bugs --level must\n"
         "mpitcheck explain mpitcheck-results pvar.write.read-only --reproducers programs"},
        {"vars", "List a library's variables, categories and events", declare_vars,
         "mpitcheck vars --mpi mpich --kind cvar --search bcast"},
        {"doctor", "Say what each library offers, and what a tool must avoid on it", declare_doctor,
         "mpitcheck doctor --mpi openmpi"},
        {"profile", "Count who sends how much to whom in a program", declare_profile,
         "mpitcheck profile --mpi openmpi --np 4 -- ./solver input.dat"},
        {"replay", "Replay the logged traffic of a program, and verify every message", declare_replay,
         "mpitcheck replay --mpi mpich logs/"},
        {"tool", "Check a tool's PMPI wrappers, and its or a program's use of MPI_T", declare_tool,
         "mpitcheck tool --mpi mpich ./libmytool.so\n"
         "mpitcheck tool -- ./app input.dat\n"
         "mpitcheck tool --np 4 ./libmytool.so -- ./app"},
    };
    return run_program("mpitcheck", "Checks the tool interfaces of MPI libraries.", subcommands, argc, argv);
}
