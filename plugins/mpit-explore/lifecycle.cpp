// Opening and closing MPI_T and MPI. A known crash in one of these orders damages the process, and may strike in any
// later call, so it is the order that is avoided.
#include "plugins/mpit-explore/model.hpp"

#include <algorithm>

namespace mpitcheck::explore {
namespace {

constexpr std::array levels{MPI_THREAD_MULTIPLE, MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED};

bool has_hazard(const char* rule)
{
    return !avoided_calls(rule).empty();
}

/// Whether the rest of a program can go on once the interface is closed.
bool may_close()
{
    const auto strikes_next = [](const std::string& call) {
        return model().tool.phase == MpiPhase::before ||
               (model().tool.phase == MpiPhase::active && !call.starts_with("MPI_Init"));
    };
    return !has_hazard("init.reinit") && std::ranges::none_of(avoided_calls("init.independent-of-mpi"), strikes_next);
}

/// After each change of phase, so that an interface which did not survive it fails under the rule of that change.
void probe_interface()
{
    doubt_inventories();
    int count = 0;
    if (model().tool.depth > 0)
        ASK_UNDER(model().tool.rule_of_staying_open(), MPI_T_cvar_get_num(&count)).succeeded();
}

void open(int level)
{
    Model& now = model();
    const bool nested = now.tool.depth > 0;
    if (!nested && ((now.tool.count > 0 && has_hazard("init.reinit")) ||
                    (now.tool.phase == MpiPhase::after && has_hazard("init.after-mpi-finalize"))))
        return;
    int provided = unwritten;
    if (!ASK(MPI_T_init_thread(level, &provided)).succeeded())
        return;
    now.tool.open();
    under("threads.provided.valid");
    CHECK(std::ranges::count(levels, provided) > 0,
          fmt::format("{0} >= MPI_THREAD_SINGLE && {0} <= MPI_THREAD_MULTIPLE", traced(last_call(), 1)),
          "one of the four thread levels", provided == unwritten ? "no level" : "another value");
    if (!nested)
        probe_interface();
}

/// With `tidy`, the last closing finds no handle; otherwise it finds those that are bound to no object.
void close(bool tidy)
{
    Model& now = model();
    const bool last = now.tool.depth == 1;
    if (last) {
        restore_cvars();
        free_registrations([](const Anchor&) { return true; });
        free_handles([&](const Anchor& anchor) { return tidy || anchor.exists; });
        if (tidy)
            free_sessions();
    }
    // A closing is never avoided, since the program could not end without it.
    const Answers answers = answers_for("MPI_T_finalize", {.openings = now.tool});
    under(answers.rule);
    int code = MPI_T_ERR_MEMORY;
    for (int tries = 0; tries < 3 && is_refusal("MPI_T_finalize", code); ++tries)
        code = MPI_T_finalize();
    // The count is no longer known.
    if (!expect_answer(answers, code))
        abandon();
    now.tool.close();
    if (!last)
        return;
    now.inventories.clear();
    now.update_number.reset();
    now.item_counts.clear();
    forget_cvars();
    forget_pvars();
}

void close_fully()
{
    while (model().tool.depth > 0)
        close(true);
}

const char* mpi_rule()
{
    return model().tool.count > 0 ? "init.independent-of-mpi" : "workload.plain";
}

void start_mpi(int form)
{
    restore_cvars();
    under(mpi_rule());
    int provided = 0;
    const bool plain = form % 5 == 0 || model().tool.count > (model().tool.depth > 0 ? 1 : 0);
    if (!EXPECT_CLASS(plain ? MPI_Init(nullptr, nullptr)
                            : MPI_Init_thread(nullptr, nullptr, levels[form % levels.size()], &provided),
                      MPI_SUCCESS))
        abandon();
    model().tool.enter(MpiPhase::active);
    ++model().mpi_calls;
    probe_interface();
}

void end_mpi()
{
    Model& now = model();
    restore_cvars();
    free_handles([](const Anchor& anchor) { return anchor.exists; });
    while (!now.comms.empty())
        take_mpi_step({.verb = Verb::comm_free, .slot = now.comms.begin()->first});
    if (has_hazard("init.survives-mpi-lifecycle") || rank() != 0)
        close_fully();
    under(mpi_rule());
    if (!EXPECT_CLASS(MPI_Finalize(), MPI_SUCCESS))
        abandon();
    now.tool.enter(MpiPhase::after);
    now.over = rank() != 0;
    ++now.mpi_calls;
    probe_interface();
}

/// Only in a new process, where no library has opened the interface for itself.
void close_unopened()
{
    if (model().tool.count == 0 && model().tool.phase == MpiPhase::before)
        ASK(MPI_T_finalize()).succeeded();
}

} // namespace

void free_handles(const Matters& matter)
{
    free_registrations(matter);
    free_pvar_handles(matter);
    free_cvar_handles(matter);
}

void take_lifecycle_step(const Step& step)
{
    const Model& now = model();
    if (step.verb == Verb::open)
        open(levels[step.form % levels.size()]);
    else if (step.verb == Verb::close && (now.tool.depth > 1 || (now.tool.depth == 1 && may_close())))
        close(step.form % 4 != 3);
    else if (step.verb == Verb::close_unopened)
        close_unopened();
    else if (step.verb == Verb::init && now.tool.phase == MpiPhase::before)
        start_mpi(step.form);
    else if (step.verb == Verb::finalize && now.tool.phase == MpiPhase::active)
        end_mpi();
}

void finish_program()
{
    if (model().tool.phase == MpiPhase::active) {
        free_handles([](const Anchor&) { return true; });
        while (!model().comms.empty())
            take_mpi_step({.verb = Verb::comm_free, .slot = model().comms.begin()->first});
    }
    close_fully();
    if (model().tool.phase == MpiPhase::active)
        end_mpi();
    judge_callbacks(false);
}

} // namespace mpitcheck::explore
