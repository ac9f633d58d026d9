#include "harness/model/manifest.hpp"

#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

/// An empty library with the soname of the target's own, which therefore is not loaded.
constexpr const char* abi_placeholder = "mpitcheck-abi-placeholder.so";

std::pair<std::string, std::string> split_once(const std::string& text, char separator)
{
    const std::size_t at = text.find(separator);
    return {text.substr(0, at), at == std::string::npos ? "" : std::string(trim(text.substr(at + 1)))};
}

/// The directory above the nearest lib or lib64, since some libraries lie deeper, as in lib/release.
fs::path prefix_of(const fs::path& library)
{
    for (fs::path directory = library.parent_path(); directory.has_relative_path(); directory = directory.parent_path())
        if (directory.filename() == "lib" || directory.filename() == "lib64")
            return directory.parent_path();
    return library.parent_path();
}

} // namespace

std::vector<std::string> Target::abi_preload() const
{
    if (abi_library.empty())
        return {};
    return {abi_library.string(), (directory / abi_placeholder).string()};
}

fs::path Target::plugin_file(const std::string& plugin) const
{
    return module_path(directory, "plugins/" + plugin);
}

std::vector<std::string> Target::plugin_files() const
{
    std::vector<std::string> files(plugins.size());
    std::ranges::transform(plugins, files.begin(), [this](const std::string& plugin) { return plugin_file(plugin); });
    return files;
}

fs::path library_in(const fs::path& prefix, const Target& target)
{
    std::vector<std::string> names{target.soname};
    // Distributions rename the library of the MPICH family.
    if (target.soname == "libmpich.so.12" || target.soname == "libmpi.so.12")
        names = {"libmpi.so.12", "libmpich.so.12"};
    for (const char* directory : {"lib", "lib64", "lib/release"})
        for (const std::string& name : names)
            if (fs::is_regular_file(prefix / directory / name))
                return prefix / directory / name;
    return {};
}

Target on_abi_library(Target target, const fs::path& library)
{
    std::error_code missing;
    if (target.abi_library.empty() && fs::equivalent(library, target.library, missing))
        return target;
    // Through a link, the loader would look for the library's own dependencies beside the link.
    target.abi_library = fs::weakly_canonical(library);
    const fs::path prefix = prefix_of(target.abi_library);
    target.launcher.clear();
    for (const char* name : {"bin/mpirun", "bin/mpiexec"})
        if (fs::exists(prefix / name))
            target.launcher = (prefix / name).string();
    target.env.clear();
    if (fs::exists(prefix / "mpitcheck.env"))
        for (const std::string& line : split(read_file(prefix / "mpitcheck.env"), '\n'))
            if (glob_match("[A-Za-z_]*=*", line))
                target.env.insert(split_once(line, '='));
    return target;
}

Target load_target(const fs::path& directory)
{
    Target target{.name = directory.filename().string(), .directory = directory};
    fs::path build;
    for (const std::string& line : split(read_file(directory / "manifest"), '\n')) {
        const auto [key, value] = split_once(line, '=');
        if (key == "wrapper")
            target.wrapper = value;
        else if (key == "launcher")
            target.launcher = value;
        else if (key == "env")
            target.env.insert(split_once(value, '='));
        else if (key == "plugin")
            target.plugins.push_back(value);
        else if (key == "absent")
            target.absent.insert(split_once(value, ':'));
        else if (key == "runtime_only")
            target.runtime_only = value == "yes";
        else if (key == "library")
            target.library = value;
        else if (key == "soname")
            target.soname = value;
        else if (key == "abi_library")
            target.abi_library = value;
        else if (key == "build")
            build = directory.parent_path() / value;
    }
    if (!build.empty()) {
        Target borrowed = on_abi_library(load_target(build), target.abi_library);
        borrowed.name = target.name;
        return borrowed;
    }
    return target;
}

std::vector<Target> find_targets(const fs::path& directory, const std::vector<std::string>& names)
{
    std::vector<std::string> all;
    std::error_code missing;
    for (const fs::directory_entry& entry : fs::directory_iterator(directory, missing))
        if (fs::exists(entry.path() / "manifest"))
            all.push_back(entry.path().filename().string());
    std::ranges::sort(all);
    if (all.empty())
        throw UsageError(
            fmt::format("no target in {}; run configure and make with an MPI on PATH", directory.string()));
    std::vector<Target> targets;
    for (const std::string& name : names.empty() ? all : names) {
        if (std::ranges::find(all, name) == all.end())
            throw UsageError(
                fmt::format("unknown target '{}' (there is {}){}", name, join(all, ", "), suggestion(name, all)));
        if (std::ranges::find(targets, name, &Target::name) == targets.end())
            targets.push_back(load_target(directory / name));
    }
    return targets;
}

} // namespace mpitcheck
