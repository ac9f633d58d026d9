// Looks at the arguments of a call of MPI_T before it is made.
#pragma once

#include "harness/watcher/process.hpp"

namespace mpitcheck::watch {

/// What is wrong with an argument.
struct Objection {
    Arguments kind;
    std::string what, trigger; ///< as in a record
    const char* earlier = "";  ///< likewise, with the return address of that call
    const void* earlier_caller = nullptr;
    bool harmless = false; ///< the call can be passed on all the same
};

struct Examined {
    CallState state;
    std::optional<Objection> objection;
    Word session = 0, handle = 0; ///< the live tokens among the arguments
    bool has_stand_in = false;
    std::shared_ptr<const Variable> variable; ///< of that handle, or the one to bind
    std::size_t value_bytes = 0;              ///< that the call reads or writes
    Word freed = 0;                           ///< the library's own handle, for a call that takes its address

    void object(Objection to);
};

/// The tokens among the words become the library's handles. The interface must be open.
void examine(Call& call, Examined& examined);

/// Crashes here, and not in the library, if the tool has no such memory.
void touch(const void* memory, std::size_t bytes);

/// For a call that has used what `refusal` left behind. `output` is such as "a pvar handle".
Objection use_of_failed_output(const char* output, const Refusal& refusal);

// buffers.cpp and objects.cpp, for `examine`.
void examine_buffers(Call& call, int count, Examined& examined);
void examine_object(Word address, const Variable& variable, Examined& examined);

} // namespace mpitcheck::watch
