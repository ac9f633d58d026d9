// What stands behind the two names of a function in this process. A function goes by its MPI name here.
#pragma once

#include <string>

namespace mpitcheck::pmpi {

/// Whether it is in the table of functions.
bool is_function(const std::string& name);

/// Whether mpi.h declares it as a function, and the library has it under both names.
bool is_offered(const std::string& function);

/// Whether the version of MPI that the library claims has it.
bool is_claimed(const std::string& function);

/// False if both names lead to the same code, as weak symbols do.
bool has_separate_twin(const std::string& function);

/// The file that defines a symbol; empty if none does.
std::string file_of(const void* symbol);

/// The preloaded file that replaces the function and not its twin; empty if there is none.
std::string replacing_tool(const std::string& function);

} // namespace mpitcheck::pmpi
