#include "harness/steps/shorten.hpp"

#include <map>
#include <set>

namespace mpitcheck::explore {
namespace {

using Wanted = std::function<bool(const Step&, std::size_t position)>;

/// The last step and the wanted ones, with those that fill their slots, and with MPI and the interface opened for them.
Steps slice(const Steps& steps, const Wanted& wanted)
{
    Steps kept;
    std::set<int> needed;
    bool needs_opening = true;
    for (std::size_t position = steps.size(); position-- > 0;) {
        const Step& step = steps[position];
        const bool creates_needed = info_of(step.verb).effect == Effect::creates &&
                                    std::ranges::any_of(needed, [&](int slot) { return step.touches(slot); });
        if (kept.empty() || creates_needed || step.verb == Verb::init || step.verb == Verb::finalize ||
            wanted(step, position)) {
            kept.push_back(step);
            needed.insert({step.slot, step.session, step.comm});
            needs_opening =
                step.verb == Verb::init || step.verb == Verb::finalize ? needs_opening : step.verb != Verb::open;
        }
    }
    std::ranges::reverse(kept);
    if (needs_opening) {
        const auto first = std::ranges::find_if(
            kept, [](const Step& step) { return step.verb != Verb::init && step.verb != Verb::finalize; });
        kept.insert(first, {Verb::open});
    }
    return kept;
}

/// Most findings need little of what came before, and a guess at that saves most of the search.
Steps first_guess(const Steps& steps, const Shows& shows)
{
    const Step last = steps.back();
    const VerbGroup group = info_of(last.verb).group;
    const auto recent = [&](std::size_t count) {
        return [&steps, count](const Step&, std::size_t position) { return position + count >= steps.size(); };
    };
    const auto of_group = [](VerbGroup one, VerbGroup other) {
        return [=](const Step& step, std::size_t) {
            return info_of(step.verb).group == one || info_of(step.verb).group == other;
        };
    };
    const std::vector<Wanted> guesses{recent(1),
                                      [&](const Step& step, std::size_t) { return step.touches(last.slot); },
                                      recent(8),
                                      recent(40),
                                      recent(200),
                                      of_group(VerbGroup::lifecycle, VerbGroup::lifecycle),
                                      of_group(VerbGroup::lifecycle, group)};
    for (const Wanted& wanted : guesses)
        if (Steps guess = slice(steps, wanted); guess.size() < steps.size() && shows(guess))
            return guess;
    return steps;
}

/// Keeps the first repetitions of a step, or for one that runs backward its last ones.
Step repeated(Step step, int times)
{
    if (step.stride < 0)
        step.slot += (step.times - times) * step.stride;
    step.times = times;
    return step;
}

void repeat_less(Steps& steps, const Shows& shows)
{
    for (std::size_t position = 0; position < steps.size(); ++position) {
        const Step original = steps[position];
        for (int too_few = 0; steps[position].times - too_few > 1;) {
            const int times = too_few == 0 ? 1 : (too_few + steps[position].times) / 2;
            Steps fewer = steps;
            fewer[position] = repeated(original, times);
            if (shows(fewer))
                steps = fewer;
            else
                too_few = times;
        }
    }
}

/// The calls of plain traffic can all be written as C, which is not so for every workload.
void replace_workloads(Steps& steps, const Shows& shows)
{
    for (std::size_t position = 0; position < steps.size(); ++position) {
        for (int form = 0; form < traffic_forms && steps[position].verb == Verb::workload; ++form) {
            Steps plainer = steps;
            plainer[position] = {.verb = Verb::traffic, .form = form, .times = 8};
            if (shows(plainer))
                steps = plainer;
        }
    }
}

} // namespace

Steps shorten(const Steps& steps, int failing, const Shows& shows)
{
    std::map<std::string, bool> tried;
    const Shows once = [&](const Steps& candidate) {
        const auto [outcome, fresh] = tried.try_emplace(text_of(candidate), false);
        if (fresh && !candidate.empty())
            outcome->second = shows(candidate);
        return outcome->second;
    };
    Steps shortest = steps;
    if (failing >= 1 && failing <= std::ssize(steps)) {
        const Steps start(steps.begin(), steps.begin() + failing);
        const Steps guess = first_guess(start, once);
        shortest = once(guess) ? guess : steps;
    }
    for (Steps before; before != shortest;) {
        before = shortest;
        shortest = without_needless(shortest, once);
        replace_workloads(shortest, once);
        repeat_less(shortest, once);
    }
    return shortest;
}

} // namespace mpitcheck::explore
