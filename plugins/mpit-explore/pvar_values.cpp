// What a read of a performance variable may give. Only sums and watermarks have rules that tie one read to another.
#include "plugins/mpit-explore/pvars.hpp"

#include <algorithm>
#include <cmath>

namespace mpitcheck::explore {
namespace {

constexpr int max_pvar_count = 1 << 20;

bool same(long double one, long double other)
{
    return one == other || (std::isnan(one) && std::isnan(other));
}

std::string change_of(long double before, long double after)
{
    return fmt::format("{} after {}", after, before);
}

void check_fixed(const PvarState& it, const Fixed& fixed, const PvarValue& now)
{
    const std::vector<long double>& wanted = fixed.value.numbers;
    const auto at = std::ranges::mismatch(now.numbers, wanted, same).in1 - now.numbers.begin();
    under(fixed.rule);
    CHECK(at == std::ssize(wanted), now.in_c(at) + " == " + fixed.value.in_c(at), fixed.expected, fixed.actual,
          change_of(wanted[at], now.numbers[at]) +
              (it.disturbed_by ? ", and another session has used the variable" : ""));
}

void check_direction(const PvarState& it, const PvarValue& before, const PvarValue& now)
{
    const bool falls = it.facts().var_class == MPI_T_PVAR_CLASS_LOWWATERMARK;
    const MPI_Datatype datatype = it.variable->datatype;
    // A sum in the upper half of its range may have wrapped around.
    const long double half = std::ldexp(1.0L, static_cast<int>(8 * datatype_size(datatype)) - 1);
    under(it.disturbed_by ? it.disturbed_by
          : it.is_sum()   ? "pvar.class.sums.monotonic"
          : falls         ? "pvar.class.lowwatermark.monotonic"
                          : "pvar.class.highwatermark.monotonic");
    for (std::size_t i = 0; i < now.numbers.size(); ++i) {
        const long double earlier = before.numbers[i];
        const long double later = now.numbers[i];
        if (it.is_sum() && datatype != MPI_DOUBLE && earlier >= half)
            continue;
        if (!CHECK(falls ? !(later > earlier) : !(later < earlier),
                   now.in_c(i) + (falls ? " <= " : " >= ") + before.in_c(i),
                   falls ? "no higher value than before" : "no lower value than before",
                   falls ? "a higher value" : "a lower value", change_of(earlier, later)))
            return;
    }
}

} // namespace

std::string PvarValue::in_c(std::size_t element) const
{
    return call == 0 ? fmt::format("{:.0f}", numbers[element]) : fmt::format("{}[{}]", traced(call, 2), element);
}

bool PvarState::is_readable() const
{
    return count > 0 && count <= max_pvar_count;
}

void PvarState::now_holds(long double number, const char* rule, const char* expected, const char* actual)
{
    forget_value();
    if (is_sum() && running == Running::no && is_readable())
        fixed = {{std::vector(count, number)}, rule, expected, actual};
}

void PvarState::forget_value()
{
    last.reset();
    fixed.reset();
    disturbed_by = nullptr;
}

PvarValue judge_value(PvarState& it, const GuardedBuffer& buffer, std::int64_t call)
{
    PvarValue now{Reading{it.variable->datatype, it.count, std::string(buffer.bytes())}.numbers(), call};
    const int var_class = it.facts().var_class;
    const bool has_direction =
        it.is_sum() || var_class == MPI_T_PVAR_CLASS_HIGHWATERMARK || var_class == MPI_T_PVAR_CLASS_LOWWATERMARK;
    if (now.numbers.empty() || !has_direction)
        return now;
    const auto negative = std::ranges::find_if(now.numbers, [](long double number) { return number < 0; });
    under("pvar.class.nonnegative");
    if (!CHECK(negative == now.numbers.end(), now.in_c(negative - now.numbers.begin()) + " >= 0",
               "a value of 0 or more", "a negative value", fmt::format("{}", *negative))) {
        it.forget_value();
        return now;
    }
    if (it.fixed)
        check_fixed(it, *it.fixed, now);
    else if (it.last)
        check_direction(it, *it.last, now);
    it.forget_value();
    it.last = now;
    if (it.is_sum() && it.running == Running::no)
        it.fixed = {now, "pvar.stopped.sums-frozen", "no change while stopped",
                    it.ever_started ? "a change after a stop" : "a change before the first start"};
    return now;
}

std::optional<PvarValue> read_pvar(PvarState& it)
{
    if (!it.is_readable())
        return std::nullopt;
    const GuardedBuffer buffer = it.buffer();
    const Reply reply = ASK(MPI_T_pvar_read(it.session, it.handle, buffer.data()), it.state());
    const std::int64_t call = last_call();
    if (!has_read(reply, *it.variable, buffer))
        return std::nullopt;
    return judge_value(it, buffer, call);
}

void compare_with_twin(PvarState& it, PvarState& twin)
{
    const std::optional<PvarValue> own_before = read_pvar(it);
    std::vector<PvarValue> twins;
    for (int round = 0; round < 4; ++round) {
        if (round > 0)
            talk_to_self(it.anchor.comm ? *it.anchor.comm : MPI_COMM_WORLD);
        const std::optional<PvarValue> value = read_pvar(twin);
        if (!own_before || !value || value->numbers.empty() ||
            (round > 0 && !(value->numbers[0] > twins.back().numbers[0])))
            return;
        twins.push_back(*value);
    }
    const std::optional<PvarValue> after = read_pvar(it);
    // A large double swallows what is added to it.
    if (!after || it.variable->datatype == MPI_DOUBLE)
        return;
    under(it.facts().continuous != 0 ? "pvar.continuous.active" : "pvar.session.isolated-start-stop");
    CHECK(after->numbers[0] != own_before->numbers[0],
          fmt::format("{} != {} || {} == {}", after->in_c(0), own_before->in_c(0), twins.back().in_c(0),
                      twins.front().in_c(0)),
          "a running sum that moves, as a new handle does", "a handle that stands still");
}

} // namespace mpitcheck::explore
