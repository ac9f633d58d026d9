// Runs one generated program against the model; see docs/explore.md.
#include "plugins/mpit-explore/model.hpp"

#include <mpitcheck/decorators.hpp>
#include <mpitcheck/stamp.hpp>

#include <stdexcept>

MPITCHECK_PLUGIN("mpit-explore");

namespace mpitcheck::explore {
namespace {

Steps steps_to_take()
{
    try {
        return program_of(
            {text_param("steps"), text_param("tour"), integer_param("seed"), static_cast<int>(integer_param("length"))},
            rank_count());
    } catch (const std::invalid_argument& error) {
        cannot_judge(fmt::format("the program: {}", error.what()));
    }
}

void take(const Step& step)
{
    const VerbGroup group = info_of(step.verb).group;
    if (group == VerbGroup::lifecycle)
        take_lifecycle_step(step);
    else if (group == VerbGroup::mpi)
        take_mpi_step(step);
    else if (model().tool.depth == 0)
        return;
    else if (group == VerbGroup::query)
        take_query(step);
    else if (group == VerbGroup::cvar)
        take_cvar_step(step);
    else if (group == VerbGroup::pvar)
        take_pvar_step(step);
    else if (claims("4.0"))
        take_event_step(step);
    judge_callbacks(group == VerbGroup::mpi);
}

CASE("program", bare(), rule("explore.program-ends"), ranks({1}, 1, 2),
     parameter("seed", 1, 0, std::numeric_limits<std::int64_t>::max()), parameter("length", 0, 0, 1'000'000),
     parameter("steps", ""), parameter("tour", ""), parameter("avoid", "known"))
{
    const Steps steps = steps_to_take();
    record("avoided", avoid(text_param("avoid")));
    // The model judges every code itself, and must not be left in the middle of a step.
    const Unjudged unjudged;
    int number = 0;
    for (const Step& whole : steps) {
        at_step(++number);
        Step step = whole;
        for (int done = 0; done < whole.times && !model().over; ++done, step.slot += step.stride)
            take(step);
    }
    at_step(++number);
    finish_program();
    record("calls", last_call());
}

} // namespace
} // namespace mpitcheck::explore
