// Which file this process has its MPI from. That need not be the one that the worker was linked with.
#pragma once

#include <string>

namespace mpitcheck {

struct LoadedLibrary {
    std::string path;     ///< with links followed
    std::string build_id; ///< in hexadecimal; empty if the linker left none
};

LoadedLibrary loaded_library();

} // namespace mpitcheck
