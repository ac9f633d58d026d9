// Robustness cases: one invalid call each, in a throwaway process, before MPI_Init and after it.
#pragma once

#include "harness/caselib/common/phases.hpp"

namespace mpitcheck::sdk {

/// Registers misuse/NAME and misuse/NAME_before_init. Each records the class that it got as `error_class`.
inline void add_misuse(const std::string& name, const std::string& rules, const std::vector<int>& accepted,
                       const std::function<int()>& call)
{
    for (const auto& [suffix, lifecycle] : {std::pair{"", world()}, {"_before_init", tool()}}) {
        add_case("misuse/" + name + suffix,
                 {lifecycle, local(), one_rank(), rule(rules), invalid_call(), time_limit(5)}, [=] {
                     // Whatever the call did to the interface, closing it is no part of the case.
                     leave_open();
                     const int code = call();
                     record("error_class", class_name(code));
                     // Before 3.1 there was no general code.
                     const bool any_will_do =
                         !claims("3.1") && accepted.front() == MPI_T_ERR_INVALID && is_tool_error(code);
                     expect_class(code, any_will_do ? std::vector{code} : accepted);
                 });
    }
}

} // namespace mpitcheck::sdk
