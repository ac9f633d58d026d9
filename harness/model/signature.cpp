#include "harness/model/signature.hpp"

#include "harness/model/text.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <stdexcept>

namespace mpitcheck {
namespace {

/// In the order of Sort.
constexpr std::array<SortInfo, 20> sorts{{
    {"session", "MPI_T_pvar_session", "MPI_T_pvar_session_free(&@)", true},
    {"cvar_handle", "MPI_T_cvar_handle", "MPI_T_cvar_handle_free(&@)", true},
    {"handle", "MPI_T_pvar_handle", "MPI_T_pvar_handle_free(@, &@)", true},
    {"enumeration", "MPI_T_enum", nullptr, true},
    {"registration", "MPI_T_event_registration", "MPI_T_event_handle_free(@, NULL, NULL)", true},
    {"instance", "MPI_T_event_instance", nullptr, true},
    {"comm", "MPI_Comm", "MPI_Comm_free(&@)", false},
    {"datatype", "MPI_Datatype", "MPI_Type_free(&@)", false},
    {"errhandler", "MPI_Errhandler", nullptr, false},
    {"file", "MPI_File", "MPI_File_close(&@)", false},
    {"group", "MPI_Group", "MPI_Group_free(&@)", false},
    {"op", "MPI_Op", nullptr, false},
    {"request", "MPI_Request", "MPI_Request_free(&@)", false},
    {"window", "MPI_Win", "MPI_Win_free(&@)", false},
    {"message", "MPI_Message", "MPI_Mrecv(&(int){0}, 1, MPI_INT, &@, MPI_STATUS_IGNORE)", false},
    {"info", "MPI_Info", nullptr, false},
    {"mpi_session", "MPI_Session", "MPI_Session_finalize(&@)", false},
    {"heard", "struct heard", nullptr, false},
    {"on_loss", "MPI_T_event_dropped_cb_function", nullptr, false},
    {"memory", "char", nullptr, false},
}};

/// A function on each line. A parameter is ROLE[:NAME[:TYPE]], or the stem of a handle that is passed by value.
constexpr std::string_view table = R"(
MPI_T_init_thread constant:level out:provided
MPI_T_finalize
MPI_T_enum_get_info enumeration out:count array:name:char length
MPI_T_enum_get_item enumeration number out:item array:name:char length
MPI_T_cvar_get_num out:count
MPI_T_cvar_get_info index:cvar array:name:char length out:verbosity out:type:MPI_Datatype created:enumeration array:text:char length out:binding out:scope
MPI_T_cvar_get_index text out:found
MPI_T_cvar_handle_alloc index:cvar object created:cvar_handle out:count
MPI_T_cvar_handle_free freed:cvar_handle
MPI_T_cvar_read cvar_handle value_out
MPI_T_cvar_write cvar_handle value_in
MPI_T_pvar_get_num out:count
MPI_T_pvar_get_info index:pvar array:name:char length out:verbosity out:var_class out:type:MPI_Datatype created:enumeration array:text:char length out:binding out:readonly out:continuous out:atomic
MPI_T_pvar_get_index text constant:class out:found
MPI_T_pvar_session_create created:session
MPI_T_pvar_session_free freed:session
MPI_T_pvar_handle_alloc session index:pvar object created:handle out:count
MPI_T_pvar_handle_free session freed:handle
MPI_T_pvar_start session handle
MPI_T_pvar_stop session handle
MPI_T_pvar_read session handle value_out
MPI_T_pvar_write session handle value_in
MPI_T_pvar_reset session handle
MPI_T_pvar_readreset session handle value_out
MPI_T_category_get_num out:count
MPI_T_category_get_info index:category array:name:char length array:text:char length out:cvars out:pvars out:categories
MPI_T_category_get_num_events index:category out:count
MPI_T_category_get_index text out:found
MPI_T_category_get_cvars index:category number array:members
MPI_T_category_get_pvars index:category number array:members
MPI_T_category_get_events index:category number array:members
MPI_T_category_get_categories index:category number array:members
MPI_T_category_changed out:update
MPI_T_source_get_num out:count
MPI_T_source_get_info index:source array:name:char length array:text:char length out:ordering:MPI_T_source_order out:rate:MPI_Count out:max_ticks:MPI_Count created:info
MPI_T_source_get_timestamp index:source out:ticks:MPI_Count
MPI_T_event_get_num out:count
MPI_T_event_get_info index:event array:name:char length out:verbosity array:types:MPI_Datatype array:displacements:MPI_Aint length created:enumeration created:info array:text:char length out:binding
MPI_T_event_get_index text out:found
MPI_T_event_handle_alloc index:event object info created:registration
MPI_T_event_handle_set_info registration info
MPI_T_event_handle_get_info registration created:info
MPI_T_event_register_callback registration constant:safety info heard callback:on_event
MPI_T_event_callback_set_info registration constant:safety info
MPI_T_event_callback_get_info registration constant:safety created:info
MPI_T_event_handle_free released:registration heard callback:on_free
MPI_T_event_set_dropped_handler registration on_loss
MPI_T_event_read instance number value_out
MPI_T_event_copy instance value_out
MPI_T_event_get_timestamp instance out:ticks:MPI_Count
MPI_T_event_get_source instance out:source
MPI_Init fixed:NULL fixed:NULL
MPI_Init_thread fixed:NULL fixed:NULL constant:level out:provided
MPI_Finalize
MPI_Initialized out:flag
MPI_Finalized out:flag
MPI_Query_thread out:provided
MPI_Is_thread_main out:flag
MPI_Error_class number out:error_class
MPI_Error_string number array:text:char out:count
MPI_Wtime
MPI_Wtick
MPI_Session_init info errhandler created:mpi_session
MPI_Session_finalize freed:mpi_session
MPI_Group_from_session_pset mpi_session text created:group
MPI_Comm_create_from_group group text info errhandler created:comm
MPI_Comm_rank comm out:place
MPI_Comm_size comm out:count
MPI_Comm_dup comm created:comm
MPI_Comm_free freed:comm
MPI_Comm_group comm created:group
MPI_Comm_set_errhandler comm errhandler
MPI_Group_free freed:group
MPI_Type_contiguous number datatype created:datatype
MPI_Type_free freed:datatype
MPI_Info_create created:info
MPI_Info_set info text text
MPI_Info_get_nkeys info out:count
MPI_Info_get_nthkey info number array:key:char
MPI_Info_get_string info text length array:text:char out:flag
MPI_Info_free freed:info
MPI_Send data number datatype peer number comm
MPI_Recv data number datatype peer number comm fixed:MPI_STATUS_IGNORE
MPI_Isend data number datatype peer number comm created:request
MPI_Irecv data number datatype peer number comm created:request
MPI_Recv_init data number datatype peer number comm created:request
MPI_Sendrecv data number datatype peer number data number datatype peer number comm fixed:MPI_STATUS_IGNORE
MPI_Probe peer number comm fixed:MPI_STATUS_IGNORE
MPI_Mprobe peer number comm created:message fixed:MPI_STATUS_IGNORE
MPI_Mrecv data number datatype freed:message fixed:MPI_STATUS_IGNORE
MPI_Wait freed:request fixed:MPI_STATUS_IGNORE
MPI_Waitall number requests fixed:MPI_STATUSES_IGNORE
MPI_Request_free freed:request
MPI_Barrier comm
MPI_Bcast data number datatype number comm
MPI_Allreduce data data number datatype op comm
MPI_Win_allocate number number info comm out:base:void* created:window
MPI_Win_fence number window
MPI_Put data number datatype peer number number datatype window
MPI_Win_free freed:window
MPI_File_open comm fixed:"reproducer.tmp" fixed:MPI_MODE_CREATE|MPI_MODE_RDWR|MPI_MODE_DELETE_ON_CLOSE info created:file
MPI_File_close freed:file
)";

Formal formal_of(const std::string& word)
{
    static const std::map<std::string, Role> roles{
        {"number", Role::number},     {"constant", Role::constant}, {"peer", Role::peer},
        {"index", Role::index},       {"text", Role::text},         {"created", Role::created},
        {"freed", Role::freed},       {"released", Role::released}, {"requests", Role::requests},
        {"object", Role::object},     {"out", Role::out},           {"length", Role::length},
        {"array", Role::array},       {"value_in", Role::value_in}, {"value_out", Role::value_out},
        {"callback", Role::callback}, {"data", Role::data},         {"fixed", Role::fixed}};
    const std::vector<std::string> parts = split(word, ':');
    const auto role = roles.find(parts[0]);
    if (role == roles.end())
        return {.role = Role::handle, .sort = sort_named(word)};
    Formal formal{role->second, parts.size() > 1 ? parts[1] : parts[0], parts.size() > 2 ? parts[2] : "int"};
    if (formal.role == Role::created || formal.role == Role::freed || formal.role == Role::released)
        formal.sort = sort_named(formal.name);
    if (formal.role == Role::requests)
        formal.sort = Sort::request;
    return formal;
}

} // namespace

const SortInfo& info_of(Sort sort)
{
    return sorts.at(static_cast<std::size_t>(sort));
}

Sort sort_named(std::string_view stem)
{
    const auto* const found = std::ranges::find(sorts, stem, &SortInfo::stem);
    if (found == sorts.end())
        throw std::out_of_range("no kind of object is called " + printable(stem));
    return static_cast<Sort>(found - sorts.begin());
}

bool Signature::has(Role role) const
{
    return std::ranges::find(formals, role, &Formal::role) != formals.end();
}

const std::vector<Signature>& signatures()
{
    // Never destroyed, since a crash in an exit handler is still traced.
    static const auto* const all = [] {
        auto* const parsed = new std::vector<Signature>;
        for (const std::string& line : split(trim(table), '\n')) {
            const std::vector<std::string> words = split(line, ' ');
            Signature& signature = parsed->emplace_back(Signature{words.front()});
            std::transform(words.begin() + 1, words.end(), std::back_inserter(signature.formals), formal_of);
        }
        return parsed;
    }();
    return *all;
}

const Signature* find_signature(std::string_view function)
{
    const auto found = std::ranges::find(signatures(), function, &Signature::function);
    return found == signatures().end() ? nullptr : &*found;
}

} // namespace mpitcheck
