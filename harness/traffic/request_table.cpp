#include "harness/traffic/request_table.hpp"

#include <algorithm>
#include <sstream>

#include <fmt/format.h>

namespace mpitcheck::mpiuse {

void Timing::add_test(std::int64_t duration)
{
    test_least = tests++ == 0 ? duration : std::min(test_least, duration);
    test_greatest = std::max(test_greatest, duration);
    test_total += duration;
}

std::string_view table_header()
{
    return "step\trank\totherrank\tprocess\ttype\tsubtype\ttag\tbytes\tstic\tinjected_ns\tcompleted_ns\ttests\t"
           "test_total_ns\ttest_min_ns\ttest_max_ns\tok\n";
}

std::string table_line(const RequestRow& row)
{
    const Timing& time = row.timing;
    return fmt::format("{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{:d}\n", row.step, row.rank,
                       row.peer, row.process, row.send ? "send" : "recv", row.subtype, row.tag, row.bytes,
                       row.logged_tick, time.injected, time.completed, time.tests, time.test_total, time.test_least,
                       time.test_greatest, row.ok);
}

std::optional<RequestRow> parse_table_line(const std::string& line)
{
    RequestRow row;
    Timing& time = row.timing;
    std::string type;
    std::istringstream fields(line);
    fields >> row.step >> row.rank >> row.peer >> row.process >> type >> row.subtype >> row.tag >> row.bytes >>
        row.logged_tick >> time.injected >> time.completed >> time.tests >> time.test_total >> time.test_least >>
        time.test_greatest >> row.ok;
    row.send = type == "send";
    return fields ? std::optional(row) : std::nullopt;
}

} // namespace mpitcheck::mpiuse
