// Runs a tool that uses MPI_T on the reference provider and its variants.
#include "harness/cli/tool/checks.hpp"

#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/text.hpp"
#include "harness/schedule/trials.hpp"

#include <algorithm>
#include <span>

namespace mpitcheck {
namespace {

/// See fixtures/faults/registry.hpp.
struct Variant {
    std::string name, round, trigger;
};
using Round = std::span<const Variant>;

/// In the order of their rounds.
std::vector<Variant> variants_of(const Target& target)
{
    const TemporaryDirectory directory;
    Names preload = provider_of(target);
    std::ranges::copy(target.abi_preload(), std::back_inserter(preload));
    run_to_end(
        {rank_command({{"MPITCHECK_FAULT", "list"}}, preload, {"true"}), launcher_env(target), directory.path()});
    const std::string listing = read_file(directory.path() / stored::output);
    std::vector<Variant> variants;
    for (const std::string& line : split(listing, '\n'))
        if (const Names cells = split(line, '\t'); cells.size() == 6 && cells[4] != "never")
            variants.push_back({cells[1], cells[4], cells[5]});
    if (variants.empty())
        throw HarnessError("the reference provider did not list its variants: " + listing.substr(0, 300));
    std::ranges::stable_sort(variants, {}, &Variant::round);
    return variants;
}

Ground ground_of(Round round)
{
    Ground ground{.is_provider = true};
    std::ranges::transform(round, std::back_inserter(ground.variants), &Variant::name);
    return ground;
}

class ProviderRuns {
public:
    ProviderRuns(WatchedRuns& runs, Collector& found, double seconds) : runs_(runs), found_(found), seconds_(seconds) {}

    /// False if the program does not come to its end.
    bool try_plain_provider(bool reports_ending)
    {
        const ProgramRun run = with_hang_confirmed(runs_.program(ground_of({}), seconds_), ground_of({}));
        found_.add(run.mistakes, ground_of({}));
        if (reports_ending)
            found_.add(run.ending, ground_of({}), "", excuse_for_ending(run));
        return run.ending.empty();
    }

    /// Halves a round that shows something new, until the variant is found.
    void try_round(Round round) // NOLINT(misc-no-recursion)
    {
        const Ground ground = ground_of(round);
        ProgramRun run = runs_.program(ground, seconds_);
        if (found_.unseen(run.mistakes).empty() && found_.unseen(run.ending).empty())
            return;
        if (round.size() > 1) {
            try_round(round.first(round.size() / 2));
            try_round(round.subspan(round.size() / 2));
        }
        run = with_hang_confirmed(run, ground);
        Names triggers;
        std::ranges::transform(round, std::back_inserter(triggers), &Variant::trigger);
        const std::string trigger =
            round.size() > 2 ? "several legal variants at once" : join(triggers, " together with ");
        const std::string excuse =
            round.front().round.starts_with("scarce") ? "a library does that only when it is short of something" : "";
        found_.add(run.mistakes, ground, trigger, excuse);
        found_.add(run.ending, ground, trigger, excuse.empty() ? excuse_for_ending(run) : excuse);
    }

private:
    /// The machine may only have been busy.
    ProgramRun with_hang_confirmed(const ProgramRun& run, const Ground& ground)
    {
        return run.hung && !found_.unseen(run.ending).empty() ? runs_.program(ground, 4 * seconds_) : run;
    }

    /// A tool must not end its program. A program may end itself, unless that is over a mere hole among the indices.
    std::string excuse_for_ending(const ProgramRun& run) const
    {
        const bool is_own_affair = run.gave_up && runs_.request().library.empty() &&
                                   run.ending.begin()->second.trigger != watch::refused_index;
        return is_own_affair ? "a program may give up where it misses something" : "";
    }

    WatchedRuns& runs_;
    Collector& found_;
    double seconds_;
};

} // namespace

void judge_ending_on_library(const ProgramRun& run, const ToolRequest& request, Collector& found)
{
    for (const auto& [identity, ending] : run.ending) {
        if (request.program.empty() || run.crashed)
            found.add(run.ending);
        else
            found.verdict().unjudged.push_back(fmt::format("on the library itself, {}{}{}", ending.what,
                                                           ending.location.empty() ? "" : " at " + ending.location,
                                                           run.hung ? "; --timeout gives it more" : ""));
    }
}

double time_for_program(const ToolRequest& request)
{
    return request.run.timeout.value_or(request.program.empty() ? start_seconds : 10 * start_seconds);
}

void check_use_of_mpit(WatchedRuns& runs, const ProgramRun& on_library, const Names& cases, Collector& found)
{
    ToolVerdict& verdict = found.verdict();
    // The sample is likely to have met a wrapper that is known to be broken.
    if (std::ranges::count(verdict.failures, same_results_rule, &ToolFinding::rule) == 0)
        judge_ending_on_library(on_library, runs.request(), found);
    if (!runs.has_reached_mpit())
        return;
    if (provider_of(runs.target()).empty()) {
        verdict.provider = "This target cannot carry the reference provider; build the tool with MPICH 4 or later to "
                           "try it on that.";
        return;
    }
    ProviderRuns provider(runs, found, runs.request().run.timeout.value_or(2 + 4 * on_library.seconds));
    const bool survives = !on_library.hung && provider.try_plain_provider(on_library.ending.empty());
    if (!survives) {
        verdict.provider =
            "It was not run on the variants of the reference provider, since it does not end well on that.";
        return;
    }
    if (!cases.empty()) {
        Sightings mistakes;
        runs.cases("calls-provider", cases, ground_of({}), mistakes);
        found.add(mistakes, ground_of({}));
    }
    const std::vector<Variant> variants = variants_of(runs.target());
    for (auto first = variants.begin(); first != variants.end();) {
        const auto last =
            std::find_if(first, variants.end(), [&](const Variant& it) { return it.round != first->round; });
        provider.try_round({first, last});
        first = last;
    }
    verdict.variants = ground_of(variants).variants;
}

} // namespace mpitcheck
