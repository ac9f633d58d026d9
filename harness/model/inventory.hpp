// What a library's tool interface offers, as `mpitcheck vars` lists it, and its JSON.
#pragma once

#include "harness/model/case.hpp"

#include <optional>
#include <set>

namespace mpitcheck {

inline constexpr std::array listed_kinds{"cvar", "pvar", "category", "event", "source"};
inline constexpr std::array listed_facts{
    "value",      "value_name", "datatype", "count",       "class", "scope",      "bind",    "verbosity",  "readonly",
    "continuous", "atomic",     "elements", "enumeration", "items", "categories", "problem", "description"};

/// A variable, category, event type or source.
struct Listed {
    std::string kind, name;
    int index = 0;
    Settings facts; ///< those of `listed_facts` that it has, but for the two lists
    std::vector<std::pair<std::string, std::int64_t>> items; ///< of its enumeration
    std::vector<std::string> categories;                     ///< those that hold it directly
    /// The workloads that move or raise it; nothing unless that was tried.
    std::optional<std::set<std::string>> activity;

    /// Any of `listed_facts` as text; empty if it has none.
    std::string fact(const std::string& which) const;
};

struct Inventory {
    Library mpi;
    std::string phase; ///< "before MPI_Init" or "after MPI_Init"
    std::vector<Listed> entries;
};

std::string inventories_to_json(const std::vector<Inventory>& inventories);

/// None if `text` is JSON of another kind. Throws UsageError, starting with `name`, if it is malformed.
std::optional<std::vector<Inventory>> inventories_from_json(std::string_view text, const std::string& name);

} // namespace mpitcheck
