// What the watcher needs of mpi.h, and the questions that it puts to the library by itself. No lock may be held over
// a question, since the library may be waiting for a callback.
#pragma once

#include "harness/watcher/call.hpp"

#include <map>
#include <optional>
#include <vector>

namespace mpitcheck::watch {

/// A cvar, a pvar or an event type.
struct Variable {
    struct Element {
        std::size_t size, displacement; ///< the size is 0 for an unknown datatype
    };

    std::string name;
    std::string datatype;          ///< empty for an event type
    std::vector<Element> elements; ///< one, but for an event type
    std::string object;            ///< the kind that it binds to, as functions.txt spells that; empty for none
    VariableState state;
};

enum class ThreadLevel { single, funneled, serialized, multiple };

namespace library {

constexpr int success = 0;

/// Of a code of MPI_T; "code 57" if it has none.
std::string code_name(int code);
int code_named(std::string_view name);
int unsupported_code();
int other_error_code();

ThreadLevel thread_level(int constant);
/// Of a thread level or a safety level.
const char* thread_level_name(int constant);
const char* safety_name(int constant);
Caller caller_at(int safety);
int lowest_safety();

Word all_handles();
Word null_handle(Sort sort);

/// Of the handle of a communicator and its like.
std::size_t handle_size();
/// The handle of that size at the address, as it would be passed by value.
Word handle_at(const void* address);
/// By their handles: the kind, or "null".
std::map<Word, std::string> predefined_objects();
bool is_datatype_of_variables(Word handle);

bool claims_mpi4();
/// `area` is cvar, pvar, category, event or source. None if the library refuses.
std::optional<int> count_of(const std::string& area);
std::optional<Variable> describe(const std::string& area, int index);
/// MPI must be active.
int level_of_mpi();
void open_tool_interface();

} // namespace library
} // namespace mpitcheck::watch
