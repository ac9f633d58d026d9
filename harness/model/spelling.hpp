// Spells traced calls as C, with names for handles and outputs. Reports and generated programs both read this way.
#pragma once

#include "harness/model/trace.hpp"

#include <map>
#include <set>
#include <utility>

namespace mpitcheck {

/// "session2" is the second of its sort that a text mentions.
struct ObjectName {
    Sort sort;
    int number;

    std::string text() const;
    bool operator==(const ObjectName&) const = default;
};

/// C in which each @ stands for the next of `names`, so that lines that differ only in those can become a loop.
struct Spelled {
    std::string pattern;
    std::vector<ObjectName> names;

    Spelled& operator+=(const Spelled& more);
    std::string text() const;
};

/// A variable other than a handle that the spelled calls need.
struct Variable {
    std::string type;
    std::size_t elements = 0; ///< 0 unless it is an array
    bool own = false;         ///< it holds the output of one call, for a condition
};

/// The serial number of a call, and the position of an argument.
using Output = std::pair<std::int64_t, std::size_t>;

class Speller {
public:
    struct Style {
        bool by_name = false;         ///< an index whose name is known is a variable; see `lookups`
        bool guarded = false;         ///< values and bound handles lie right before a page that cannot be touched
        int rank = 0, ranks = 1;      ///< of the trace; with several, peers are spelled relative to `rank`
        std::set<Output> kept;        ///< these outputs get variables of their own
        std::set<std::size_t> stale;  ///< objects that are used after their end, so that a copy is freed
        std::set<std::size_t> unused; ///< these are only ever created, and share a variable
    };

    Speller(const Trace& trace, Style style) : trace_(trace), style_(std::move(style)) {}

    Spelled call(const Call& call);
    /// The calls that find the indices which were first spelled since this was last asked.
    std::vector<std::string> lookups() { return std::exchange(lookups_, {}); }
    /// Indices are to be looked up anew, as after the interface was closed.
    void forget_indices() { looked_up_.clear(); }
    /// The variable of an argument that is `kept` or a handle.
    Spelled variable_of(const Call& call, std::size_t position);
    Spelled object(std::size_t object);

    const std::map<std::string, Variable>& variables() const { return variables_; }
    /// By their position in the trace.
    const std::map<std::size_t, ObjectName>& objects() const { return names_; }

private:
    Spelled argument(const Call& call, std::size_t position);
    Spelled handle_address(const Argument& argument, const Formal& formal);
    std::string index(const Argument& argument, const std::string& area);
    std::string peer(const Call& call, const std::string& value);
    std::string place(const Call& call, std::size_t position);
    std::string value_in(const Call& call, const Argument& argument) const;
    std::string datatype_of(const Call& call) const;

    const Trace& trace_;
    Style style_;
    std::map<std::size_t, ObjectName> names_;
    std::map<Sort, int> counts_;
    std::map<std::string, Variable> variables_;
    std::map<Output, std::string> own_;
    std::map<std::string, std::string> indices_; ///< variables, by their lookup
    std::set<std::string> looked_up_;
    std::vector<std::string> lookups_;
};

/// `text` as a string literal of C that holds no @.
std::string c_string(std::string_view text);

/// The lines of a finding's trail, as the SDK wrote them, for people. Lines of earlier releases already are.
std::vector<std::string> readable_trail(const std::vector<std::string>& lines);

} // namespace mpitcheck
