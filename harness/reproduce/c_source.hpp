// Writes some calls of a trace as a C program that needs only mpi.h and the C library.
#pragma once

#include "harness/reproduce/statements.hpp"

namespace mpitcheck::reproduce {

/// Without a comment on top. It exits with 0 on the right outcome, and with 77 where it cannot try.
std::string c_source(const Failure& failure, const Positions& calls, const Form& form);

/// A program that compiles only if mpi.h defines these constants.
std::string source_that_uses(const std::vector<std::string>& constants);

} // namespace mpitcheck::reproduce
