#include "harness/model/signature.hpp"

#include "harness/model/text.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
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

constexpr std::string_view table =
#include "harness/model/functions.txt"
    ;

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

/// From the words of its row, after the name.
Signature signature_of(const std::string& function, const std::vector<std::string>& words)
{
    Signature signature{function};
    for (const std::string& word : words) {
        if (word.starts_with("rule=")) {
            signature.rule = word.substr(word.find('=') + 1);
        } else if (word.starts_with("c=")) {
            signature.has_formals = true;
            for (const std::string& argument : split(word.substr(word.find('=') + 1), ','))
                if (!argument.empty())
                    signature.formals.push_back(formal_of(argument));
        } else if (word.starts_with('(')) {
            signature.types = split(word.substr(1, word.find(')') - 1), ',');
        } else {
            signature.traits.push_back(word);
        }
    }
    return signature;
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

bool Signature::is(std::string_view trait) const
{
    return std::ranges::find(traits, trait) != traits.end();
}

const Signature& describe_function(std::string_view function)
{
    // Never destroyed, since a crash in an exit handler is still traced.
    static auto* const described = new std::map<std::string, Signature, std::less<>>;
    static auto* const lock = new std::mutex;
    const std::scoped_lock held(*lock);
    if (const auto found = described->find(function); found != described->end())
        return found->second;
    const std::string name(function.starts_with("PMPI_") ? function.substr(1) : function);
    const std::size_t start = table.find('\n' + name + ' ');
    const std::string_view row = start == std::string_view::npos ? "" : table.substr(start + name.size() + 2);
    return (*described)[std::string(function)] = signature_of(name, split(row.substr(0, row.find('\n')), ' '));
}

const Signature* find_signature(std::string_view function)
{
    const Signature& signature = describe_function(function);
    return signature.has_formals && signature.function == function ? &signature : nullptr;
}

} // namespace mpitcheck
