// Binding, reading and freeing variables of both kinds. These cases own the steps that most others build on, so the
// unbound variables, which need no communication, are scouted in forks ahead of the rest.
#include "harness/caselib/common/phases.hpp"

#include <set>

using namespace mpitcheck::sdk;

namespace {

void check_handle_count(const Entity& variable, int count, const std::string& area)
{
    under(area + ".handle-alloc.count");
    if (!EXPECT(count >= 0, "a count of 0 or more", count == unwritten ? "no count" : "a negative count"))
        pass_over("their count is unusable");
    under("datatype.char.count-covers");
    if (variable.datatype == MPI_CHAR)
        EXPECT(count >= 1, "room for a null", "count 0");
}

void check_string(const Reading& value)
{
    under("datatype.char.terminated");
    if (value.datatype == MPI_CHAR && value.count > 0)
        EXPECT(value.bytes.find('\0') != std::string::npos, "a null within the count", "no terminating null");
}

/// Reads into more room than the count gives, which tells a string that is too long from one that has no end.
void check_string_fits(const Binding& handle, const std::function<int(void*)>& read)
{
    const GuardedBuffer roomy(handle.buffer().size() + 4096);
    under("datatype.char.count-covers");
    if (read(roomy.data()) == MPI_SUCCESS && roomy.terminated())
        EXPECT(std::ssize(roomy.text()) < handle.count(), "a string that fits the count", "a longer string",
               fmt::format("{} characters, count {}", roomy.text().size(), handle.count()));
}

void check_cvar(const Cvar& cvar)
{
    CvarHandle handle(cvar);
    under("cvar.handle-alloc.succeeds");
    if (!EXPECT(handle != MPI_T_CVAR_HANDLE_NULL, "a handle", "MPI_T_CVAR_HANDLE_NULL"))
        return;
    check_handle_count(cvar, handle.count(), "cvar");
    check_string(handle.read());
    if (cvar.datatype == MPI_CHAR)
        check_string_fits(handle, [&](void* value) { return MPI_T_cvar_read(handle, value); });
    under("cvar.handle-free.nulls");
    if (MPI_T_cvar_handle freed = handle.release(); EXPECT_CLASS(MPI_T_cvar_handle_free(&freed), MPI_SUCCESS))
        EXPECT(freed == MPI_T_CVAR_HANDLE_NULL, "MPI_T_CVAR_HANDLE_NULL in the variable", "the old handle");
    if (cvar.bind == MPI_T_BIND_NO_OBJECT) {
        under("cvar.handle-alloc.no-object");
        const GuardedBuffer unrelated(sizeof(void*));
        MPI_T_cvar_handle other = MPI_T_CVAR_HANDLE_NULL;
        int count = unwritten;
        if (EXPECT_CLASS(MPI_T_cvar_handle_alloc(cvar.index, unrelated.data(), &other, &count), MPI_SUCCESS)) {
            EXPECT(count == handle.count(), "the same count as with a null object", "another count");
            NEED("cvar.handle-free.nulls", MPI_T_cvar_handle_free(&other));
        }
    }
}

void check_free(const PvarSession& session, PvarHandle& handle)
{
    under("pvar.handle-free.nulls");
    if (MPI_T_pvar_handle freed = handle.release(); EXPECT_CLASS(MPI_T_pvar_handle_free(session, &freed), MPI_SUCCESS))
        EXPECT(freed == MPI_T_PVAR_HANDLE_NULL, "MPI_T_PVAR_HANDLE_NULL in the variable", "the old handle");
}

void check_pvar(const Pvar& pvar)
{
    const PvarSession session;
    PvarHandle handle(session, pvar);
    under("pvar.handle-alloc.succeeds");
    if (!EXPECT(handle != MPI_T_PVAR_HANDLE_NULL && handle != MPI_T_PVAR_ALL_HANDLES, "a handle", "a special handle"))
        return;
    check_handle_count(pvar, handle.count(), "pvar");
    check_string(handle.read());
    if (pvar.datatype == MPI_CHAR)
        check_string_fits(handle, [&](void* value) { return MPI_T_pvar_read(session, handle, value); });
    handle.start();
    check_string(handle.read());
    handle.stop();
    check_free(session, handle);
    // A string may be a switch, which would stay on for the cases after this one.
    if (!pvar.continuous && pvar.datatype != MPI_CHAR) {
        PvarHandle running(session, pvar);
        running.start();
        check_free(session, running);
    }
    if (pvar.bind == MPI_T_BIND_NO_OBJECT) {
        under("pvar.handle-alloc.no-object");
        const GuardedBuffer unrelated(sizeof(void*));
        MPI_T_pvar_handle other = MPI_T_PVAR_HANDLE_NULL;
        int count = unwritten;
        if (EXPECT_CLASS(MPI_T_pvar_handle_alloc(session, pvar.index, unrelated.data(), &other, &count), MPI_SUCCESS)) {
            EXPECT(count == handle.count(), "the same count as with a null object", "another count");
            NEED("pvar.handle-free.nulls", MPI_T_pvar_handle_free(session, &other));
        }
    }
}

Trait binding_rules(const char* area, bool unbound)
{
    return rule(fmt::format("{0}.handle-alloc.succeeds {0}.handle-alloc.count {0}.read.value {0}.handle-free.nulls "
                            "datatype.char.terminated datatype.char.count-covers {1}",
                            area, unbound ? area + std::string(".handle-alloc.no-object") : ""));
}

constexpr auto is_unbound = [](const auto& variable) { return variable.bind == MPI_T_BIND_NO_OBJECT; };

} // namespace

CASE("errors/every_index", every_phase(),
     rule("errors.code-from-table event.safety.not-accessible-rare threads.locks-are-held"), scout())
{
    with_subject("update number", [] {
        int number = 0;
        MPI_T_category_changed(&number);
    });
    for (const Area* area : areas()) {
        sweep(entities(*area), [](const Entity&) {
            // The SDK reports, for every call of every case, what breaks these three.
            held();
            for (const char* other : {"event.safety.not-accessible-rare", "threads.locks-are-held"}) {
                under(other);
                held();
            }
        });
    }
}

CASE("cvar/read", every_phase(), binding_rules("cvar", true), scout())
{
    sweep(some(cvars(), "unbound cvar", is_unbound), check_cvar);
}

CASE("cvar/read_bound", binding_rules("cvar", false))
{
    sweep(some(cvars(), "cvar that binds to an object", std::not_fn(is_unbound)), check_cvar);
}

CASE("pvar/read", every_phase(), binding_rules("pvar", true), scout())
{
    sweep(some(pvars(), "unbound pvar", is_unbound), check_pvar);
}

CASE("pvar/read_bound", binding_rules("pvar", false))
{
    sweep(some(pvars(), "pvar that binds to an object", std::not_fn(is_unbound)), check_pvar);
}

CASE("pvar/sessions", every_phase(), rule("pvar.session.create pvar.session.free-nulls"))
{
    std::array<PvarSession, 3> sessions;
    std::set<MPI_T_pvar_session> distinct{MPI_T_PVAR_SESSION_NULL};
    for (const PvarSession& session : sessions)
        if (!EXPECT(distinct.insert(session).second, "a new session", "a null or live one"))
            return;
    under("pvar.session.free-nulls");
    for (PvarSession& session : sessions)
        if (MPI_T_pvar_session freed = session.release(); EXPECT_CLASS(MPI_T_pvar_session_free(&freed), MPI_SUCCESS))
            EXPECT(freed == MPI_T_PVAR_SESSION_NULL, "MPI_T_PVAR_SESSION_NULL in the variable", "the old session");
}
