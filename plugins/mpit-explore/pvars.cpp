// Making and freeing pvar sessions and handles.
#include "plugins/mpit-explore/pvars.hpp"

namespace mpitcheck::explore {
namespace {

/// Slots that no step names.
constexpr int twin_session = -1, twin_handle = -2;

void forget_handle(int slot)
{
    const auto gone = pvar_state().handles.extract(slot);
    pvar_state().by_variable[gone.mapped().variable->index].erase(slot);
}

void release_pvar(int slot)
{
    const auto found = pvar_state().handles.find(slot);
    if (found == pvar_state().handles.end())
        return;
    PvarState& it = found->second;
    about(*it.variable, [&] {
        if (const Reply reply = ASK(MPI_T_pvar_handle_free(it.session, &it.handle)); reply.succeeded())
            CHECK(it.handle == MPI_T_PVAR_HANDLE_NULL, traced(last_call(), 1) + " == MPI_T_PVAR_HANDLE_NULL",
                  "MPI_T_PVAR_HANDLE_NULL in the variable", "the old handle");
        else if (it.anchor.exists)
            abandon();
    });
    forget_handle(slot);
}

void bind(int slot, int session_slot, const Variable& variable, Anchor anchor)
{
    PvarState it{.session = pvar_state().sessions.at(session_slot),
                 .session_slot = session_slot,
                 .variable = variable,
                 .anchor = std::move(anchor),
                 .count = unwritten};
    const Reply reply =
        ASK(MPI_T_pvar_handle_alloc(it.session, variable->index, it.anchor.address(), &it.handle, &it.count));
    const std::int64_t call = last_call();
    if (!reply.succeeded() ||
        !CHECK(it.handle != MPI_T_PVAR_HANDLE_NULL && it.handle != MPI_T_PVAR_ALL_HANDLES,
               fmt::format("{0} != MPI_T_PVAR_HANDLE_NULL && {0} != MPI_T_PVAR_ALL_HANDLES", traced(call, 3)),
               "a handle", "a special handle"))
        return;
    under("pvar.handle-alloc.count");
    CHECK(it.count >= 0, traced(call, 4) + " >= 0", "a count of 0 or more",
          it.count == unwritten ? "no count" : "a negative count");
    it.ever_started = it.facts().continuous != 0;
    it.running = it.ever_started ? Running::yes : Running::no;
    it.now_holds(0, "pvar.class.sums.start-value", "0 before the first start", "another value");
    pvar_state().by_variable[variable->index].insert(slot);
    pvar_state().handles[slot] = std::move(it);
}

void bind_chosen(const Step& step)
{
    release_pvar(step.slot);
    if (!pvar_state().sessions.contains(step.session))
        return;
    const Variable variable = choose(pvar_area(), step.pick, [&](const Described& it) {
        return datatype_size(it.datatype) > 0 && can_bind(it, "pvar.handle-free.nulls", "MPI_T_pvar_handle_free") &&
               (step.form % 3 != 1 || it.as_pvar().continuous == 0) && (step.form % 2 != 1 || it.as_pvar().is_sum());
    });
    if (variable)
        about(*variable, [&] { bind(step.slot, step.session, variable, anchor_for(*variable, step)); });
}

/// Unless it is `tidy`, the session is freed with those of its handles that are bound to no object.
void free_session(int slot, bool tidy)
{
    auto gone = pvar_state().sessions.extract(slot);
    if (!gone)
        return;
    for (const int handle : slots_that([](const Anchor&) { return true; }, pvar_state().handles)) {
        const PvarState& it = pvar_state().handles.at(handle);
        if (it.session_slot == slot && (tidy || it.anchor.exists))
            release_pvar(handle);
        else if (it.session_slot == slot)
            forget_handle(handle);
    }
    MPI_T_pvar_session& session = gone.mapped();
    if (const Reply reply = ASK(MPI_T_pvar_session_free(&session)); reply.succeeded())
        CHECK(session == MPI_T_PVAR_SESSION_NULL, traced(last_call(), 0) + " == MPI_T_PVAR_SESSION_NULL",
              "MPI_T_PVAR_SESSION_NULL in the variable", "the old session");
}

void create_session(int slot)
{
    free_session(slot, true);
    MPI_T_pvar_session session = MPI_T_PVAR_SESSION_NULL;
    const Reply reply = ASK(MPI_T_pvar_session_create(&session));
    if (!reply.succeeded())
        return;
    static std::map<MPI_T_pvar_session, std::pair<int, std::int64_t>> made; ///< the slot and the call
    const auto [earlier_slot, earlier_call] = std::exchange(made[session], {slot, last_call()});
    const bool is_live =
        pvar_state().sessions.contains(earlier_slot) && pvar_state().sessions.at(earlier_slot) == session;
    if (CHECK(session != MPI_T_PVAR_SESSION_NULL && !is_live,
              traced(last_call(), 0) + " != " + (is_live ? traced(earlier_call, 0) : "MPI_T_PVAR_SESSION_NULL"),
              "a new session", "a null or live one"))
        pvar_state().sessions[slot] = session;
}

void compare(PvarState& it)
{
    if (model().tool.phase != MpiPhase::active || !it.is_sum() || it.running != Running::yes)
        return;
    create_session(twin_session);
    if (pvar_state().sessions.contains(twin_session))
        bind(twin_handle, twin_session, it.variable, it.anchor);
    if (const auto twin = pvar_state().handles.find(twin_handle); twin != pvar_state().handles.end()) {
        use_pvar(twin->second, {Verb::pvar_start});
        compare_with_twin(it, twin->second);
    }
    free_session(twin_session, true);
}

} // namespace

PvarHandles& pvar_state()
{
    static auto* const only = new PvarHandles;
    return *only;
}

void take_pvar_step(const Step& step)
{
    if (step.verb == Verb::session_create)
        create_session(step.slot);
    else if (step.verb == Verb::session_free)
        free_session(step.slot, step.form % 2 == 0);
    else if (step.verb == Verb::pvar_bind)
        bind_chosen(step);
    else if (step.verb == Verb::pvar_free)
        release_pvar(step.slot);
    else if (step.verb == Verb::pvar_all && pvar_state().sessions.contains(step.slot))
        use_all_pvars(step);
    else if (const auto found = pvar_state().handles.find(step.slot);
             found != pvar_state().handles.end() && step.verb != Verb::pvar_all)
        about(*found->second.variable, [&] {
            if (step.verb == Verb::pvar_compare)
                compare(found->second);
            else
                use_pvar(found->second, step);
        });
}

void free_pvar_handles(const Matters& matter)
{
    for (const int slot : slots_that(matter, pvar_state().handles))
        release_pvar(slot);
}

void free_sessions()
{
    while (!pvar_state().sessions.empty())
        free_session(pvar_state().sessions.rbegin()->first, true);
}

void forget_pvars()
{
    pvar_state() = {};
}

} // namespace mpitcheck::explore
