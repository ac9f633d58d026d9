#include "harness/plan/toml_table.hpp"

#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <algorithm>
#include <cmath>

namespace mpitcheck {
namespace {

/// The parser bounds nested values, but follows a dotted key to any depth, recursively.
void limit_key_depth(std::string_view text, const std::string& file)
{
    int line = 1;
    int dots = 0;
    char closing = 0;
    for (const char letter : text) {
        if (letter == '\n')
            ++line, dots = 0, closing = 0;
        else if (closing != 0)
            closing = letter == closing ? '\0' : closing;
        else if (letter == '"' || letter == '\'' || letter == '#')
            closing = letter == '#' ? '\n' : letter;
        else if (letter == ',' || letter == '=')
            dots = 0;
        else if (letter == '.' && ++dots >= max_toml_depth)
            throw UsageError(fmt::format("{}:{}: nested deeper than the limit of {}", file, line, max_toml_depth));
    }
}

} // namespace

toml::table parse_toml(std::string_view text, const std::string& file)
{
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
        throw UsageError(file + ":1: the file is UTF-16; save it as UTF-8");
    limit_key_depth(text, file);
    try {
        return toml::parse(text, file);
    } catch (const toml::parse_error& error) {
        throw UsageError(fmt::format("{}:{}: {}", file, error.source().begin.line, error.description()));
    }
}

TomlTable::TomlTable(const toml::table& table, std::string file, const std::vector<std::string>& keys)
    : table_(&table), file_(std::move(file))
{
    for (const auto& item : table) {
        const std::string key(item.first.str());
        if (std::ranges::find(keys, key) == keys.end())
            refuse(key.c_str(), fmt::format("unknown key '{}'{}", key, suggestion(key, keys)));
    }
}

std::string TomlTable::where(const char* key) const
{
    const toml::node* node = table_->get(key);
    return fmt::format("{}:{}", file_, std::max(1U, (node ? node->source() : table_->source()).begin.line));
}

void TomlTable::refuse(const char* key, const std::string& cause) const
{
    throw UsageError(where(key) + ": " + cause);
}

std::string TomlTable::text(const char* key) const
{
    const toml::node* node = table_->get(key);
    if (node && !node->is_string())
        refuse(key, fmt::format("'{}' must be a string in quotes", key));
    return node ? node->as_string()->get() : "";
}

std::string TomlTable::required_text(const char* key) const
{
    std::string found = text(key);
    if (found.empty())
        refuse(key, fmt::format("'{}' is {}", key, has(key) ? "empty" : "missing"));
    return found;
}

bool TomlTable::flag(const char* key) const
{
    const toml::node* node = table_->get(key);
    if (node && !node->is_boolean())
        refuse(key, fmt::format("'{}' must be true or false", key));
    return node && node->as_boolean()->get();
}

int TomlTable::as_integer(const char* key, const toml::node& node, int least) const
{
    const auto* number = node.as_integer();
    if (!number || number->get() < least || number->get() > std::numeric_limits<int>::max())
        refuse(key, fmt::format("'{}' takes whole numbers from {}", key, least));
    return static_cast<int>(number->get());
}

std::optional<int> TomlTable::integer(const char* key, int least) const
{
    const toml::node* node = table_->get(key);
    return node ? std::optional(as_integer(key, *node, least)) : std::nullopt;
}

std::vector<const toml::node*> TomlTable::items(const char* key) const
{
    const toml::node* node = table_->get(key);
    if (!node)
        return {};
    if (!node->is_array())
        return {node};
    std::vector<const toml::node*> nodes;
    for (const toml::node& item : *node->as_array())
        nodes.push_back(&item);
    return nodes;
}

std::vector<std::string> TomlTable::texts(const char* key) const
{
    std::vector<std::string> found;
    for (const toml::node* node : items(key)) {
        if (!node->is_string())
            refuse(key, fmt::format("'{}' must be a list of strings", key));
        found.push_back(node->as_string()->get());
    }
    return found;
}

bool TomlTable::is_list(const char* key) const
{
    return has(key) && table_->get(key)->is_array();
}

std::vector<std::string> TomlTable::required_texts(const char* key) const
{
    if (!is_list(key))
        return {required_text(key)};
    std::vector<std::string> found = texts(key);
    if (found.empty() || std::ranges::count(found, "") > 0)
        refuse(key, fmt::format("'{}' is empty, or holds an empty string", key));
    return found;
}

std::vector<int> TomlTable::integers(const char* key, int least) const
{
    std::vector<int> found;
    for (const toml::node* node : items(key))
        found.push_back(as_integer(key, *node, least));
    if (has(key) && found.empty())
        refuse(key, fmt::format("'{}' is empty", key));
    return found;
}

Datum TomlTable::as_datum(const char* key, const toml::node& node) const
{
    if (node.is_boolean())
        return node.as_boolean()->get();
    if (node.is_integer())
        return node.as_integer()->get();
    if (node.is_floating_point() && std::isfinite(node.as_floating_point()->get()))
        return node.as_floating_point()->get();
    if (!node.is_string())
        refuse(key, fmt::format("'{}' takes finite numbers, strings, true and false", key));
    return node.as_string()->get();
}

std::vector<Datum> TomlTable::data(const char* key) const
{
    std::vector<Datum> found;
    for (const toml::node* node : items(key))
        found.push_back(as_datum(key, *node));
    return found;
}

std::optional<Datum> TomlTable::datum(const char* key) const
{
    const toml::node* node = table_->get(key);
    return node ? std::optional(as_datum(key, *node)) : std::nullopt;
}

Settings TomlTable::settings(const char* key) const
{
    Settings found;
    const toml::node* node = table_->get(key);
    if (!node)
        return found;
    if (!node->is_table())
        refuse(key, fmt::format("'{}' must be a table such as {{ name = \"value\" }}", key));
    for (const auto& [name, item] : *node->as_table()) {
        const Datum value = as_datum(key, item);
        const auto* string = std::get_if<std::string>(&value);
        if (name.empty() || name.str().find('=') != std::string_view::npos)
            refuse(key, fmt::format("'{}' is not a possible name in '{}'", name.str(), key));
        found[std::string(name.str())] = string ? *string : show(value);
    }
    return found;
}

std::vector<TomlTable> TomlTable::tables(const char* key, const std::vector<std::string>& keys) const
{
    std::vector<TomlTable> found;
    for (const toml::node* node : items(key)) {
        if (!node->is_table() || !table_->get(key)->is_array())
            refuse(key, fmt::format("write each '{0}' as a [[{0}]] table", key));
        found.emplace_back(*node->as_table(), file_, keys);
    }
    return found;
}

} // namespace mpitcheck
