// The enumerations of the model and their names in files and reports.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace mpitcheck {

enum class Level { must, should, robustness, may, extension };
enum class Status { pass, warn, fail, crash, timeout, skip, error };
enum class Kind { wrong, crash, timeout };
enum class Lifecycle { world, tool, bare, finalized, workload };

constexpr auto names_of(Level)
{
    return std::array{"must", "should", "robustness", "may", "extension"};
}
constexpr auto names_of(Status)
{
    return std::array{"pass", "warn", "fail", "crash", "timeout", "skip", "error"};
}
constexpr auto names_of(Kind)
{
    return std::array{"wrong", "crash", "timeout"};
}
constexpr auto names_of(Lifecycle)
{
    return std::array{"world", "tool", "bare", "finalized", "workload"};
}

template <class Enum>
std::string name_of(Enum value)
{
    return names_of(value).at(static_cast<std::size_t>(value));
}

template <class Enum>
std::optional<Enum> named(std::string_view name)
{
    const auto names = names_of(Enum{});
    for (std::size_t i = 0; i < names.size(); ++i)
        if (name == names[i])
            return static_cast<Enum>(i);
    return std::nullopt;
}

/// Whether a finding of this level fails its case, rather than only warning.
constexpr bool fails(Level level)
{
    return level == Level::must || level == Level::extension;
}

constexpr bool fails(Status status)
{
    return status == Status::fail || status == Status::crash || status == Status::timeout;
}

} // namespace mpitcheck
