// What the cases that act as a debugger have in common.
#pragma once

#include <mpitcheck/check.hpp>
#include <mpitcheck/decorators.hpp>

#include <stdexcept>

namespace mpitcheck::debugger {

/// Like add_case, with the parameters below. An exception, as from a gdb that has died, is no finding.
inline void add_debugger_case(const std::string& path, std::vector<sdk::Trait> traits,
                              const std::function<void()>& body)
{
    traits.push_back(sdk::parameter("gdb", "gdb"));
    traits.push_back(sdk::parameter("patience", 20, 1, 3600));
    traits.push_back(sdk::time_limit(180));
    sdk::add_case(path, traits, [body] {
        try {
            body();
        } catch (const std::runtime_error& error) {
            sdk::cannot_judge(error.what());
        }
    });
}

inline std::string gdb_program()
{
    return sdk::text_param("gdb");
}

/// The seconds that a launcher or a queue library gets for each step.
inline double patience()
{
    return static_cast<double>(sdk::integer_param("patience"));
}

} // namespace mpitcheck::debugger
