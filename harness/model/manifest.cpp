#include "harness/model/manifest.hpp"

#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

std::pair<std::string, std::string> split_once(const std::string& text, char separator)
{
    const std::size_t at = text.find(separator);
    return {text.substr(0, at), at == std::string::npos ? "" : std::string(trim(text.substr(at + 1)))};
}

} // namespace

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

Target load_target(const fs::path& directory)
{
    Target target{.name = directory.filename().string(), .directory = directory};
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
