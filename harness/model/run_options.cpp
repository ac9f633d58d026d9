#include "harness/model/run_options.hpp"

#include "harness/model/files.hpp"
#include "harness/model/format.hpp"

#include <cstdlib>

namespace mpitcheck {

std::vector<std::string> flags_of(const RunOptions& options)
{
    std::vector<std::string> words;
    const auto add = [&](const char* flag, const std::string& value) {
        if (!value.empty())
            words.insert(words.end(), {flag, value});
    };
    const auto add_number = [&](const char* flag, const auto& number) {
        add(flag, number ? fmt::format("{}", *number) : "");
    };
    for (const std::string& pattern : options.subjects)
        add("--subject", pattern);
    for (const std::string& plugin : options.plugins)
        add("--plugin", plugin);
    for (const std::string& library : options.preload)
        add("--preload", library);
    for (const auto& [name, value] : options.inherited)
        add("--env", fmt::format("{}={}", name, value));
    add("--abi-library", options.abi_library);
    add("--prefix", options.prefix);
    add("--launcher", options.launcher);
    add("--hostfile", options.hostfile);
    add("--wrapper", options.wrapper);
    add_number("--timeout", options.timeout);
    add_number("--jobs", options.jobs);
    add_number("--repeat", options.repeat);
    add("--isolate", options.isolate ? "case" : "");
    add("--against", options.against);
    add("--baseline", options.baseline);
    for (const std::string& file : options.added_baselines)
        add("--add-baseline", file);
    if (options.no_baseline)
        words.emplace_back("--no-baseline");
    if (options.strict)
        words.emplace_back("--strict");
    return words;
}

RunOptions options_from(const std::vector<std::string>& flags)
{
    RunOptions options;
    for (std::size_t i = 0; i < flags.size(); ++i) {
        const std::string& flag = flags[i];
        const auto value = [&] { return ++i < flags.size() ? flags[i] : ""; };
        if (flag == "--plugin") {
            options.plugins.push_back(value());
        } else if (flag == "--preload") {
            options.preload.push_back(value());
        } else if (flag == "--env") {
            const std::string setting = value();
            const std::size_t equals = setting.find('=');
            options.inherited[setting.substr(0, equals)] = setting.substr(equals + 1);
        } else if (flag == "--abi-library") {
            options.abi_library = value();
        } else if (flag == "--prefix") {
            options.prefix = value();
        } else if (flag == "--launcher") {
            options.launcher = value();
        } else if (flag == "--hostfile") {
            options.hostfile = value();
        } else if (flag == "--wrapper") {
            options.wrapper = value();
        } else if (flag == "--timeout") {
            options.timeout = std::strtod(value().c_str(), nullptr);
        } else if (flag == "--jobs") {
            options.jobs = std::atoi(value().c_str());
        } else if (flag == "--repeat") {
            options.repeat = std::atoi(value().c_str());
        } else if (flag == "--isolate") {
            options.isolate = value() == "case";
        } else if (flag == "--against") {
            options.against = value();
        } else if (flag == "--baseline") {
            options.baseline = value();
        } else if (flag == "--add-baseline") {
            options.added_baselines.push_back(value());
        } else if (flag == "--subject") {
            options.subjects.push_back(value());
        } else if (flag == "--no-baseline") {
            options.no_baseline = true;
        } else if (flag == "--strict") {
            options.strict = true;
        }
    }
    return options;
}

std::string rerun_directory(const std::string& wanted, const std::string& origin)
{
    // A rerun of a rerun spares both earlier runs.
    const std::string name = fs::path(origin).filename().string();
    return name.starts_with(wanted) ? name + "-rerun" : wanted;
}

} // namespace mpitcheck
