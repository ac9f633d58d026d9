#include "harness/report/measured.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"
#include "harness/report/causes.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

constexpr const char* write_rate = "write_bytes_per_second";
constexpr const char* read_rate = "read_bytes_per_second";

std::optional<double> number_named(const CaseResult& result, const char* name)
{
    const auto value = std::ranges::find(result.values, name, &Value::name);
    if (value == result.values.end() || !is_number(value->value))
        return std::nullopt;
    return std::stod(show(value->value));
}

/// "2 kB/s", or "2 kB/s to 3 MB/s".
std::string range_of(const std::vector<const CaseResult*>& cases, const char* name, const char* suffix)
{
    std::set<double> numbers;
    for (const CaseResult* result : cases)
        if (const std::optional<double> number = number_named(*result, name))
            numbers.insert(*number);
    if (numbers.empty())
        return "not measured";
    const std::string least = byte_size(*numbers.begin()) + suffix;
    const std::string most = byte_size(*numbers.rbegin()) + suffix;
    return least == most ? least : least + " to " + most;
}

std::string line_for(const std::string& title, const std::vector<const CaseResult*>& cases)
{
    return fmt::format("bandwidth of {}: write {}, read {}, with {} of data", title, range_of(cases, write_rate, "/s"),
                       range_of(cases, read_rate, "/s"), range_of(cases, "payload_bytes", ""));
}

} // namespace

std::vector<std::string> bandwidth_lines(const Run& run, bool each)
{
    std::vector<const CaseResult*> cases;
    for (const CaseResult& result : run.cases)
        if (result.status == Status::pass && number_named(result, write_rate))
            cases.push_back(&result);
    if (!each && cases.size() > 1)
        return {line_for(counted(cases.size(), "I/O case"), cases)};
    std::vector<std::string> lines;
    lines.reserve(cases.size());
    for (const CaseResult* result : cases)
        lines.push_back(line_for(title_of(*result, run), {result}));
    return lines;
}

} // namespace mpitcheck
