#include "harness/model/spelling.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace mpitcheck {
namespace {

/// Beyond what a call was told of, so that a library that writes too much spoils nothing else.
constexpr std::size_t spare_elements = 1024;

struct ValueType {
    const char* c_type;
    std::size_t size;
    std::string (*literal)(const char* bytes);
};

template <class Number>
constexpr ValueType value_type(const char* c_type)
{
    return {c_type, sizeof(Number), [](const char* bytes) {
                Number number{};
                std::memcpy(&number, bytes, sizeof number);
                if constexpr (std::is_floating_point_v<Number>)
                    return std::isfinite(number) ? fmt::format("{}", number) : "0";
                else
                    return fmt::format("{}{}", number, std::is_unsigned_v<Number> && sizeof number > 1 ? "u" : "");
            }};
}

ValueType type_of(const std::string& datatype)
{
    static const std::map<std::string, ValueType> types{
        {"MPI_INT", value_type<int>("int")},
        {"MPI_INT32_T", value_type<int>("int")},
        {"MPI_UNSIGNED", value_type<unsigned>("unsigned")},
        {"MPI_UINT32_T", value_type<unsigned>("unsigned")},
        {"MPI_UNSIGNED_LONG", value_type<unsigned long>("unsigned long")},
        {"MPI_UNSIGNED_LONG_LONG", value_type<unsigned long long>("unsigned long long")},
        {"MPI_UINT64_T", value_type<unsigned long long>("unsigned long long")},
        {"MPI_INT64_T", value_type<long long>("long long")},
        {"MPI_COUNT", value_type<long long>("long long")},
        {"MPI_DOUBLE", value_type<double>("double")}};
    const auto found = types.find(datatype);
    return found == types.end() ? value_type<unsigned char>("unsigned char") : found->second;
}

std::size_t size_in(const std::string& text)
{
    return static_cast<std::size_t>(std::clamp<std::int64_t>(parse_integer(text).value_or(0), 0, 1 << 26));
}

/// The most elements that an array of the call may have to take.
std::size_t largest_length(const Call& call, bool of_messages)
{
    std::size_t largest = 0;
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
        const bool is_count =
            call.formal(i).role == Role::number && (!of_messages || (i > 0 && call.formal(i - 1).role == Role::data));
        if (is_count || call.formal(i).role == Role::length)
            largest = std::max(largest, size_in(call.arguments[i].value));
    }
    return largest;
}

std::string comment(std::string text)
{
    std::ranges::replace_if(
        text, [](char letter) { return letter == '*' || letter == '@'; }, '?');
    return fmt::format(" /* {} */", printable(text));
}

} // namespace

std::string ObjectName::text() const
{
    return fmt::format("{}{}", info_of(sort).stem, number);
}

Spelled& Spelled::operator+=(const Spelled& more)
{
    pattern += more.pattern;
    names.insert(names.end(), more.names.begin(), more.names.end());
    return *this;
}

std::string Spelled::text() const
{
    std::string whole;
    auto name = names.begin();
    for (const char letter : pattern)
        whole += letter == '@' && name != names.end() ? (name++)->text() : std::string(1, letter);
    return whole;
}

std::string c_string(std::string_view text)
{
    std::string literal = "\"";
    for (const char letter : text) {
        const auto byte = static_cast<unsigned char>(letter);
        const bool plain = byte >= ' ' && byte < 0x7f && std::strchr("\"\\?@", letter) == nullptr;
        literal += plain ? std::string(1, letter) : fmt::format("\\{:03o}", byte);
    }
    return literal + '"';
}

Spelled Speller::object(std::size_t object)
{
    const Sort sort = trace_.objects[object].sort;
    if (style_.unused.contains(object)) {
        variables_.try_emplace(info_of(sort).stem, Variable{info_of(sort).type});
        return {info_of(sort).stem};
    }
    const auto [named, fresh] = names_.try_emplace(object, ObjectName{sort, 0});
    if (fresh)
        named->second.number = ++counts_[sort];
    return {"@", {named->second}};
}

std::string Speller::datatype_of(const Call& call) const
{
    for (const Argument& argument : call.arguments)
        for (const std::size_t object : argument.objects)
            if (!trace_.objects[object].datatype.empty())
                return trace_.objects[object].datatype;
    return "";
}

std::string Speller::index(const Argument& argument, const std::string& area)
{
    const std::string& name = argument.fact(0);
    if (name.empty())
        return argument.value;
    if (!style_.by_name || area == "source" || (area == "pvar" && argument.fact(2).empty()))
        return argument.value + comment(name);
    const std::string lookup =
        fmt::format("MPI_T_{}_get_index({}, {}", area, c_string(name), area == "pvar" ? argument.fact(2) + ", " : "");
    const std::string& variable =
        indices_.try_emplace(lookup, fmt::format("{}{}", area, indices_.size() + 1)).first->second;
    variables_.try_emplace(variable, Variable{"int"});
    if (looked_up_.insert(variable).second)
        lookups_.push_back(fmt::format("{}&{})", lookup, variable));
    return variable;
}

std::string Speller::peer(const Call& call, const std::string& value)
{
    const std::optional<std::int64_t> rank = parse_integer(value);
    if (!rank || style_.ranks == 1 || std::ranges::count(call.arguments, "MPI_COMM_SELF", &Argument::value) > 0)
        return value;
    variables_.try_emplace("rank", Variable{"int"});
    variables_.try_emplace("size", Variable{"int"});
    const std::int64_t distance = (*rank - style_.rank + style_.ranks) % style_.ranks;
    return distance == 0 ? "rank" : fmt::format("(rank + {}) % size", distance);
}

std::string Speller::place(const Call& call, std::size_t position)
{
    const Formal& formal = call.formal(position);
    std::string name = formal.role == Role::value_out ? "value" : formal.name;
    Variable variable{formal.type, 0, style_.kept.contains({call.serial, position})};
    if (formal.role == Role::array) {
        variable.elements = largest_length(call, false) + spare_elements;
    } else if (formal.role == Role::data) {
        // What is received must not overlap what is sent.
        const bool receives = (position > 0 && call.function != "MPI_Put") || call.function.find("ecv") <= 6;
        name = receives ? "received" : "sent";
        variable = {"double", largest_length(call, true) + 1};
    } else if (formal.role == Role::value_out) {
        const ValueType type = variable.own ? type_of(datatype_of(call)) : type_of("MPI_COUNT");
        variable.type = type.c_type;
        variable.elements = size_in(call.arguments[position].fact(0)) / type.size + spare_elements;
    }
    if (variable.own)
        name = own_.try_emplace({call.serial, position}, fmt::format("{}{}", name, own_.size() + 1)).first->second;
    Variable& declared = variables_.try_emplace(name, variable).first->second;
    declared.elements = std::max(declared.elements, variable.elements);
    return name;
}

std::string Speller::value_in(const Call& call, const Argument& argument) const
{
    const std::string datatype = datatype_of(call);
    const ValueType type = type_of(datatype);
    const std::size_t size = size_in(argument.fact(0));
    const std::string& bytes = argument.fact(1);
    if (bytes.empty())
        return size > 0 ? fmt::format("value /* {} bytes */", size) : "value";
    std::string literal;
    if (datatype == "MPI_CHAR") {
        literal = fmt::format("(char[{}]){{{}}}", size, c_string(bytes.substr(0, bytes.find('\0'))));
    } else {
        std::vector<std::string> elements;
        for (std::size_t at = 0; at + type.size <= bytes.size(); at += type.size)
            elements.push_back(type.literal(&bytes[at]));
        literal = fmt::format("({}[]){{{}}}", type.c_type, join(elements, ", "));
    }
    return style_.guarded ? fmt::format("guarded({}, {})", literal, size) : literal;
}

Spelled Speller::handle_address(const Argument& argument, const Formal& formal)
{
    if (argument.objects.empty())
        return {"&(long){0}"};
    const std::size_t handle = argument.objects.front();
    const char* type = info_of(trace_.objects[handle].sort).type;
    const bool copied = formal.role == Role::freed && style_.stale.contains(handle);
    const bool guarded = formal.role == Role::object && style_.guarded;
    Spelled address{copied ? fmt::format("&({}){{", type) : guarded ? "guarded(&" : "&"};
    address += object(handle);
    return address += {copied ? "}" : guarded ? fmt::format(", sizeof({}))", type) : ""};
}

Spelled Speller::argument(const Call& call, std::size_t position)
{
    const Argument& argument = call.arguments[position];
    const Formal& formal = call.formal(position);
    if (formal.role == Role::fixed)
        return {formal.name};
    if (argument.value == "NULL")
        return {"NULL"};
    if (argument.value.starts_with('"'))
        return {c_string(argument.value.substr(1)) + (argument.facts.empty() ? "" : "...")};
    switch (formal.role) {
    case Role::index: return {index(argument, formal.name)};
    case Role::peer: return {peer(call, argument.value)};
    case Role::callback: return {formal.name};
    case Role::length: return {fmt::format("&(int){{{}}}", argument.value)};
    case Role::out: return {"&" + place(call, position)};
    case Role::value_in: return {value_in(call, argument)};
    case Role::value_out:
        if (style_.guarded && !argument.facts.empty() && !style_.kept.contains({call.serial, position}))
            return {fmt::format("guarded(NULL, {})", size_in(argument.fact(0)))};
        return {place(call, position)};
    case Role::array:
    case Role::data: return {argument.value == "&" ? place(call, position) : argument.value};
    case Role::created:
    case Role::freed:
    case Role::object: return handle_address(argument, formal);
    case Role::requests: {
        Spelled list{argument.objects.empty() ? "requests" : "(MPI_Request[]){"};
        for (std::size_t i = 0; i < argument.objects.size(); ++i)
            (list += object(argument.objects[i])) += {i + 1 < argument.objects.size() ? ", " : "}"};
        return list;
    }
    default: break;
    }
    if (argument.objects.empty())
        return {argument.value};
    return Spelled{formal.sort == Sort::user_data ? "&" : ""} += object(argument.objects.front());
}

Spelled Speller::variable_of(const Call& call, std::size_t position)
{
    const Argument& given = call.arguments.at(position);
    return given.objects.empty() ? Spelled{place(call, position)} : object(given.objects.front());
}

Spelled Speller::call(const Call& call)
{
    Spelled whole{call.function + "("};
    for (std::size_t i = 0; i < call.arguments.size(); ++i)
        (whole += {i == 0 ? "" : ", "}) += argument(call, i);
    return whole += {")"};
}

std::vector<std::string> readable_trail(const std::vector<std::string>& lines)
{
    const Trace trace = parse_trace(lines);
    if (trace.calls.empty())
        return lines;
    Speller speller(trace, {});
    std::vector<std::string> calls;
    calls.reserve(trace.calls.size());
    for (const Call& call : trace.calls)
        calls.push_back(fmt::format("{}{} {}", call.depth > 0 ? "in a callback: " : "", speller.call(call).text(),
                                    call.result.empty() ? "did not return" : "= " + call.result));
    std::vector<std::string> readable;
    for (const auto& [position, name] : speller.objects())
        if (const TracedObject& object = trace.objects[position]; !object.constant.empty())
            readable.push_back(fmt::format("{} {} = {}", info_of(object.sort).type, name.text(), object.constant));
    std::ranges::transform(calls, std::back_inserter(readable), printable);
    return readable;
}

} // namespace mpitcheck
