// Looks for the shortest and plainest C program that still shows a fault.
#pragma once

#include "harness/reproduce/c_source.hpp"

#include <functional>

namespace mpitcheck::reproduce {

struct Program {
    std::string source;
    Form form;
    bool shows = false;
};

/// Builds and runs a program, and says whether it met the fault. Once its time is up, it says no.
using Runs = std::function<bool(const std::string& source, const Form& form)>;

/// If no program shows the fault, or there is no way to run one, it gives the likeliest. Throws NoProgram.
Program find_program(const Failure& failure, const Runs& runs);

} // namespace mpitcheck::reproduce
