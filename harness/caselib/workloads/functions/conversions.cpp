// Handles and statuses on their way to Fortran or to an int, and back.
#include "harness/caselib/workloads/files.hpp"
#include "harness/caselib/workloads/functions/lists.hpp"

#include <array>

namespace mpitcheck::workloads {
namespace {

// The functions may be macros. Where mpi.h lacks them, what stands in for them gives an int and no handle.
template <class Handle, class There, class Back>
void expect_round_trip(Participant& self, Handle handle, There there, Back back)
{
    if constexpr (std::is_same_v<decltype(back(there(handle))), Handle>)
        self.expect(back(there(handle)) == handle, "the handle that came back");
}

// `make` passes a handle to the function that it is given. A null handle would not do: it may be 0 in every form.
#define ROUND_TRIP(make, there, back)                                                                                  \
    measured(#there, [=](Participant& self) {                                                                          \
        make(self, [&](auto handle) {                                                                                  \
            expect_round_trip(                                                                                         \
                self, handle, [](auto it) { return there(it); }, [](auto it) { return back(it); });                    \
        });                                                                                                            \
    })
#define ROUND_TRIPS(kind, make)                                                                                        \
    ROUND_TRIP(make, MPI_##kind##_c2f, MPI_##kind##_f2c), ROUND_TRIP(make, MPI_##kind##_toint, MPI_##kind##_fromint)

template <class Handle>
auto predefined(Handle handle)
{
    return [handle](Participant& /*self*/, const auto& use) { use(handle); };
}

const auto a_request = [](Participant& self, const auto& use) {
    Scoped<MPI_Request, MPI_Request_free> request;
    CALL(MPI_Recv_init(nullptr, 0, MPI_INT, self.rank, 0, self.comm, request.out()));
    use(*request.out());
};

const auto a_window = [](Participant& self, const auto& use) {
    ScopedWindow window;
    make_empty_window(self, window);
    use(*window.out());
};

const auto a_session = [](Participant& self, const auto& use) {
    OpenSession session(self);
    use(session.handle());
};

// Room for a status in any of its forms. It becomes whichever pointer a call takes, since not every mpi.h names them.
class ForeignStatus {
public:
    template <class Form>
    operator Form*()
    {
        return reinterpret_cast<Form*>(words_.data());
    }

private:
    std::array<long long, 32> words_{};
};

Workload converting_status(const char* name, void (*convert)(Participant&, const MPI_Status& from, MPI_Status& to))
{
    return measured(name, [=](Participant& self) {
        MPI_Status from{}, to{};
        from.MPI_SOURCE = 3;
        from.MPI_TAG = 5;
        convert(self, from, to);
        self.expect(to.MPI_SOURCE == 3 && to.MPI_TAG == 5, "the status that came back");
    });
}

void through_array(Participant& self, const MPI_Status& from, MPI_Status& to)
{
    ForeignStatus array;
    CALL(MPI_Status_c2f(&from, array));
    CALL(MPI_Status_f2c(array, &to));
}

void through_f08(Participant& self, const MPI_Status& from, MPI_Status& to)
{
    ForeignStatus f08;
    CALL(MPI_Status_c2f08(&from, f08));
    CALL(MPI_Status_f082c(f08, &to));
}

void through_both(Participant& self, const MPI_Status& from, MPI_Status& to)
{
    ForeignStatus array, f08, array_again;
    CALL(MPI_Status_c2f(&from, array));
    CALL(MPI_Status_f2f08(array, f08));
    CALL(MPI_Status_f082f(f08, array_again));
    CALL(MPI_Status_f2c(array_again, &to));
}

} // namespace

std::vector<Workload> handle_conversions([[maybe_unused]] const std::string& directory)
{
#ifdef MPITCHECK_HAS_MPI_IO
    const auto a_file = [directory](Participant& self, const auto& use) {
        ScopedFile file;
        open_scratch_file(self, directory, file);
        use(*file.out());
    };
#endif
    return {
        ROUND_TRIPS(Comm, predefined<MPI_Comm>(MPI_COMM_SELF)),
        ROUND_TRIPS(Errhandler, predefined<MPI_Errhandler>(MPI_ERRORS_RETURN)),
        ROUND_TRIPS(Group, predefined<MPI_Group>(MPI_GROUP_EMPTY)),
        ROUND_TRIPS(Info, predefined<MPI_Info>(MPI_INFO_ENV)),
        ROUND_TRIPS(Message, predefined<MPI_Message>(MPI_MESSAGE_NO_PROC)),
        ROUND_TRIPS(Op, predefined<MPI_Op>(MPI_SUM)),
        ROUND_TRIPS(Type, predefined<MPI_Datatype>(MPI_INT)),
        ROUND_TRIPS(Request, a_request),
        ROUND_TRIPS(Win, a_window),
        ROUND_TRIPS(Session, a_session),
#ifdef MPITCHECK_HAS_MPI_IO
        ROUND_TRIPS(File, a_file),
#endif
        converting_status("MPI_Status_c2f", through_array),
        converting_status("MPI_Status_c2f08", through_f08),
        converting_status("MPI_Status_f2f08", through_both),
    };
}

} // namespace mpitcheck::workloads
