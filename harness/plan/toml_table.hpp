// Strict reading of the TOML files that users write: every error is a UsageError with file, line and cause.
#pragma once

#include "harness/model/case.hpp"
#include "harness/model/value.hpp"

#include <optional>

#include <toml++/toml.h>

namespace mpitcheck {

constexpr std::size_t max_toml_mebibytes = 4;
constexpr int max_toml_depth = 32;

toml::table parse_toml(std::string_view text, const std::string& file);

/// A view of one table, which must outlive it. Absent keys read as empty.
class TomlTable {
public:
    /// Refuses any key outside `keys`, with a suggestion.
    TomlTable(const toml::table& table, std::string file, const std::vector<std::string>& keys);

    bool has(const char* key) const { return table_->contains(key); }
    bool is_list(const char* key) const;
    /// file:line of the key, or of the table without one.
    std::string where(const char* key = "") const;
    [[noreturn]] void refuse(const char* key, const std::string& cause) const;

    std::string text(const char* key) const;
    std::string required_text(const char* key) const;
    bool flag(const char* key) const;
    std::optional<int> integer(const char* key, int least) const;
    /// A single item also counts as a list.
    std::vector<std::string> texts(const char* key) const;
    /// At least one, and none of them empty.
    std::vector<std::string> required_texts(const char* key) const;
    std::vector<int> integers(const char* key, int least) const;
    std::vector<Datum> data(const char* key) const;
    std::optional<Datum> datum(const char* key) const;
    Settings settings(const char* key) const;
    std::vector<TomlTable> tables(const char* key, const std::vector<std::string>& keys) const;

private:
    std::vector<const toml::node*> items(const char* key) const;
    int as_integer(const char* key, const toml::node& node, int least) const;
    Datum as_datum(const char* key, const toml::node& node) const;

    const toml::table* table_;
    std::string file_;
};

} // namespace mpitcheck
