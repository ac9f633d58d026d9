// Performance variables: metadata, and what each class promises of its datatype and values.
#include "plugins/mpit-vars/pvar_trial.hpp"

#include <chrono>
#include <cmath>
#include <set>

using namespace mpitcheck::sdk;

namespace {

bool is_unsigned(MPI_Datatype type)
{
    return type == MPI_UNSIGNED || type == MPI_UNSIGNED_LONG || type == MPI_UNSIGNED_LONG_LONG;
}

void check_class_datatype(const Pvar& pvar)
{
    const MPI_Datatype type = pvar.datatype;
    const auto expect_type = [&](const char* id, bool legal, const char* expected) {
        under(id, "MPI_T_pvar_get_info");
        const bool fixed_width = claims("4.0") && (type == MPI_UINT32_T || type == MPI_UINT64_T);
        EXPECT(legal, expected, "datatype " + datatype_name(type),
               fixed_width ? "the standard's lists by class omit the types added in 4.0, perhaps by oversight" : "");
    };
    if (pvar.var_class == MPI_T_PVAR_CLASS_STATE) {
        expect_type("pvar.class.state.datatype", type == MPI_INT, "MPI_INT");
        under("pvar.class.state.enum");
        EXPECT(pvar.has_enumeration(), "an enumeration", "none");
    } else if (pvar.var_class == MPI_T_PVAR_CLASS_PERCENTAGE) {
        expect_type("pvar.class.percentage.datatype", type == MPI_DOUBLE, "MPI_DOUBLE");
    } else if (pvar.var_class == MPI_T_PVAR_CLASS_COUNTER) {
        expect_type("pvar.class.counter.datatype", is_unsigned(type), "one of the three unsigned types");
    } else if (pvar.var_class != MPI_T_PVAR_CLASS_GENERIC && !pvar_class_name(pvar.var_class).empty()) {
        expect_type("pvar.class.numeric.datatype", is_unsigned(type) || type == MPI_DOUBLE,
                    "MPI_DOUBLE or one of the three unsigned types");
    }
    if (pvar.is_sum() && pvar.var_class != MPI_T_PVAR_CLASS_COUNTER) {
        under("pvar.class.wide-enough");
        EXPECT(datatype_size(type) > sizeof(std::uint32_t), "64 bits for an aggregate or a timer",
               "datatype " + datatype_name(type));
    }
}

void check_value(const Pvar& pvar, long double value)
{
    if (pvar.datatype != MPI_DOUBLE || pvar.var_class == MPI_T_PVAR_CLASS_STATE ||
        pvar.var_class == MPI_T_PVAR_CLASS_GENERIC)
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

void check_step(const Pvar& pvar, long double before, long double after, double seconds)
{
    const auto expect_step = [&](const char* id, bool legal, const char* expected, const char* actual) {
        under(id);
        EXPECT(legal, expected, actual, fmt::format("{} after {}", after, before));
    };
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

void check_movement(const Pvar& pvar, const PvarTrial& trial)
{
    const auto start = std::chrono::steady_clock::now();
    trial.handle.start();
    std::vector<long double> before = trial.handle.read().numbers();
    // Up and down, so that levels pass their marks and come back.
    for (const int intensity : {2, 16, 1, 64, 4, 1}) {
        for (int round = 0; round < (pvar.var_class == MPI_T_PVAR_CLASS_TIMER ? 20 : 1); ++round)
            stir(intensity);
        const std::vector<long double> after = trial.handle.read().numbers();
        const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
        for (std::size_t i = 0; i < after.size(); ++i) {
            check_value(pvar, before[i]);
            check_value(pvar, after[i]);
            check_step(pvar, before[i], after[i], elapsed.count());
        }
        before = after;
    }
}

void check_all_movement()
{
    for_pvars(
        "pvar", [](const Pvar&) { return true; }, check_movement);
}

Trait movement_rules()
{
    return rule("pvar.class.sums.monotonic pvar.class.highwatermark.monotonic pvar.class.lowwatermark.monotonic "
                "pvar.class.size.fixed pvar.class.nonnegative pvar.class.percentage.range pvar.class.timer.seconds");
}

} // namespace

EVERY_PHASE(pvar, metadata, rule("pvar.get-info.verbosity pvar.get-info.class pvar.get-info.bind pvar.get-info.flags"))
{
    sweep(some(pvars(), "pvar"), [](const Pvar& pvar) {
        under("pvar.get-info.verbosity", "MPI_T_pvar_get_info");
        expect_constant(pvar.verbosity, verbosity_name, "verbosity");
        under("pvar.get-info.class");
        expect_constant(pvar.var_class, pvar_class_name, "class");
        under("pvar.get-info.bind");
        expect_constant(pvar.bind, bind_name, "bind type");
        under("pvar.get-info.flags");
        const Entity::PvarNumbers given = pvar.as_pvar();
        for (const auto& [name, flag] :
             {std::pair{"readonly", given.readonly}, {"continuous", given.continuous}, {"atomic", given.atomic}})
            EXPECT(flag == 0 || flag == 1, "0 or 1", fmt::format("{} {}", name, flag));
    });
}

EVERY_PHASE(pvar, wrong_class, rule("pvar.get-index.wrong-class"))
{
    const std::vector<Pvar> all = some(pvars(), "pvar");
    std::set<std::pair<std::string, int>> known;
    for (const Pvar& pvar : all)
        known.emplace(pvar.name, pvar.var_class);
    sweep(all, [&](const Pvar& pvar) {
#define MPITCHECK_LISTED(constant) constant,
        for (const int other : {MPITCHECK_EACH_CLASS(MPITCHECK_LISTED)}) {
            int index = unwritten;
            if (known.contains({pvar.name, other}))
                continue;
            const int code = MPI_T_pvar_get_index(pvar.name.c_str(), other, &index);
            // It may have found a namesake that is inactive, or has come since.
            if (code != MPI_SUCCESS || std::ranges::count(all, index, &Pvar::index) > 0)
                EXPECT_CLASS(code, MPI_T_ERR_INVALID_NAME);
        }
    });
}

EVERY_PHASE(pvar, class_datatypes,
            rule("pvar.class.numeric.datatype pvar.class.counter.datatype pvar.class.percentage.datatype "
                 "pvar.class.state.datatype pvar.class.state.enum pvar.class.wide-enough"))
{
    sweep(some(pvars(), "pvar"), check_class_datatype);
}

EVERY_PHASE(pvar, movement, movement_rules())
{
    check_all_movement();
}

// Alone, since it frees windows. After that, a stop of Open MPI 5's pml_monitoring_flush writes to freed memory, which
// only a memory checker shows for certain, and which would crash some later case now and then.
CASE(pvar, movement_with_counters, movement_rules(), with_counters(), alone())
{
    check_all_movement();
}

// Alone, since only the first handle of a process is bound to read zero.
EVERY_PHASE(pvar, start_value, rule("pvar.class.sums.start-value"), alone())
{
    stir();
    for_pvars("startable counter, aggregate or timer", is_startable_sum, [](const Pvar&, const PvarTrial& trial) {
        const Reading value = trial.handle.read();
        EXPECT(is_zero(value), "0 before the first start", "another value", value.text());
    });
}
