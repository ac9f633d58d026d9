// What a case records beside its findings: named values, and the error class of each checked call.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace mpitcheck {

/// Rows of counts, indexed [rank][peer].
using Grid = std::vector<std::vector<std::uint64_t>>;
using Datum = std::variant<bool, std::int64_t, std::uint64_t, double, std::string, Grid>;

/// Numbers compare exactly across their three types; data of other unlike types are unordered.
std::partial_ordering compare(const Datum& left, const Datum& right);
bool is_number(const Datum& datum);
std::string show(const Datum& datum);

struct Value {
    std::string name;
    int rank = 0;
    Datum value;
};

/// How often a call returned one error class.
struct CallTally {
    std::string call, error_class;
    std::int64_t count = 0;
    std::vector<int> ranks;
    std::vector<std::string> subjects;
    bool more_subjects = false; ///< the list is cut short
};

} // namespace mpitcheck
