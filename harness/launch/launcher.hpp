// The command lines that start a target's ranks. Starts nothing itself.
#pragma once

#include "harness/model/manifest.hpp"

namespace mpitcheck {

/// What the user says about launching; empty fields take their defaults.
struct LaunchOptions {
    std::string launcher; ///< a command line in which {np} stands for the rank count
    std::string hostfile;
    std::string wrapper; ///< a command line around each rank
    std::vector<std::string> preload;
    std::string abi_library; ///< a libmpi_abi to run on, in place of the target's own
    std::string prefix;      ///< of another build of the target's ABI, likewise
};

/// Makes the paths absolute. Throws UsageError for a file that is not there or a line that does not split.
void check_launch_options(LaunchOptions& options);

/// Whether neither the user nor Slurm supplies a launcher.
bool needs_own_launcher(const LaunchOptions& options);

/// The user's launcher; else srun inside a Slurm allocation; else the target's own.
std::string launcher_of(const Target& target, const std::string& family, const LaunchOptions& options);

/// The mpirun that a user would get by typing that; empty if there is none.
fs::path launcher_on_path();

/// Whether that is the srun of an allocation.
bool uses_default_srun(const LaunchOptions& options);
/// Such an srun, with that interface for --mpi, or without one for the site's default.
std::string srun_with(const std::string& interface);

/// Whether the launcher is Slurm's, whose ranks run on the allocation's nodes and need nothing of this host.
bool is_srun(const std::string& launcher);

/// What a launcher needs to run as root, beyond the core count and beside other launches. The user's own values stay.
Settings launcher_env(const Target& target);

/// `program` under `env`, so that the settings and preloaded libraries reach it and not the launcher.
std::vector<std::string> rank_command(Settings env, const std::vector<std::string>& preload,
                                      const std::vector<std::string>& program);

/// The whole command line for `np` ranks of `rank`.
std::vector<std::string> launch_command(const std::string& launcher, int np, const std::vector<std::string>& rank);

/// The file that `rank_command` would run for that name. Throws UsageError.
fs::path find_program(const std::string& name);

/// Splits like a shell, without running anything. Throws UsageError.
std::vector<std::string> split_command(const std::string& line, const std::string& flag);

/// The cores that this process may use, by its affinity and the CPU quota of its control group.
int usable_cores();

/// How many ranks may run at once: for srun, the cores of the allocation's first node, where every step begins.
int cores_for(const std::string& launcher);

} // namespace mpitcheck
