// A thread's latest MPI calls as text, made without allocating, so that a dying process can still give them.
#pragma once

#include "harness/sdk/context.hpp"

namespace mpitcheck::sdk {

using TrailLine = std::array<char, 384>;

/// "MPI_T_cvar_read(0x55d0, 0x7f30) = MPI_SUCCESS".
TrailLine format_call(const TracedCall& call);

/// The name of MPI_SUCCESS or of an MPI_T return code; else null.
const char* tool_code_name(int code);

/// Oldest first.
template <class Visitor>
void for_each_traced_call(const Context& thread, const Visitor& visit)
{
    const std::size_t room = thread.trail.size();
    for (std::size_t i = thread.calls > room ? thread.calls - room : 0; i < thread.calls; ++i)
        visit(format_call(thread.trail[i % room]).data());
}

} // namespace mpitcheck::sdk
