// A thread's MPI calls as the lines of model/trace.hpp. The latest are kept in its context, and written without
// allocating, so that a dying process can still give them. On request, all those of the case's thread go to a file.
#pragma once

#include "harness/sdk/context.hpp"

#include <span>

namespace mpitcheck::sdk {

struct Area;
struct Entity;

using TrailLine = std::array<char, 1024>;

/// Both take from memory what the signature says that the call reads, or has written.
void capture_inputs(TracedCall& call, const detail::Argument* arguments);
void capture_outputs(TracedCall& call);

/// With `memory`, the call has not begun, and the line has the whole of what its pointers lead to.
std::string_view format_call(const TracedCall& call, std::span<char> room, bool memory = false);

/// From now on, calls with this index are traced with its name.
void remember_entity(const Area& area, const Entity& entity);
/// The same for the size of a buffer of this thread's.
void remember_buffer(const void* data, std::size_t size);
/// For a signal handler: the size of the buffer whose guard page is at that address, or -1.
std::intptr_t size_of_buffer_ending_before(const void* address);

/// The name of MPI_SUCCESS or of an MPI_T return code; else null.
const char* tool_code_name(int code);
/// Null unless it is a predefined one.
const char* name_of_datatype(MPI_Datatype datatype);

/// Oldest first, up to the last call of the function `last` if there is one.
template <class Visitor>
void for_each_traced_call(const Context& thread, const Visitor& visit, std::string_view last = {})
{
    const std::size_t room = thread.trail.size();
    const std::size_t first = thread.calls > room ? thread.calls - room : 0;
    std::size_t end = thread.calls;
    while (end > first && thread.trail[(end - 1) % room].name != last)
        --end;
    TrailLine line{};
    for (std::size_t i = first; i < (end > first ? end : thread.calls); ++i)
        visit(format_call(thread.trail[i % room], line));
}

namespace full_trace {

/// In the directory of the launch.
void open();
/// As the call begins, and again once it has returned.
void add(const Context& thread, const TracedCall& call);
/// What `holds_in_c` was last given on this thread, once.
std::string take_condition();
void mark(const Finding& finding, const std::string& condition);

} // namespace full_trace

} // namespace mpitcheck::sdk
