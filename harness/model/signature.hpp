// What functions.txt says of an MPI function. The trace captures calls by this, and reports and C programs print them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mpitcheck {

/// The kinds of thing that a call can refer to, and that get a name in place of their address.
enum class Sort {
    session,
    cvar_handle,
    pvar_handle,
    enumeration,
    registration,
    instance,
    comm,
    datatype,
    errhandler,
    file,
    group,
    op,
    request,
    window,
    message,
    info,
    mpi_session,
    user_data,
    loss_handler,
    memory, ///< a pointer that is passed to a function without a signature
};

struct SortInfo {
    const char* stem;    ///< of its names, as in "session2"
    const char* type;    ///< in C
    const char* release; ///< the call that frees it, with @ for it and a leading @ for its session; null if none does
    bool of_tool;        ///< it ends with the last MPI_T_finalize
};
const SortInfo& info_of(Sort sort);
/// Throws std::out_of_range for a word that is no stem.
Sort sort_named(std::string_view stem);

enum class Role {
    number,
    constant,  ///< of the group `name`: level, class or safety
    peer,      ///< a rank to send to or receive from
    index,     ///< into the area `name`
    text,      ///< a string that the call reads
    handle,    ///< of `sort`, by value
    created,   ///< a place for a new handle
    freed,     ///< the address of a handle that the call frees
    released,  ///< a handle that the call frees, by value
    requests,  ///< an array that the call completes; the first argument is its length
    object,    ///< the address of the handle that a variable is bound to
    out,       ///< a place for one value of `type`
    length,    ///< the address of an int that the call reads and writes
    array,     ///< a place for a string or a list of `type`
    value_out, ///< a place for the value of a variable
    value_in,  ///< the value to give a variable
    data,      ///< a message buffer
    callback,  ///< a function of the kind `name`
    fixed,     ///< it makes no difference, and is always spelled `name`
};

struct Formal {
    Role role = Role::number;
    std::string name;
    std::string type = "int";
    Sort sort = Sort::memory;
};

/// A row of functions.txt.
struct Signature {
    std::string function;
    std::vector<std::string> traits;
    std::string rule;
    bool has_formals = false;
    std::vector<Formal> formals;
    /// Of its arguments in Fortran, such as "buf" or "comm". With few exceptions, C has the same ones but the last.
    std::vector<std::string> types;

    bool has(Role role) const;
    bool is(std::string_view trait) const;
    bool is_of_tool() const { return function.starts_with("MPI_T_"); }
};

/// A PMPI name has the row of its function, and an unknown name an empty one. The result lasts for ever.
const Signature& describe_function(std::string_view function);
/// Null unless the row lists the arguments: it does for MPI_T, and for what the cases and the explorer build on.
const Signature* find_signature(std::string_view function);

} // namespace mpitcheck
