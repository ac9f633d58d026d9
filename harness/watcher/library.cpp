#include "harness/watcher/library.hpp"

#include "harness/sdk/datatypes.hpp"

#include <cstring>

#include <dlfcn.h>

/// The twin behind the watcher.
#define NEXT(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, "P" #function))

namespace mpitcheck::watch::library {
namespace {

struct Constant {
    int value;
    const char* name;
};

#define CONSTANT(name) Constant{name, #name},
constexpr std::array codes{CONSTANT(MPI_SUCCESS) MPITCHECK_EACH_CODE(CONSTANT)};
constexpr std::array thread_levels{MPITCHECK_EACH_THREAD(CONSTANT)};
constexpr std::array safety_levels{MPITCHECK_EACH_SAFETY(CONSTANT)};
#undef CONSTANT

const char* name_among(std::span<const Constant> constants, int value)
{
    const auto found = std::ranges::find(constants, value, &Constant::value);
    return found == constants.end() ? nullptr : found->name;
}

template <class Handle>
Word word_for(Handle handle)
{
    return handle_at(&handle);
}

std::string kind_of_object(int bind)
{
    const std::map<int, const char*> kinds{{MPI_T_BIND_MPI_COMM, "comm"},
                                           {MPI_T_BIND_MPI_DATATYPE, "datatype"},
                                           {MPI_T_BIND_MPI_ERRHANDLER, "errhandler"},
                                           {MPI_T_BIND_MPI_FILE, "file"},
                                           {MPI_T_BIND_MPI_GROUP, "group"},
                                           {MPI_T_BIND_MPI_OP, "op"},
                                           {MPI_T_BIND_MPI_REQUEST, "request"},
                                           {MPI_T_BIND_MPI_WIN, "win"},
                                           {MPI_T_BIND_MPI_MESSAGE, "message"},
                                           {MPI_T_BIND_MPI_INFO, "info"},
                                           {MPI_T_BIND_MPI_SESSION, "session"}};
    return kinds.contains(bind) ? kinds.at(bind) : "";
}

std::size_t size_of(MPI_Datatype handle)
{
    const sdk::Datatype* const known = sdk::find_datatype(handle);
    return known ? known->size : 0;
}

/// The outputs that all three kinds of description have.
struct Description {
    std::array<char, 256> name{};
    int length = static_cast<int>(name.size()) - 1, no_length = 0, verbosity = 0, bind = MPI_T_BIND_NO_OBJECT;
    MPI_T_enum enumeration = MPI_T_ENUM_NULL;

    Variable of(MPI_Datatype datatype, VariableState state) const
    {
        const sdk::Datatype* const known = sdk::find_datatype(datatype);
        return {name.data(), known ? known->name : "", {{size_of(datatype), 0}}, kind_of_object(bind), state};
    }
};

std::optional<Variable> describe_cvar(int index)
{
    Description it;
    MPI_Datatype datatype = MPI_DATATYPE_NULL;
    int scope = 0;
    if (NEXT(MPI_T_cvar_get_info)(index, it.name.data(), &it.length, &it.verbosity, &datatype, &it.enumeration, nullptr,
                                  &it.no_length, &it.bind, &scope) != MPI_SUCCESS)
        return std::nullopt;
    return it.of(datatype, {.readonly = scope == MPI_T_SCOPE_CONSTANT || scope == MPI_T_SCOPE_READONLY});
}

std::optional<Variable> describe_pvar(int index)
{
    Description it;
    MPI_Datatype datatype = MPI_DATATYPE_NULL;
    int var_class = 0, readonly = 0, continuous = 0, atomic = 0;
    if (NEXT(MPI_T_pvar_get_info)(index, it.name.data(), &it.length, &it.verbosity, &var_class, &datatype,
                                  &it.enumeration, nullptr, &it.no_length, &it.bind, &readonly, &continuous,
                                  &atomic) != MPI_SUCCESS)
        return std::nullopt;
    return it.of(datatype, {.readonly = readonly != 0, .continuous = continuous != 0, .atomic = atomic != 0});
}

std::optional<Variable> describe_event(int index)
{
    constexpr int most = 256;
    Description it;
    std::array<MPI_Datatype, most> datatypes{};
    std::array<MPI_Aint, most> displacements{};
    int count = most;
    if (NEXT(MPI_T_event_get_info)(index, it.name.data(), &it.length, &it.verbosity, datatypes.data(),
                                   displacements.data(), &count, &it.enumeration, nullptr, nullptr, &it.no_length,
                                   &it.bind) != MPI_SUCCESS)
        return std::nullopt;
    Variable type{.name = it.name.data(), .object = kind_of_object(it.bind)};
    for (int i = 0; i < std::min(count, most); ++i)
        type.elements.push_back({size_of(datatypes[i]), static_cast<std::size_t>(displacements[i])});
    return type;
}

} // namespace

std::string code_name(int code)
{
    const char* const name = name_among(codes, code);
    return name ? name : "code " + std::to_string(code);
}

int code_named(std::string_view name)
{
    const auto* const found = std::ranges::find(codes, name, &Constant::name);
    return found == codes.end() ? MPI_ERR_OTHER : found->value;
}

int unsupported_code()
{
    return MPI_ERR_UNSUPPORTED_OPERATION;
}

int other_error_code()
{
    return MPI_ERR_OTHER;
}

ThreadLevel thread_level(int constant)
{
    return constant == MPI_THREAD_SINGLE       ? ThreadLevel::single
           : constant == MPI_THREAD_FUNNELED   ? ThreadLevel::funneled
           : constant == MPI_THREAD_SERIALIZED ? ThreadLevel::serialized
                                               : ThreadLevel::multiple;
}

const char* thread_level_name(int constant)
{
    return name_among(thread_levels, constant);
}

const char* safety_name(int constant)
{
    return name_among(safety_levels, constant);
}

Caller caller_at(int safety)
{
    if (safety == MPI_T_CB_REQUIRE_NONE || !safety_name(safety))
        return Caller::free;
    return safety == MPI_T_CB_REQUIRE_ASYNC_SIGNAL_SAFE ? Caller::signal_safe_callback : Caller::restricted_callback;
}

int lowest_safety()
{
    return MPI_T_CB_REQUIRE_NONE;
}

Word all_handles()
{
    return word_of(MPI_T_PVAR_ALL_HANDLES);
}

Word null_handle(Sort sort)
{
    switch (sort) {
    case Sort::session: return word_of(MPI_T_PVAR_SESSION_NULL);
    case Sort::cvar_handle: return word_of(MPI_T_CVAR_HANDLE_NULL);
    case Sort::pvar_handle: return word_of(MPI_T_PVAR_HANDLE_NULL);
    case Sort::enumeration: return word_of(MPI_T_ENUM_NULL);
    default: return 0;
    }
}

std::size_t handle_size()
{
    return sizeof(MPI_Comm);
}

Word handle_at(const void* address)
{
    std::conditional_t<sizeof(MPI_Comm) == sizeof(int), int, std::intptr_t> handle = 0;
    std::memcpy(&handle, address, sizeof handle);
    return handle;
}

std::map<Word, std::string> predefined_objects()
{
    std::map<Word, std::string> kinds;
    const auto add = [&](const char* kind, auto... handles) { ((kinds[word_for(handles)] = kind), ...); };
    add("comm", MPI_COMM_WORLD, MPI_COMM_SELF);
    add("datatype", MPI_BYTE, MPI_CHAR, MPI_INT, MPI_LONG, MPI_UNSIGNED, MPI_FLOAT, MPI_DOUBLE);
    add("op", MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX);
    add("errhandler", MPI_ERRORS_RETURN, MPI_ERRORS_ARE_FATAL);
    add("group", MPI_GROUP_EMPTY);
    add("info", MPI_INFO_ENV);
    add("null", Word{0}, MPI_COMM_NULL, MPI_DATATYPE_NULL, MPI_ERRHANDLER_NULL, MPI_GROUP_NULL, MPI_OP_NULL,
        MPI_REQUEST_NULL, MPI_WIN_NULL, MPI_MESSAGE_NULL, MPI_INFO_NULL);
    return kinds;
}

bool is_datatype_of_variables(Word handle)
{
    MPI_Datatype datatype = MPI_DATATYPE_NULL;
    std::memcpy(&datatype, &handle, sizeof datatype);
    return sdk::find_datatype(datatype) != nullptr;
}

bool claims_mpi4()
{
    static const bool claims = [] {
        int version = 0, subversion = 0;
        NEXT(MPI_Get_version)(&version, &subversion);
        return version >= 4;
    }();
    return claims;
}

std::optional<int> count_of(const std::string& area)
{
    const InLibrary inside;
    const auto get_num = reinterpret_cast<int (*)(int*)>(dlsym(RTLD_NEXT, ("PMPI_T_" + area + "_get_num").c_str()));
    int count = 0;
    return get_num && get_num(&count) == MPI_SUCCESS ? std::optional(count) : std::nullopt;
}

std::optional<Variable> describe(const std::string& area, int index)
{
    const InLibrary inside;
    return area == "cvar" ? describe_cvar(index) : area == "pvar" ? describe_pvar(index) : describe_event(index);
}

int level_of_mpi()
{
    int level = MPI_THREAD_SINGLE;
    NEXT(MPI_Query_thread)(&level);
    return level;
}

void open_tool_interface()
{
    const InLibrary inside;
    int provided = 0;
    NEXT(MPI_T_init_thread)(MPI_THREAD_MULTIPLE, &provided);
}

} // namespace mpitcheck::watch::library
