// Error handlers of each kind of object, and error codes.
#include "harness/caselib/workloads/files.hpp"
#include "harness/caselib/workloads/functions/lists.hpp"

#include <array>

namespace mpitcheck::workloads {
namespace {

int handled_code = unset;
template <class Handle>
Handle handled_object{};

template <class Handle>
void note_code(Handle* object, int* code, ...)
{
    handled_object<Handle> = *object;
    handled_code = *code;
}

template <auto& create, auto& set, auto& get, auto& invoke, class Handle>
void handle_error_on(Participant& self, Handle object)
{
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL, found = MPI_ERRHANDLER_NULL;
    self.called(create.name(), create(note_code<Handle>, &handler));
    self.called(set.name(), set(object, handler));
    self.called(get.name(), get(object, &found));
    self.expect(found == handler, "the error handler");
    // Another handler might end the process.
    if (found != handler)
        return;
    handled_code = unset;
    handled_object<Handle> = {};
    self.called(invoke.name(), invoke(object, MPI_ERR_OTHER));
    self.expect(handled_code == MPI_ERR_OTHER, "the code that the handler got");
    self.expect(handled_object<Handle> == object, "the object that the handler got");
    CALL(MPI_Errhandler_free(&found));
    CALL(MPI_Errhandler_free(&handler));
    self.expect(handler == MPI_ERRHANDLER_NULL, "the freed handle");
}

void handle_on_communicator(Participant& self)
{
    ScopedComm comm;
    CALL(MPI_Comm_dup(self.comm, comm.out()));
    handle_error_on<MPI_Comm_create_errhandler, MPI_Comm_set_errhandler, MPI_Comm_get_errhandler,
                    MPI_Comm_call_errhandler>(self, *comm.out());
}

void handle_on_window(Participant& self)
{
    ScopedWindow window;
    make_empty_window(self, window);
    handle_error_on<MPI_Win_create_errhandler, MPI_Win_set_errhandler, MPI_Win_get_errhandler, MPI_Win_call_errhandler>(
        self, *window.out());
}

void on_session(Participant& self)
{
    OpenSession session(self);
    handle_error_on<MPI_Session_create_errhandler, MPI_Session_set_errhandler, MPI_Session_get_errhandler,
                    MPI_Session_call_errhandler>(self, session.handle());
}

std::string text_of(Participant& self, int code)
{
    std::array<char, MPI_MAX_ERROR_STRING> text{};
    int length = unset;
    CALL(MPI_Error_string(code, text.data(), &length));
    self.expect(length == std::ssize(std::string_view(text.data())), "the length of the text");
    return text.data();
}

void explain_code(Participant& self)
{
    int found = unset;
    CALL(MPI_Error_class(MPI_ERR_COUNT, &found));
    self.expect(found == MPI_ERR_COUNT, "the error class");
    self.expect(!text_of(self, MPI_ERR_COUNT).empty(), "the error's text");
}

struct OwnError {
    int error_class = unset, code = unset;
};

OwnError add_error(Participant& self)
{
    OwnError error;
    int found = unset;
    CALL(MPI_Add_error_class(&error.error_class));
    CALL(MPI_Add_error_code(error.error_class, &error.code));
    CALL(MPI_Add_error_string(error.code, "mpitcheck"));
    CALL(MPI_Error_class(error.code, &found));
    self.expect(found == error.error_class, "the error class");
    self.expect(text_of(self, error.code) == "mpitcheck", "the error's text");
    return error;
}

// Each removal is erroneous before the one above it.
void add_and_remove_error(Participant& self)
{
    const OwnError error = add_error(self);
    CALL(MPI_Remove_error_string(error.code));
    self.expect(text_of(self, error.code) != "mpitcheck", "the error's text");
    CALL(MPI_Remove_error_code(error.code));
    CALL(MPI_Remove_error_class(error.error_class));
}

} // namespace

std::vector<Workload> error_calls([[maybe_unused]] const std::string& directory)
{
    std::vector<Workload> all{measured("MPI_Comm_create_errhandler", handle_on_communicator),
                              measured("MPI_Win_create_errhandler", handle_on_window),
                              measured("MPI_Session_create_errhandler", on_session),
                              measured("MPI_Error_string", explain_code),
                              measured("MPI_Add_error_class", add_error),
                              measured("MPI_Remove_error_class", add_and_remove_error)};
#ifdef MPITCHECK_HAS_MPI_IO
    all.push_back(measured("MPI_File_create_errhandler", [directory](Participant& self) {
        ScopedFile file;
        open_scratch_file(self, directory, file);
        handle_error_on<MPI_File_create_errhandler, MPI_File_set_errhandler, MPI_File_get_errhandler,
                        MPI_File_call_errhandler>(self, *file.out());
    }));
#endif
    return all;
}

} // namespace mpitcheck::workloads
