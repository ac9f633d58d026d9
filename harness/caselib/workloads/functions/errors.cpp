// Error handlers of each kind of object, and error codes.
#include "harness/caselib/workloads/files.hpp"
#include "harness/caselib/workloads/functions/lists.hpp"

#include <array>

namespace mpitcheck::workloads {
namespace {

int handled_code = unset;

template <class Handle>
void note_code(Handle* /*object*/, int* code, ...)
{
    handled_code = *code;
}

template <auto& create, auto& set, auto& get, auto& invoke, class Handle>
void handle_error_on(Stage& stage, Handle object)
{
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL, found = MPI_ERRHANDLER_NULL;
    stage.called(create.name(), create(note_code<Handle>, &handler));
    stage.called(set.name(), set(object, handler));
    stage.called(get.name(), get(object, &found));
    stage.expect(found == handler, "the error handler");
    // Another handler might end the process.
    if (found != handler)
        return;
    handled_code = unset;
    stage.called(invoke.name(), invoke(object, MPI_ERR_OTHER));
    stage.expect(handled_code == MPI_ERR_OTHER, "the code that the handler got");
    CALL(MPI_Errhandler_free(&found));
    CALL(MPI_Errhandler_free(&handler));
    stage.expect(handler == MPI_ERRHANDLER_NULL, "the freed handle");
}

void on_communicator(Stage& stage)
{
    ScopedComm comm;
    CALL(MPI_Comm_dup(stage.comm, comm.out()));
    handle_error_on<MPI_Comm_create_errhandler, MPI_Comm_set_errhandler, MPI_Comm_get_errhandler,
                    MPI_Comm_call_errhandler>(stage, *comm.out());
}

void on_window(Stage& stage)
{
    ScopedWindow window;
    make_empty_window(stage, window);
    handle_error_on<MPI_Win_create_errhandler, MPI_Win_set_errhandler, MPI_Win_get_errhandler, MPI_Win_call_errhandler>(
        stage, *window.out());
}

void on_session(Stage& stage)
{
    Scoped<MPI_Session, MPI_Session_finalize> session;
    CALL(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, session.out()));
    handle_error_on<MPI_Session_create_errhandler, MPI_Session_set_errhandler, MPI_Session_get_errhandler,
                    MPI_Session_call_errhandler>(stage, *session.out());
}

std::string text_of(Stage& stage, int code)
{
    std::array<char, MPI_MAX_ERROR_STRING> text{};
    int length = unset;
    CALL(MPI_Error_string(code, text.data(), &length));
    stage.expect(length == std::ssize(std::string_view(text.data())), "the length of the text");
    return text.data();
}

void explain_code(Stage& stage)
{
    int found = unset;
    CALL(MPI_Error_class(MPI_ERR_COUNT, &found));
    stage.expect(found == MPI_ERR_COUNT, "the error class");
    stage.expect(!text_of(stage, MPI_ERR_COUNT).empty(), "the error's text");
}

struct OwnError {
    int error_class = unset, code = unset;
};

OwnError add_error(Stage& stage)
{
    OwnError error;
    int found = unset;
    CALL(MPI_Add_error_class(&error.error_class));
    CALL(MPI_Add_error_code(error.error_class, &error.code));
    CALL(MPI_Add_error_string(error.code, "mpitcheck"));
    CALL(MPI_Error_class(error.code, &found));
    stage.expect(found == error.error_class, "the error class");
    stage.expect(text_of(stage, error.code) == "mpitcheck", "the error's text");
    return error;
}

// Each removal is erroneous before the one above it.
void add_and_remove_error(Stage& stage)
{
    const OwnError error = add_error(stage);
    CALL(MPI_Remove_error_string(error.code));
    stage.expect(text_of(stage, error.code) != "mpitcheck", "the error's text");
    CALL(MPI_Remove_error_code(error.code));
    CALL(MPI_Remove_error_class(error.error_class));
}

} // namespace

std::vector<Workload> error_calls([[maybe_unused]] const std::string& directory)
{
    std::vector<Workload> all{measured("MPI_Comm_create_errhandler", on_communicator),
                              measured("MPI_Win_create_errhandler", on_window),
                              measured("MPI_Session_create_errhandler", on_session),
                              measured("MPI_Error_string", explain_code),
                              measured("MPI_Add_error_class", add_error),
                              measured("MPI_Remove_error_class", add_and_remove_error)};
#ifdef MPITCHECK_HAS_MPI_IO
    all.push_back(measured("MPI_File_create_errhandler", [directory](Stage& stage) {
        ScopedFile file;
        open_scratch_file(stage, directory, file);
        handle_error_on<MPI_File_create_errhandler, MPI_File_set_errhandler, MPI_File_get_errhandler,
                        MPI_File_call_errhandler>(stage, *file.out());
    }));
#endif
    return all;
}

} // namespace mpitcheck::workloads
