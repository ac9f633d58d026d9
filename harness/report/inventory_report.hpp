// Inventories as text and as CSV. Pure.
#pragma once

#include "harness/model/inventory.hpp"

namespace mpitcheck {

std::string inventory_text(const std::vector<Inventory>& inventories);

/// RFC 4180, one row for each entry. A cell that a spreadsheet would run as a formula starts with an apostrophe.
std::string inventory_csv(const std::vector<Inventory>& inventories);

/// Which workloads move each pvar and raise each event type. The CSV has a row for each pair.
std::string activity_text(const std::vector<Inventory>& inventories);
std::string activity_csv(const std::vector<Inventory>& inventories);

} // namespace mpitcheck
