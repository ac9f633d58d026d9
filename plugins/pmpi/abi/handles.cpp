// Handles as integers under the standard ABI, by which a tool or another language keeps them: toint and fromint.
#include "harness/caselib/common/phases.hpp"

#include <array>
#include <map>
#include <set>

#include <dlfcn.h>

using namespace mpitcheck::sdk;

namespace {

/// Under the standard ABI every handle is a pointer, so one type serves for all.
using Handle = void*;

constexpr int last_reserved = 4095;

/// A function that is found by its name, which findings and crashes then carry.
template <class Result, class Argument>
struct Named {
    const char* name;
    void* address;

    explicit Named(const std::string& text) : address(dlsym(RTLD_DEFAULT, text.c_str()))
    {
        static std::set<std::string> lasting;
        name = lasting.insert(text).first->c_str();
    }

    Result operator()(Argument argument) const
    {
        const Calling calling(name);
        return reinterpret_cast<Result (*)(Argument)>(address)(argument);
    }
};

/// The conversions of one kind of handle, by the MPI or the PMPI names.
struct Conversions {
    Named<int, Handle> to_int;
    Named<Handle, int> from_int;

    explicit Conversions(const std::string& stem) : to_int(stem + "_toint"), from_int(stem + "_fromint") {}

    bool exist() const { return to_int.address && from_int.address; }
    void expect_way_back(int integer, Handle handle) const
    {
        EXPECT(from_int(integer) == handle, "the same handle back", "another handle");
    }
};

/// A twin that is missing is for abi/twins to report.
std::vector<Conversions> conversions_of(const std::string& kind)
{
    const Conversions plain("MPI_" + kind);
    const Conversions twin("PMPI_" + kind);
    if (!EXPECT(plain.exist(), "a symbol in the library", "no symbol",
                plain.to_int.address ? plain.from_int.name : plain.to_int.name))
        return {};
    return twin.exist() ? std::vector{plain, twin} : std::vector{plain};
}

[[maybe_unused]] void check_predefined(const char* kind, const char* name, Handle handle)
{
    with_subject(name, [&] {
        under("abi.handles.predefined", "");
        for (const Conversions& conversions : conversions_of(kind)) {
            const int integer = conversions.to_int(handle);
            // A fault of both names is reported once.
            if (!EXPECT(integer == reinterpret_cast<std::intptr_t>(handle), "the value of the constant",
                        "another value", std::to_string(integer)))
                return;
            conversions.expect_way_back(integer, handle);
        }
    });
}

/// Two objects live at once, so that one integer cannot stand for both.
template <class Object>
void check_created(const char* kind, const std::function<int(Object*)>& create, const std::function<int(Object*)>& free)
{
    with_subject(std::string("MPI_") + kind, [&] {
        std::array<Object, 2> objects{};
        for (Object& object : objects)
            if (step("workload.plain", [&] { return create(&object); }) != MPI_SUCCESS)
                pass_over("the library makes no such object here");
        std::map<Handle, int> integers;
        under("abi.handles.created", "");
        for (const Conversions& conversions : conversions_of(kind)) {
            for (const Handle handle : objects) {
                const int integer = conversions.to_int(handle);
                const std::string detail = std::to_string(integer);
                EXPECT(integer < 1 || integer > last_reserved, "an integer outside 1 to 4095", "a reserved integer",
                       detail);
                EXPECT(integer == integers.try_emplace(handle, integer).first->second &&
                           integer == conversions.to_int(handle),
                       "the same integer every time", "another integer", detail);
            }
            for (const auto& [handle, integer] : integers)
                conversions.expect_way_back(integer, handle);
        }
        for (Object& object : objects)
            step("workload.plain", [&] { return free(&object); });
    });
}

// Other headers lack some of these handles, and have integers for others.
#if defined(MPI_ABI_VERSION) && MPI_ABI_VERSION == 1

void check_all_predefined()
{
#define PREDEFINED(kind, constant) check_predefined(kind, #constant, constant)
    PREDEFINED("Comm", MPI_COMM_NULL);
    PREDEFINED("Comm", MPI_COMM_WORLD);
    PREDEFINED("Comm", MPI_COMM_SELF);
    PREDEFINED("Errhandler", MPI_ERRHANDLER_NULL);
    PREDEFINED("Errhandler", MPI_ERRORS_ARE_FATAL);
    PREDEFINED("Errhandler", MPI_ERRORS_RETURN);
    PREDEFINED("Errhandler", MPI_ERRORS_ABORT);
    PREDEFINED("File", MPI_FILE_NULL);
    PREDEFINED("Group", MPI_GROUP_NULL);
    PREDEFINED("Group", MPI_GROUP_EMPTY);
    PREDEFINED("Info", MPI_INFO_NULL);
    PREDEFINED("Info", MPI_INFO_ENV);
    PREDEFINED("Message", MPI_MESSAGE_NULL);
    PREDEFINED("Message", MPI_MESSAGE_NO_PROC);
    PREDEFINED("Op", MPI_OP_NULL);
    PREDEFINED("Op", MPI_SUM);
    PREDEFINED("Op", MPI_BXOR);
    PREDEFINED("Op", MPI_MAXLOC);
    PREDEFINED("Op", MPI_NO_OP);
    PREDEFINED("Request", MPI_REQUEST_NULL);
    PREDEFINED("Session", MPI_SESSION_NULL);
    PREDEFINED("Type", MPI_DATATYPE_NULL);
    PREDEFINED("Type", MPI_BYTE);
    PREDEFINED("Type", MPI_CHAR);
    PREDEFINED("Type", MPI_INT);
    PREDEFINED("Type", MPI_UNSIGNED_LONG_LONG);
    PREDEFINED("Type", MPI_UINT64_T);
    PREDEFINED("Type", MPI_DOUBLE);
    PREDEFINED("Type", MPI_COUNT);
    PREDEFINED("Type", MPI_DOUBLE_INT);
    PREDEFINED("Win", MPI_WIN_NULL);
#undef PREDEFINED
}

void ignore_error(MPI_Comm* /*comm*/, int* /*code*/, ...) {}

/// The address of a function that the library lacks would keep the plugin from loading.
#define ON_HANDLE(function) [](auto* handle) { return function(handle); }

void check_all_created()
{
    int number = 0;
    check_created<MPI_Comm>(
        "Comm", [](MPI_Comm* comm) { return MPI_Comm_dup(MPI_COMM_SELF, comm); }, ON_HANDLE(MPI_Comm_free));
    check_created<MPI_Errhandler>(
        "Errhandler", [](MPI_Errhandler* handler) { return MPI_Comm_create_errhandler(ignore_error, handler); },
        ON_HANDLE(MPI_Errhandler_free));
    check_created<MPI_File>(
        "File",
        [&](MPI_File* file) {
            const std::string path = fmt::format("{}/handle-{}", launch_directory(), ++number);
            return MPI_File_open(MPI_COMM_SELF, path.c_str(),
                                 MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, file);
        },
        ON_HANDLE(MPI_File_close));
    check_created<MPI_Group>(
        "Group", [](MPI_Group* group) { return MPI_Comm_group(MPI_COMM_SELF, group); }, ON_HANDLE(MPI_Group_free));
    check_created<MPI_Info>("Info", ON_HANDLE(MPI_Info_create), ON_HANDLE(MPI_Info_free));
    check_created<MPI_Message>(
        "Message",
        [](MPI_Message* message) {
            MPI_Request request = MPI_REQUEST_NULL;
            MPI_Isend(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
            MPI_Request_free(&request);
            return MPI_Mprobe(0, 0, MPI_COMM_SELF, message, MPI_STATUS_IGNORE);
        },
        [](MPI_Message* message) { return MPI_Mrecv(nullptr, 0, MPI_INT, message, MPI_STATUS_IGNORE); });
    check_created<MPI_Op>(
        "Op", [](MPI_Op* op) { return MPI_Op_create([](void*, void*, int*, MPI_Datatype*) {}, 1, op); },
        ON_HANDLE(MPI_Op_free));
    check_created<MPI_Request>(
        "Request",
        [](MPI_Request* request) { return MPI_Recv_init(nullptr, 0, MPI_INT, 0, 1, MPI_COMM_SELF, request); },
        ON_HANDLE(MPI_Request_free));
    check_created<MPI_Session>(
        "Session", [](MPI_Session* session) { return MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, session); },
        ON_HANDLE(MPI_Session_finalize));
    check_created<MPI_Datatype>(
        "Type", [](MPI_Datatype* type) { return MPI_Type_contiguous(2, MPI_INT, type); }, ON_HANDLE(MPI_Type_free));
    check_created<MPI_Win>(
        "Win",
        [](MPI_Win* window) {
            void* base = nullptr;
            return MPI_Win_allocate(8, 1, MPI_INFO_NULL, MPI_COMM_SELF, static_cast<void*>(&base), window);
        },
        ON_HANDLE(MPI_Win_free));
}

#else

void check_all_predefined()
{
    skip("this mpi.h is not that of the standard ABI");
}

void check_all_created()
{
    check_all_predefined();
}

#endif

} // namespace

CASE("abi/predefined_handles", rule("abi.handles.predefined"), workload(), one_rank())
{
    check_all_predefined();
}

CASE("abi/created_handles", rule("abi.handles.created"), workload(), one_rank(), alone())
{
    check_all_created();
}
