#include "harness/model/watch_log.hpp"

#include "harness/model/text.hpp"

namespace mpitcheck::watch {

std::vector<Record> parse_log(std::string_view text)
{
    std::vector<Record> records;
    for (const std::string& line : split(text.substr(0, text.rfind('\n') + 1), '\n')) {
        const std::vector<std::string> cells = split(line, '\t');
        Record record;
        const auto fields = cells_of(record);
        if (cells.size() <= fields.size() || !named<Topic>(cells.front()))
            continue;
        record.topic = *named<Topic>(cells.front());
        std::size_t next = 1;
        for (std::string* field : fields)
            *field = printable(cells[next++]);
        for (; next + 1 < cells.size(); next += 2) {
            record.backtrace.push_back(printable(cells[next]));
            record.addresses.push_back(cells[next + 1]);
        }
        records.push_back(std::move(record));
    }
    return records;
}

} // namespace mpitcheck::watch
