// Whether the memory that a call of MPI_T is given has room for what goes there.
#include "harness/watcher/arguments.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"
#include "harness/watcher/room.hpp"

#include <algorithm>

namespace mpitcheck::watch {
namespace {

std::string words_for(const Room& room)
{
    return fmt::format("has room for {} ({})", counted(room.bytes, "byte"), room.place);
}

std::size_t bytes_of_value(const Call& call, const Variable& variable, int count)
{
    const std::string& function = call.function().function;
    if (function == "MPI_T_event_read")
        return call.words[1] >= 0 && call.words[1] < std::ssize(variable.elements)
                   ? variable.elements[call.words[1]].size
                   : 0;
    if (variable.elements.empty())
        return 0;
    const Variable::Element& last = variable.elements.back();
    if (function == "MPI_T_event_copy")
        return last.displacement + last.size;
    // A string to write ends at its terminator.
    if (variable.datatype == "MPI_CHAR" && call.function().has(Role::value_in))
        return std::min(count, 1);
    return last.size * std::max(count, 0);
}

void examine_value(const Call& call, const void* buffer, int count, Examined& examined)
{
    const Variable& variable = *examined.variable;
    const std::size_t needed = bytes_of_value(call, variable, count);
    const std::optional<Room> room = buffer ? room_at(buffer) : Room{0, "a null pointer"};
    if (!room || room->bytes >= needed) {
        touch(buffer, needed);
        examined.value_bytes = needed;
        return;
    }
    const bool is_event = variable.datatype.empty();
    const std::string shape = is_event ? "" : fmt::format(", as {} of {}", count, variable.datatype);
    examined.object({Arguments::small_buffer,
                     fmt::format("{} takes {}{}, and the buffer {}", variable.name, counted(needed, "byte"), shape,
                                 words_for(*room)),
                     is_event                          ? "an event whose data is that large"
                     : variable.datatype == "MPI_CHAR" ? "a string variable that is that long"
                     : count > 1                       ? "a variable that is an array"
                                                       : "a variable of the datatype " + variable.datatype});
}

/// The length is cut to what there is room for, so that the tool can go on.
void examine_array(Call& call, std::size_t place, Examined& examined)
{
    const std::vector<Formal>& formals = call.function().formals;
    const auto length = std::ranges::find(formals.begin() + static_cast<std::ptrdiff_t>(place), formals.end(),
                                          Role::length, &Formal::role);
    // Only the lists of a category have their length before them, and by value.
    int* const length_at = length == formals.end() ? nullptr : pointer_in<int>(call.words[length - formals.begin()]);
    const Word stated = length == formals.end() ? call.words[place - 1] : length_at ? *length_at : 0;
    const std::string& type = formals[place].type;
    const std::size_t size = type == "char"           ? 1
                             : type == "MPI_Datatype" ? library::handle_size()
                             : type == "MPI_Aint"     ? sizeof(void*)
                                                      : sizeof(int);
    const std::optional<Room> room = stated > 0 ? room_at(pointer_in<void>(call.words[place])) : std::nullopt;
    if (!room || room->bytes >= stated * size)
        return;
    examined.object(
        {.kind = Arguments::small_buffer,
         .what = fmt::format("it is told of room for {} of {}, and the buffer {}", stated, type, words_for(*room)),
         .harmless = true});
    if (length_at)
        *length_at = static_cast<int>(room->bytes / size);
    else
        call.words[place - 1] = static_cast<Word>(room->bytes / size);
}

} // namespace

void examine_buffers(Call& call, int count, Examined& examined)
{
    const Signature& function = call.function();
    // A description may be asked for in part.
    const bool needs_outputs = !function.has(Role::length);
    for (std::size_t i = 0; i < function.formals.size(); ++i) {
        const Role role = function.formals[i].role;
        const bool is_null = call.words[i] == 0;
        if ((role == Role::value_in || role == Role::value_out) && examined.variable)
            examine_value(call, pointer_in<void>(call.words[i]), count, examined);
        else if (role == Role::array && !is_null)
            examine_array(call, i, examined);
        else if (is_null && needs_outputs && (role == Role::out || role == Role::created || role == Role::freed))
            examined.object({Arguments::small_buffer, fmt::format("its argument {} is a null pointer", i + 1)});
    }
}

} // namespace mpitcheck::watch
