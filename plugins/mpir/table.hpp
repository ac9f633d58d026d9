// A launcher's table of processes, held against what the ranks say of themselves.
#pragma once

#include "plugins/mpir/job.hpp"

#include <cstdint>

namespace mpitcheck::mpir {

struct TableEntry {
    std::optional<std::string> host, executable; ///< empty if the pointer leads to no text
    std::int64_t pid = 0;
};

struct Table {
    std::int64_t size = 0;           ///< as the launcher gives it
    std::vector<TableEntry> entries; ///< those that could be read
};

/// Whether `name` leads to the host of this process.
bool is_this_host(const std::string& name);

/// Under the rules INTERFACE.table.size, .host, .executable and .pid.
void check_table(const std::string& interface, const Table& table, const std::vector<RankReport>& ranks);

} // namespace mpitcheck::mpir
