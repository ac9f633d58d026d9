#include "harness/launch/launcher.hpp"

#include "harness/launch/process.hpp"
#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"
#include "harness/model/vendors.hpp"
#include "harness/model/version.hpp"

#include <algorithm>
#include <fstream>

#include <sched.h>
#include <unistd.h>
#include <wordexp.h>

namespace mpitcheck {
namespace {

constexpr std::string_view np_mark = "{np}";

std::string with_np(std::string line, int np)
{
    for (std::size_t at = 0; (at = line.find(np_mark)) != std::string::npos;)
        line.replace(at, np_mark.size(), std::to_string(np));
    return line;
}

std::string program_of(const std::string& launcher)
{
    const std::vector<std::string> words = split_command(with_np(launcher, 1), "--launcher");
    return words.empty() ? "" : fs::path(words.front()).filename().string();
}

void require_file(std::string& path, const char* flag)
{
    if (!fs::is_regular_file(path))
        throw UsageError(fmt::format("{} {}: no such file", flag, path));
    path = fs::absolute(path).lexically_normal().string();
}

void prepend(Settings& env, const char* name, const std::string& item)
{
    const char* inherited = std::getenv(name);
    const std::string rest = env.contains(name) ? env[name] : inherited ? inherited : "";
    env[name] = rest.empty() ? item : item + ":" + rest;
}

/// Cores' worth of quota in one control group, of either version; 0 for no limit.
int quota_in(const fs::path& group)
{
    double quota = 0;
    double period = 0;
    if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
        std::ifstream(group / "cpu.cfs_quota_us") >> quota;
        std::ifstream(group / "cpu.cfs_period_us") >> period;
    }
    return quota > 0 && period > 0 ? std::max(1, static_cast<int>(quota / period)) : 0;
}

/// Of the PRRTE beside the launcher; empty if there is none.
std::string version_of_prrte(const fs::path& launcher)
{
    const fs::path program = launcher.parent_path() / "prte";
    if (launcher.empty() || !fs::exists(program))
        return "";
    const TemporaryDirectory work;
    Process({.words = {program, "--version"}, .directory = work.path()}).wait();
    // Such as "prte (PRRTE) 3.0.8".
    const std::string line = split(read_file(work.path() / stored::output) + '\n', '\n').front();
    return line.substr(line.rfind(' ') + 1);
}

/// PRRTE 4.1 has new names for these settings, and warns of the old ones at every launch.
Settings placement_by_prrte(const std::string& launcher)
{
    static std::map<std::string, std::string> versions;
    if (!versions.contains(launcher))
        versions[launcher] = version_of_prrte(launcher);
    const bool has_new_names = !versions[launcher].empty() && compare_versions(versions[launcher], "4.1") >= 0;
    Settings settings;
    for (const auto& [old_name, new_name, value] :
         {std::tuple{"PRTE_MCA_rmaps_default_mapping_policy", "PRTE_MCA_mapby", ":oversubscribe"},
          std::tuple{"PRTE_MCA_hwloc_default_binding_policy", "PRTE_MCA_bindto", "none"}})
        if (!std::getenv(old_name))
            settings[has_new_names ? new_name : old_name] = value;
    return settings;
}

} // namespace

std::vector<std::string> split_command(const std::string& line, const std::string& flag)
{
    wordexp_t words{};
    if (wordexp(line.c_str(), &words, WRDE_NOCMD) != 0)
        throw UsageError(fmt::format("{} '{}': has an open quote, or one of |&;<>(){{}}` outside quotes", flag, line));
    std::vector<std::string> split(words.we_wordv, words.we_wordv + words.we_wordc);
    wordfree(&words);
    return split;
}

fs::path find_program(const std::string& name)
{
    if (name.find('=') != std::string::npos)
        throw UsageError(fmt::format("{}: a program's name cannot hold '='; set variables with --env", name));
    const char* search = std::getenv("PATH");
    const bool is_path = name.find('/') != std::string::npos;
    for (const std::string& directory : is_path || !search ? std::vector<std::string>{""} : split(search, ':')) {
        const fs::path file = fs::path(directory) / name;
        if (access(file.c_str(), X_OK) == 0 && !fs::is_directory(file))
            return fs::absolute(file);
    }
    throw UsageError(name + (is_path ? ": no such executable file" : ": no such program on PATH"));
}

void check_launch_options(LaunchOptions& options)
{
    if (!options.launcher.empty() && split_command(with_np(options.launcher, 1), "--launcher").empty())
        throw UsageError("--launcher is blank");
    split_command(options.wrapper, "--wrapper");
    if (!options.hostfile.empty())
        require_file(options.hostfile, "--hostfile");
    for (const ManagedLauncher& launcher : managed_launchers)
        if (!options.hostfile.empty() && program_of(options.launcher) == launcher.program)
            throw UsageError(
                fmt::format("--hostfile: {} takes no file of hosts; {}", launcher.program, launcher.instead));
    if (!options.abi_library.empty())
        require_file(options.abi_library, "--abi-library");
    if (!options.prefix.empty()) {
        if (!fs::is_directory(options.prefix))
            throw UsageError(fmt::format("--prefix {}: no such directory", options.prefix));
        options.prefix = fs::absolute(options.prefix).lexically_normal().string();
    }
    for (std::string& library : options.preload)
        require_file(library, "--preload");
}

bool needs_own_launcher(const LaunchOptions& options)
{
    return options.launcher.empty() && (!options.hostfile.empty() || !std::getenv("SLURM_JOB_ID"));
}

std::string launcher_of(const Target& target, const std::string& family, const LaunchOptions& options)
{
    std::string line = options.launcher;
    if (uses_default_srun(options))
        return srun_with(vendor_of(family).srun_interface);
    if (line.empty())
        line = shell_quote(target.launcher.empty() ? "mpiexec" : target.launcher);
    if (!options.hostfile.empty())
        line += fmt::format(" {} {}", vendor_of(family).hostfile_flag, shell_quote(options.hostfile));
    return line.find(np_mark) == std::string::npos ? line + " -n {np}" : line;
}

fs::path launcher_on_path()
{
    const char* path = std::getenv("PATH");
    std::error_code unreadable;
    for (const fs::path directory : split(path ? path : "", ':'))
        for (const char* name : {"mpirun", "mpiexec"})
            if (fs::is_regular_file(directory / name, unreadable))
                return directory / name;
    return {};
}

bool uses_default_srun(const LaunchOptions& options)
{
    return options.launcher.empty() && !needs_own_launcher(options);
}

std::string srun_with(const std::string& interface)
{
    return fmt::format("srun {}--overlap --overcommit --kill-on-bad-exit --cpu-bind=none -n {}",
                       interface.empty() ? "" : "--mpi=" + interface + ' ', np_mark);
}

bool is_srun(const std::string& launcher)
{
    return program_of(launcher) == "srun";
}

Settings launcher_env(const Target& target)
{
    Settings env{{"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                 {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
                 {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
                 // Left to itself, every launch binds its rank 0, and all that rank's threads, to the same core.
                 {"OMPI_MCA_hwloc_base_binding_policy", "none"},
                 {"I_MPI_PIN", "off"},
                 // Saves two seconds on every launch that crashes.
                 {"OMPI_MCA_odls_base_sigkill_timeout", "0"}};
    env.merge(placement_by_prrte(target.launcher));
    env.insert(target.env.begin(), target.env.end());
    std::erase_if(env, [](const auto& setting) { return std::getenv(setting.first.c_str()) != nullptr; });
    return env;
}

std::vector<std::string> rank_command(Settings env, const std::vector<std::string>& preload,
                                      const std::vector<std::string>& program)
{
    for (auto library = preload.rbegin(); library != preload.rend(); ++library) {
        // The loader splits LD_PRELOAD at spaces, and LD_LIBRARY_PATH only at colons.
        const bool spaced = library->find(' ') != std::string::npos;
        if (spaced)
            prepend(env, "LD_LIBRARY_PATH", fs::path(*library).parent_path().string());
        prepend(env, "LD_PRELOAD", spaced ? fs::path(*library).filename().string() : *library);
    }
    std::vector<std::string> words;
    if (!env.empty())
        words.emplace_back("env");
    for (const auto& [name, value] : env)
        words.push_back(fmt::format("{}={}", name, value));
    words.insert(words.end(), program.begin(), program.end());
    return words;
}

std::vector<std::string> launch_command(const std::string& launcher, int np, const std::vector<std::string>& rank)
{
    std::vector<std::string> words = split_command(with_np(launcher, np), "--launcher");
    words.insert(words.end(), rank.begin(), rank.end());
    return words;
}

int usable_cores()
{
    cpu_set_t allowed;
    int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
    std::ifstream groups("/proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        const std::vector<std::string> fields = split(line, ':');
        if (fields.size() < 3 || (!fields[1].empty() && !glob_match_any({"cpu", "cpu,*"}, fields[1])))
            continue;
        for (fs::path group = fields[2];; group = group.parent_path()) {
            const int quota = quota_in(fs::path("/sys/fs/cgroup") / fields[1] / group.relative_path());
            cores = quota > 0 ? std::min(cores, quota) : cores;
            if (!group.has_relative_path())
                break;
        }
    }
    return cores;
}

int cores_for(const std::string& launcher)
{
    // Such as "72(x2),36".
    const char* counts = is_srun(launcher) ? std::getenv("SLURM_JOB_CPUS_PER_NODE") : nullptr;
    const std::string_view all = counts ? counts : "";
    const std::int64_t first = parse_integer(all.substr(0, all.find_first_of("(,"))).value_or(0);
    return first > 0 ? static_cast<int>(std::min<std::int64_t>(first, CPU_SETSIZE)) : usable_cores();
}

} // namespace mpitcheck
