#include "harness/model/json.hpp"

#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/json_fields.hpp"
#include "harness/model/text.hpp"

#include <cmath>

#include <nlohmann/json.hpp>

namespace mpitcheck {
namespace {

using Json = nlohmann::ordered_json;

template <class T>
concept Map = requires
{
    typename T::mapped_type;
};
template <class T>
concept Optional = requires(T held)
{
    held.has_value();
};
template <class T>
concept Plain = std::is_arithmetic_v<T> || std::same_as<T, std::string>;
template <class T>
concept List = requires(T held)
{
    held.begin();
};

template <class T>
Json encode(const T& value);
template <class T>
void decode(const Json& json, T& value);

struct Writer {
    Json object = Json::object();

    template <class T>
    void field(const char* name, const T& value, bool always)
    {
        bool unset = false;
        if constexpr (List<T>)
            unset = value.empty();
        else if constexpr (Optional<T>)
            unset = !value.has_value();
        else if constexpr (std::is_scalar_v<T> || std::same_as<T, RunOptions> || std::same_as<T, RuleTally>)
            unset = value == T{};
        if (always || !unset)
            object[name] = encode(value);
    }
};

struct Reader {
    const Json& object;

    template <class T>
    void field(const char* name, T& value, bool /*always*/) const
    {
        if (const auto found = object.find(name); found != object.end())
            decode(*found, value);
    }
};

template <class T>
Json encode(const T& value)
{
    if constexpr (std::same_as<T, double>) {
        return std::isfinite(value) ? Json(value) : Json(fmt::format("{}", value));
    } else if constexpr (Plain<T>) {
        return value;
    } else if constexpr (std::is_enum_v<T>) {
        return name_of(value);
    } else if constexpr (std::same_as<T, Datum>) {
        return std::visit([](const auto& held) { return encode(held); }, value);
    } else if constexpr (std::same_as<T, Record>) {
        Writer writer;
        writer.object["type"] = record_types.at(value.index());
        std::visit([&](const auto& held) { fields(writer, held); }, value);
        return std::move(writer.object);
    } else if constexpr (std::same_as<T, RunOptions>) {
        return flags_of(value);
    } else if constexpr (Optional<T>) {
        return encode(*value);
    } else if constexpr (Map<T>) {
        Json object = Json::object();
        for (const auto& [key, item] : value)
            object[key] = encode(item);
        return object;
    } else if constexpr (List<T>) {
        Json array = Json::array();
        for (const auto& item : value)
            array.push_back(encode(item));
        return array;
    } else {
        Writer writer;
        fields(writer, value);
        return std::move(writer.object);
    }
}

void require(bool holds, const char* wanted, const Json& json)
{
    if (!holds)
        throw UsageError(fmt::format("found a value of type {} where {} belongs", json.type_name(), wanted));
}

void decode_datum(const Json& json, Datum& datum)
{
    if (json.is_boolean())
        datum = json.get<bool>();
    else if (json.is_number_unsigned())
        datum = json.get<std::uint64_t>();
    else if (json.is_number_integer())
        datum = json.get<std::int64_t>();
    else if (json.is_number())
        datum = json.get<double>();
    else if (json.is_array())
        decode(json, datum.emplace<Grid>());
    else
        decode(json, datum.emplace<std::string>());
}

/// Tries the messages from the one at `index` on.
template <std::size_t index = 0>
void decode_record(const Json& json, const std::string& type, Record& record)
{
    if constexpr (index == record_types.size())
        throw UsageError(fmt::format("unknown name '{}'", printable(type)));
    else if (type == record_types[index])
        decode(json, record.emplace<index>());
    else
        decode_record<index + 1>(json, type, record);
}

template <class T>
void decode(const Json& json, T& value)
{
    if constexpr (Plain<T>) {
        require(!std::is_integral_v<T> || !json.is_number_float(), "an integer", json);
        json.get_to(value);
    } else if constexpr (std::is_enum_v<T>) {
        const auto& name = json.get_ref<const std::string&>();
        const std::optional<T> found = named<T>(name);
        if (!found)
            throw UsageError(fmt::format("unknown name '{}'", printable(name)));
        value = *found;
    } else if constexpr (std::same_as<T, Datum>) {
        decode_datum(json, value);
    } else if constexpr (std::same_as<T, Record>) {
        decode_record(json, json.at("type").get_ref<const std::string&>(), value);
    } else if constexpr (std::same_as<T, RunOptions>) {
        value = options_from(json.get<std::vector<std::string>>());
    } else if constexpr (Optional<T>) {
        decode(json, value.emplace());
    } else if constexpr (Map<T>) {
        require(json.is_object(), "an object", json);
        for (auto item = json.begin(); item != json.end(); ++item)
            decode(*item, value[item.key()]);
    } else if constexpr (List<T>) {
        require(json.is_array(), "an array", json);
        value.clear();
        for (const Json& item : json) {
            typename T::value_type element{};
            decode(item, element);
            value.insert(value.end(), std::move(element));
        }
    } else {
        require(json.is_object(), "an object", json);
        const Reader reader{json};
        fields(reader, value);
    }
}

/// Runs ahead of the parser, whose own hook for this costs time that grows with the square of an array's length.
void limit_depth(std::string_view text)
{
    int depth = 0;
    bool quoted = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] == '"')
            quoted = !quoted;
        else if (quoted)
            i += text[i] == '\\' ? 1 : 0;
        else if (text[i] == ']' || text[i] == '}')
            --depth;
        else if ((text[i] == '[' || text[i] == '{') && ++depth > max_json_depth)
            throw UsageError(fmt::format("nested deeper than the limit of {}", max_json_depth));
    }
}

void check_format(const Json& json)
{
    const auto format = json.find("format");
    if (format == json.end() || !format->is_number_unsigned() || format->get<std::uint64_t>() == 0)
        throw UsageError("not a file of mpitcheck: it has no format number");
    if (format->get<std::uint64_t>() > format_version)
        throw UsageError(fmt::format("format {} is newer than format {}, the newest that this mpitcheck reads",
                                     format->get<std::uint64_t>(), format_version));
}

} // namespace

template <class T>
std::string to_json(const T& value, bool indent)
{
    return encode(value).dump(indent ? 1 : -1, ' ', false, Json::error_handler_t::replace) + '\n';
}

bool is_utf8(const std::string& text)
{
    return Json::parse(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace)) == text;
}

template <class T>
T from_json(std::string_view text, const std::string& name)
{
    try {
        limit_depth(text);
        const Json json = Json::parse(text.data(), text.data() + text.size());
        T value;
        if constexpr (requires { value.format; })
            check_format(json);
        decode(json, value);
        return value;
    } catch (const Json::exception& error) {
        const std::string_view message = error.what();
        throw UsageError(fmt::format("{}: {}", name, printable(message.substr(message.find("] ") + 2, 300))));
    } catch (const UsageError& error) {
        throw UsageError(fmt::format("{}: {}", name, error.what()));
    }
}

template std::string to_json(const Description&, bool);
template std::string to_json(const Launch&, bool);
template std::string to_json(const LaunchEnd&, bool);
template std::string to_json(const Record&, bool);
template std::string to_json(const Results&, bool);
template std::string to_json(const RunPlan&, bool);
template Description from_json(std::string_view, const std::string&);
template Launch from_json(std::string_view, const std::string&);
template LaunchEnd from_json(std::string_view, const std::string&);
template Record from_json(std::string_view, const std::string&);
template Results from_json(std::string_view, const std::string&);
template RunPlan from_json(std::string_view, const std::string&);

} // namespace mpitcheck
