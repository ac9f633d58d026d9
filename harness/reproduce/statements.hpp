// The statements of a generated program: the calls, the check for the fault, and the closing of what is left open.
#pragma once

#include "harness/reproduce/history.hpp"

namespace mpitcheck::reproduce {

/// The choices in writing and starting a program. The defaults make the plainest.
struct Form {
    int ranks = 1;
    bool by_name = true;    ///< it looks up its variables, whose indices differ between builds
    bool guarded = false;   ///< see Speller::Style
    bool perturbed = false; ///< it runs with the settings that spoil uninitialized and freed memory
};

struct Statements {
    Speller speller; ///< knows the variables that they use
    std::vector<Spelled> of_main, of_callback;
};

Statements statements_for(const Failure& failure, const Positions& calls, const Form& form);

/// Whether what such a program printed, as it ended in failure, tells of that very fault.
bool tells_of_fault(const Failure& failure, const std::string& output);

bool mentions(const std::string& text, std::string_view word);

} // namespace mpitcheck::reproduce
