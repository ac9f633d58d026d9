#include "harness/model/value.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <optional>

namespace mpitcheck {
namespace {

/// A long double holds every 64-bit integer.
std::optional<long double> as_number(const Datum& datum)
{
    if (const auto* number = std::get_if<std::int64_t>(&datum))
        return *number;
    if (const auto* number = std::get_if<std::uint64_t>(&datum))
        return *number;
    if (const auto* number = std::get_if<double>(&datum))
        return *number;
    return std::nullopt;
}

} // namespace

bool is_number(const Datum& datum)
{
    return as_number(datum).has_value();
}

std::partial_ordering compare(const Datum& left, const Datum& right)
{
    if (is_number(left) && is_number(right))
        return *as_number(left) <=> *as_number(right);
    return left == right ? std::partial_ordering::equivalent : std::partial_ordering::unordered;
}

std::string show(const Datum& datum)
{
    return std::visit(
        []<class T>(const T& held) {
            if constexpr (std::is_same_v<T, std::string>)
                return '"' + printable(held) + '"';
            else if constexpr (std::is_same_v<T, Grid>)
                return "a matrix of " + counted(held.size(), "row");
            else
                return fmt::format("{}", held);
        },
        datum);
}

} // namespace mpitcheck
