#include "harness/launch/abi.hpp"

#include "harness/launch/process.hpp"
#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

constexpr const char* how_to_build = "configure with --with-mpi=NAME=PATH/mpicxx_abi";

/// The exit status by which plugins/pmpi/abi/probe.c refuses a library.
constexpr int refused = 2;

} // namespace

std::vector<Target> targets_on_abi_library(std::vector<Target> targets, bool named, const fs::path& library)
{
    if (!named) {
        const auto first = std::ranges::find_if(
            targets, [](const Target& target) { return target.has_standard_abi() && target.abi_library.empty(); });
        if (first == targets.end())
            throw UsageError(fmt::format("--abi-library: no target is built for the standard ABI; {}", how_to_build));
        targets = std::vector{*first};
    }
    for (Target& target : targets) {
        if (!target.has_standard_abi())
            throw UsageError(fmt::format("--abi-library: target {} is not built for the standard ABI; {}", target.name,
                                         how_to_build));
        target = on_abi_library(target, library);
    }
    return targets;
}

std::vector<Target> targets_on_prefix(std::vector<Target> targets, bool named, const fs::path& prefix)
{
    const auto refuse = [&](const std::vector<Target>& unfit) {
        std::vector<std::string> needs;
        needs.reserve(unfit.size());
        for (const Target& target : unfit)
            needs.push_back(fmt::format("{} for target {}", target.soname, target.name));
        throw UsageError(
            fmt::format("--prefix {0}: its lib and lib64 have no {1}. A library of another ABI needs a target of "
                        "its own: configure with --with-mpi=NAME={0}",
                        prefix.string(), join(needs, ", nor ")));
    };
    if (!named) {
        std::ranges::stable_sort(targets, {}, &Target::has_standard_abi);
        const auto first =
            std::ranges::find_if(targets, [&](const Target& it) { return !library_in(prefix, it).empty(); });
        if (first == targets.end())
            refuse(targets);
        targets = std::vector{*first};
    }
    for (Target& target : targets) {
        const fs::path library = library_in(prefix, target);
        if (library.empty())
            refuse({target});
        target = on_abi_library(target, library);
    }
    return targets;
}

void check_abi_library(const Target& target, const LaunchOptions& options, const Settings& env)
{
    if (target.abi_library.empty())
        return;
    const std::string library = target.abi_library.string();
    const std::string source = !options.abi_library.empty() ? "--abi-library"
                               : !options.prefix.empty()    ? "--prefix:"
                                                            : "target " + target.name + ":";
    if (library.find(':') != std::string::npos)
        throw UsageError(fmt::format("{} {}: the loader cannot preload a path with a colon", source, library));
    const TemporaryDirectory directory;
    const std::vector<std::string> probe{(target.directory / "mpitcheck-abi-probe").string(), library};
    // A crash is left for the cases to find.
    if (target.has_standard_abi() &&
        Process({rank_command(env, {}, probe), launcher_env(target), directory.path()}).wait().code == refused)
        throw UsageError(
            fmt::format("{} {}: {}", source, library, printable(trim(read_file(directory.path() / stored::output)))));
    if (target.launcher.empty() && needs_own_launcher(options))
        throw UsageError(fmt::format("{} {}: no bin/mpiexec is installed with it; name its launcher with --launcher",
                                     source, library));
}

} // namespace mpitcheck
