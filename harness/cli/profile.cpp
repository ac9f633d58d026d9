// mpitcheck profile: starts a program under a target's launcher, with that target's profiler preloaded into the ranks.
#include "harness/cli/commands.hpp"
#include "harness/cli/stored_profile.hpp"
#include "harness/launch/describe.hpp"
#include "harness/launch/launcher.hpp"
#include "harness/model/error.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"
#include "harness/plan/selection.hpp"
#include "harness/schedule/trials.hpp"
#include "harness/traffic/log_files.hpp"
#include "harness/traffic/profile_files.hpp"
#include "harness/traffic/profiler_settings.hpp"

#include <algorithm>
#include <csignal>
#include <cstring>

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace mpitcheck {
namespace {

struct ProfileRequest {
    std::string mpi, out = "mpitcheck-profile", source = "auto";
    std::optional<int> np;
    std::vector<std::string> env, program;
    LaunchOptions launching;
    bool library = false, log = false;
};

Target chosen_target(const std::string& name)
{
    const std::vector<Target> targets =
        find_targets(installation_of_driver().targets, name.empty() ? std::vector<std::string>{} : std::vector{name});
    if (targets.size() == 1)
        return targets.front();
    std::vector<std::string> names(targets.size());
    std::ranges::transform(targets, names.begin(), &Target::name);
    throw UsageError("say with --mpi which library the program is linked with: " + join(names, ", "));
}

// Asking costs a start of the worker, so it is done only where the answer matters.
TargetPlan description_if_needed(const Target& target, const ProfileRequest& request)
{
    if (request.source != "monitoring" && request.launching.hostfile.empty() && !std::getenv("SLURM_JOB_ID"))
        return {};
    TargetPlan plan = describe_targets({target}, {}).front();
    if (!plan.trouble.empty())
        throw HarnessError(plan.trouble);
    return plan;
}

std::string claim_directory(const std::string& out, bool log)
{
    try {
        if (log)
            mpiuse::require_no_other_log(out);
        std::string directory = prepare_profile_directory(out);
        if (access(directory.c_str(), W_OK) != 0)
            throw std::system_error(errno, std::generic_category(), "cannot write to '" + out + "'");
        mpiuse::remove_recorded_log(directory);
        return directory;
    } catch (const std::runtime_error& error) {
        throw UsageError(fmt::format("--out: {}", error.what()));
    }
}

// A user's program is placed on the cores and shut down as it would be without mpitcheck.
Settings launcher_env_for_programs(const Target& target)
{
    Settings env = launcher_env(target);
    std::erase_if(env, [](const auto& setting) {
        return glob_match_any({"*_binding_policy", "PRTE_MCA_bindto", "I_MPI_PIN", "*_sigkill_timeout"}, setting.first);
    });
    return env;
}

[[noreturn]] void become(std::vector<std::string> words, const Settings& env)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    for (const auto& [name, value] : env)
        setenv(name.c_str(), value.c_str(), 1);
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    execvp(arguments.front(), arguments.data());
    fmt::print(stderr, "mpitcheck: cannot start the launcher {}: {}\n", words.front(), std::strerror(errno));
    _exit(exit_unjudged);
}

// Unlike a case's launch, this one keeps the terminal and has no time limit. Returns its status as a shell would.
int run_in_foreground(const std::vector<std::string>& words, const Settings& env)
{
    sigset_t awaited, earlier;
    sigemptyset(&awaited);
    for (int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2})
        sigaddset(&awaited, signal);
    std::signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &awaited, &earlier);

    const pid_t launcher = fork();
    if (launcher < 0)
        throw HarnessError(fmt::format("cannot start the launcher: {}", std::strerror(errno)));
    if (launcher == 0) {
        sigprocmask(SIG_SETMASK, &earlier, nullptr);
        become(words, env);
    }
    int status = 0;
    while (waitpid(launcher, &status, WNOHANG) == 0) {
        // What the terminal sends has reached the launcher too, and a second interrupt makes it skip its cleanup.
        siginfo_t received{};
        if (sigwaitinfo(&awaited, &received) > 0 && received.si_signo != SIGCHLD && received.si_code != SI_KERNEL)
            kill(launcher, received.si_signo);
    }
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

// The program's own exit status counts, so a profile that is too large to be read here fails nothing.
void tell_of_profile(const std::string& directory)
{
    try {
        if (const std::optional<StoredProfile> profile = stored_profile(directory))
            write_all(STDERR_FILENO, profile_text(*profile));
    } catch (const UsageError& error) {
        write_all(STDERR_FILENO, printable(fmt::format("mpitcheck: no totals are shown: {}", error.what())) + '\n');
    }
}

int profile(ProfileRequest request)
{
    const Target target = chosen_target(request.mpi);
    const fs::path library = module_path(target.directory, profiler::library_name);
    if (!fs::exists(library))
        throw HarnessError(fmt::format("{} is missing: run make", library.string()));
    if (request.library) {
        print(library.string() + "\n");
        return exit_ok;
    }

    if (request.program.empty())
        throw UsageError("name the program to profile, after --");
    find_program(request.program.front());
    if (!request.np)
        throw UsageError("say with --np how many ranks to start");
    check_launch_options(request.launching);
    Settings env = parse_settings(request.env, "--env");
    const TargetPlan plan = description_if_needed(target, request);
    const std::string& family = plan.description.mpi.family;
    if (request.source == "monitoring" && family != "openmpi")
        throw UsageError(fmt::format("--source monitoring: only Open MPI has it, and {} is {}; use --source pmpi",
                                     target.name, family));

    const std::string directory = claim_directory(request.out, request.log);
    const std::string launcher = working_launcher(target, plan, request.launching, env, directory);
    env[profiler::directory_variable] = directory;
    env[profiler::source_variable] = request.source;
    env[profiler::log_variable] = request.log ? "1" : "0";
    std::vector<std::string> preload = target.abi_preload();
    preload.insert(preload.begin(), library);
    const int status =
        run_in_foreground(launch_command(launcher, *request.np, rank_command(env, preload, request.program)),
                          launcher_env_for_programs(target));
    if (fs::exists(fs::path(directory) / profile_json_name)) {
        tell_of_profile(request.out);
        return status;
    }
    fmt::print(stderr,
               "mpitcheck profiler: {} holds no profile. It takes a program that is linked dynamically with {} "
               "and gets from MPI_Init to MPI_Finalize\n",
               printable(request.out), target.name);
    if (request.log && fs::is_directory(directory))
        mpiuse::remove_recorded_log(directory);
    return status;
}

} // namespace

Action declare_profile(Options& options)
{
    const auto request = std::make_shared<ProfileRequest>();
    options.text("--mpi", "NAME", request->mpi, "The target that the program is linked with (default: the only one)");
    options.integer("--np", 1, 1'000'000, request->np, "The number of ranks");
    options.text("--out", "DIR", request->out, "Where the profile goes (default: mpitcheck-profile)");
    options.choice("--source", {"auto", "monitoring", "pmpi"}, request->source, "Who counts (default: auto)");
    options.flag("--log", request->log, "Also record every point-to-point message, for mpitcheck replay");
    options.text("--launcher", "COMMAND", request->launching.launcher, "Start ranks with this; {np} is the rank count");
    options.text("--hostfile", "FILE", request->launching.hostfile, "Give this list of hosts to the launcher");
    options.texts("--env", "K=V", request->env, "Set a variable in the ranks");
    options.flag("--library", request->library, "Only print the path of the library, for LD_PRELOAD");
    options.texts("PROGRAM", "", request->program, "The program and its arguments, after --");
    return [request] { return profile(*request); };
}

} // namespace mpitcheck
