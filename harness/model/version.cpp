#include "harness/model/version.hpp"

#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

std::vector<std::int64_t> numbers_of(std::string_view version, std::size_t length)
{
    std::vector<std::int64_t> numbers;
    for (const std::string& part : split(version.substr(0, version.find_first_not_of("0123456789.")), '.'))
        numbers.push_back(parse_integer(part.substr(0, 9)).value_or(0));
    numbers.resize(length);
    return numbers;
}

bool meets(std::string_view version, std::string_view condition)
{
    const std::string_view relation = condition.substr(0, condition.find_first_not_of("<>=!"));
    const std::string_view bound = trim(condition.substr(relation.size()));
    const std::vector<std::string> parts = split(bound, '.');
    const bool dotted = !parts.empty() && std::ranges::all_of(parts, [](const std::string& part) {
        return parse_integer(part).value_or(-1) >= 0;
    });
    const std::strong_ordering order = compare_versions(version, bound);
    const bool same_series = numbers_of(version, parts.size()) == numbers_of(bound, parts.size());
    if (dotted && (relation.empty() || relation == "=" || relation == "==" || relation == "!="))
        return same_series != (relation == "!=");
    if (dotted && (relation == "<" || relation == ">="))
        return std::is_lt(order) == (relation == "<");
    if (dotted && (relation == ">" || relation == "<="))
        return std::is_gt(order) == (relation == ">");
    throw UsageError(fmt::format("'{}' is not a version condition such as '>=4.1'", condition));
}

} // namespace

std::strong_ordering compare_versions(std::string_view left, std::string_view right)
{
    constexpr std::size_t places = 6;
    return numbers_of(left, places) <=> numbers_of(right, places);
}

bool in_range(std::string_view version, std::string_view range)
{
    bool inside = true;
    for (const std::string& condition : split(trim(range), ','))
        inside = meets(version, trim(condition)) && inside;
    return inside;
}

std::string series_of(std::string_view version)
{
    const std::vector<std::int64_t> numbers = numbers_of(version, 2);
    return fmt::format(">={0}.{1}, <{0}.{2}", numbers[0], numbers[1], numbers[1] + 1);
}

} // namespace mpitcheck
