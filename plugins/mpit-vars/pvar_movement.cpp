// What each class of performance variable promises of its values, under every workload of the catalogue.
#include "harness/model/stopwatch.hpp"
#include "plugins/mpit-vars/pvar_trial.hpp"

#include <chrono>
#include <cmath>
#include <utility>

using namespace mpitcheck;
using namespace mpitcheck::sdk;

namespace {

/// What no sum, level or peak comes to in a short run: a difference with a forgotten term, such as a timer that lacks
/// its start, or an unsigned number that went below zero. Sizes and low marks may stand for "no limit".
bool is_impossible(const Pvar& pvar, long double value)
{
    constexpr long double a_year = 365 * 24 * 3600;
    if (pvar.var_class == MPI_T_PVAR_CLASS_TIMER && pvar.datatype == MPI_DOUBLE)
        return std::isnan(value) || value > a_year;
    const bool is_bounded =
        pvar.is_sum() || pvar.var_class == MPI_T_PVAR_CLASS_LEVEL || pvar.var_class == MPI_T_PVAR_CLASS_HIGHWATERMARK;
    const bool is_narrow_level = pvar.var_class == MPI_T_PVAR_CLASS_LEVEL && pvar.datatype == MPI_UNSIGNED;
    return std::isnan(value) || (is_bounded && value >= (is_narrow_level ? 0x1p32L - 0x1p16L : 0x1p62L));
}

void check_value(const Pvar& pvar, long double value, bool has_moved)
{
    if (pvar.var_class == MPI_T_PVAR_CLASS_STATE || pvar.var_class == MPI_T_PVAR_CLASS_GENERIC)
        return;
    under("pvar.value.plausible");
    // A variable that stands still has not shown that it keeps the rule.
    if (has_moved || is_impossible(pvar, value))
        EXPECT(!is_impossible(pvar, value), "a value that this run can have brought about", "an impossible value",
               fmt::format("{}", value));
    if (pvar.datatype != MPI_DOUBLE)
        return;
    under("pvar.class.nonnegative");
    EXPECT(!(value < 0), "a value of 0 or more", "a negative value", fmt::format("{}", value));
    under("pvar.class.percentage.range");
    if (pvar.var_class == MPI_T_PVAR_CLASS_PERCENTAGE)
        EXPECT(value >= 0 && value <= 1, "a value from 0 to 1", "a value outside that", fmt::format("{}", value));
}

/// A short workload adds little, so a sum that wraps comes from the top quarter of its range.
bool may_have_wrapped(const Pvar& pvar, long double before)
{
    return pvar.datatype != MPI_DOUBLE &&
           before >= 0.75L * std::ldexp(1.0L, 8 * static_cast<int>(datatype_size(pvar.datatype)));
}

void check_step(const Pvar& pvar, long double before, long double after, double seconds, const std::string& when)
{
    const auto expect_step = [&](const char* id, bool legal, const char* expected, const char* actual) {
        under(id);
        EXPECT(legal, expected, actual, fmt::format("{} after {}, {}", after, before, when));
    };
    // A value that stands still shows nothing of how it moves.
    if (after == before && pvar.var_class != MPI_T_PVAR_CLASS_SIZE)
        return;
    if (pvar.var_class == MPI_T_PVAR_CLASS_HIGHWATERMARK)
        expect_step("pvar.class.highwatermark.monotonic", after >= before, "a value that never falls", "a lower value");
    else if (pvar.var_class == MPI_T_PVAR_CLASS_LOWWATERMARK)
        expect_step("pvar.class.lowwatermark.monotonic", after <= before, "a value that never rises", "a higher value");
    else if (pvar.var_class == MPI_T_PVAR_CLASS_SIZE)
        expect_step("pvar.class.size.fixed", after == before, "a fixed size", "another value");
    else if (pvar.is_sum() && !may_have_wrapped(pvar, before))
        expect_step("pvar.class.sums.monotonic", after >= before, "a value that never falls", "a lower value");
    // Overlapping operations may each add their time, but not hundreds of them.
    constexpr double overlap = 300;
    if (pvar.var_class == MPI_T_PVAR_CLASS_TIMER && pvar.datatype == MPI_DOUBLE && after > before)
        expect_step("pvar.class.timer.seconds", after - before <= overlap * seconds + 0.02, "growth in seconds",
                    "growth in a smaller unit");
}

void check_all_movement()
{
    const InLaunchDirectory elsewhere;
    PvarWatch watch(some(pvars(), "pvar"));
    const Clock::time_point start = Clock::now();
    std::map<int, std::vector<long double>> latest;
    const auto check_next = [&](const Pvar& pvar, const Reading& reading, const std::string& when) {
        const std::chrono::duration<double> elapsed = Clock::now() - start;
        const std::vector<long double> after = reading.numbers();
        const std::vector<long double> before = std::exchange(latest[pvar.index], after);
        for (std::size_t i = 0; i < after.size(); ++i) {
            check_value(pvar, after[i], i < before.size() && before[i] != after[i]);
            if (i < before.size())
                check_step(pvar, before[i], after[i], elapsed.count(), when);
        }
    };
    watch.start();
    for (int round = 0; round < 2; ++round)
        watch.for_each([&](const PvarWatch::Item& it) { check_next(it.pvar, it.handle.read(), "without traffic"); });
    const Activity activity = watch.play([&](const Movement& it) {
        check_next(it.pvar, it.before, "between workloads");
        check_next(it.pvar, it.after, fmt::format("under the workload '{}'", it.workload.name));
    });
    watch.stop();
    if (const auto still = std::ranges::count_if(activity, [](const auto& it) { return it.second.empty(); }); still > 0)
        note(fmt::format("no workload moves {} of the {} pvars", still, activity.size()));
}

Trait movement_rules()
{
    return rule("pvar.class.sums.monotonic pvar.class.highwatermark.monotonic pvar.class.lowwatermark.monotonic "
                "pvar.class.size.fixed pvar.class.nonnegative pvar.class.percentage.range pvar.class.timer.seconds "
                "pvar.value.plausible");
}

void record_movers()
{
    const std::vector<Pvar> all = some(pvars(), "pvar");
    const Activity& activity = find_pvar_activity();
    for (const Pvar& pvar : all)
        if (activity.contains(pvar.index))
            record_activity(pvar, "moved_by", activity.at(pvar.index));
}

void check_start_value(const Pvar& /*pvar*/, const PvarTrial& trial)
{
    const GuardedBuffer unstarted = trial.handle.buffer();
    if (step("pvar.read.value", [&] { return MPI_T_pvar_read(trial.session, trial.handle, unstarted.data()); }) ==
        MPI_SUCCESS) {
        const Reading value = trial.handle.reading_of(unstarted);
        if (!EXPECT(is_zero(value), "0 before the first start", "another value", value.text()))
            return;
    }
    const auto after_a_moment = [&] {
        trial.handle.start();
        trial.handle.stop();
        return trial.handle.read();
    };
    const Reading first = after_a_moment();
    if (!is_zero(first) && !after_a_moment().same_as(first))
        pass_over("they move without traffic");
    EXPECT(is_zero(first), "0 after a first start without traffic", "another value after the first start",
           first.text());
}

void check_start_values()
{
    some(pvars(), startable_sum, is_startable_sum);
    // Trying the workloads is traffic that no handle may show.
    working_workloads();
    for_pvars(startable_sum, is_startable_sum, check_start_value);
}

} // namespace

CASE("pvar/activity", with_traffic(), workload_rules())
{
    record_movers();
}

CASE("pvar/activity_with_counters", with_traffic(), workload_rules(), with_counters())
{
    record_movers();
}

CASE("pvar/movement", every_phase_with_traffic(), movement_rules())
{
    check_all_movement();
}

CASE("pvar/movement_with_counters", with_traffic(), movement_rules(), with_counters())
{
    check_all_movement();
}

// Alone, since only the first handle of a process is bound to read zero.
CASE("pvar/start_value", every_phase_with_traffic(), rule("pvar.class.sums.start-value"), alone())
{
    check_start_values();
}

CASE("pvar/start_value_with_counters", with_traffic(), rule("pvar.class.sums.start-value"), with_counters(), alone())
{
    check_start_values();
}
