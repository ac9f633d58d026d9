// The tool interface inside the callback of an attribute on MPI_COMM_SELF, where tools take their last readings.
#include "harness/caselib/common/phases.hpp"

#include <exception>
#include <list>

using namespace mpitcheck::sdk;

namespace {

constexpr const char* own_rule = "init.inside-finalize";

/// What a tool holds until MPI ends.
struct Tool {
    Tool()
    {
        constexpr std::size_t enough = 8;
        sweep(cvars(), [&](const Cvar& cvar) {
            if (cvar_handles.size() < enough && cvar.bind == MPI_T_BIND_NO_OBJECT) {
                CvarHandle(cvar).read();
                cvar_handles.emplace_back(cvar);
            }
        });
        sweep(pvars(), [&](const Pvar& pvar) {
            if (pvar_handles.size() < enough && pvar.bind == MPI_T_BIND_NO_OBJECT && pvar.datatype != MPI_CHAR) {
                PvarHandle(session, pvar).read();
                pvar_handles.emplace_back(session, pvar).start();
            }
        });
        for (const Area* area : areas())
            count_of(*area);
    }

    void take_last_readings() const
    {
        int number = 0;
        for (const Area* area : areas())
            EXPECT_CLASS(area->get_num(&number), MPI_SUCCESS);
        // A variable may go inactive at any time.
        for (const CvarHandle& handle : cvar_handles)
            EXPECT_CLASS(MPI_T_cvar_read(handle, handle.buffer().data()), MPI_SUCCESS, MPI_T_ERR_INVALID_INDEX);
        for (const PvarHandle& handle : pvar_handles)
            EXPECT_CLASS(MPI_T_pvar_read(session, handle, handle.buffer().data()), MPI_SUCCESS,
                         MPI_T_ERR_INVALID_INDEX);
    }

    PvarSession session;
    std::list<CvarHandle> cvar_handles;
    std::list<PvarHandle> pvar_handles;
};

struct Visit {
    std::optional<Tool> tool;
    std::exception_ptr way_out; ///< must not pass through the library
};

int on_deletion(MPI_Comm /*comm*/, int /*key*/, void* attribute, void* /*extra*/)
{
    Visit& visit = *static_cast<Visit*>(attribute);
    try {
        with_subject("", [&] {
            under(own_rule);
            if (visit.tool)
                visit.tool->take_last_readings();
            visit.tool.reset();
        });
    } catch (...) {
        visit.way_out = std::current_exception();
    }
    return MPI_SUCCESS;
}

} // namespace

CASE("init/inside_finalize", rule(own_rule), bare(), one_rank())
{
    leave_open();
    open_tool();
    start_mpi();
    Visit visit;
    visit.tool.emplace();
    int key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_deletion, &key, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, &visit);
    finalize_mpi();
    if (visit.way_out)
        std::rethrow_exception(visit.way_out);
}
