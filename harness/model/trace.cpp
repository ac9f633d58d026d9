#include "harness/model/trace.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <algorithm>
#include <charconv>
#include <map>

namespace mpitcheck {
namespace {

std::string unescaped(std::string_view text)
{
    std::string plain;
    for (std::size_t i = 0; i < text.size(); ++i) {
        unsigned byte = static_cast<unsigned char>(text[i]);
        if (text[i] == '%' && i + 2 < text.size()) {
            std::from_chars(&text[i + 1], &text[i + 1] + 2, byte, 16);
            i += 2;
        }
        plain += static_cast<char>(byte);
    }
    return plain;
}

Argument argument_of(const std::string& field)
{
    const std::vector<std::string> parts = split(field, ',');
    Argument argument{parts.empty() ? "?" : unescaped(parts.front())};
    for (std::size_t i = 1; i < parts.size(); ++i)
        argument.facts.push_back(unescaped(parts[i]));
    return argument;
}

Call call_of(std::int64_t serial, const std::vector<std::string>& fields)
{
    Call call{serial, static_cast<int>(parse_integer(fields[1]).value_or(0)), fields[2], fields[3]};
    std::transform(fields.begin() + 4, fields.end(), std::back_inserter(call.arguments), argument_of);
    call.signature = find_signature(call.function);
    if (call.signature && call.signature->formals.size() != call.arguments.size())
        call.signature = nullptr;
    return call;
}

/// What a call was given stays as it was before the call.
void complete(Call& begun, const Call& returned)
{
    begun.result = returned.result;
    for (std::size_t i = 0; i < std::min(begun.arguments.size(), returned.arguments.size()); ++i)
        if (begun.formal(i).role == Role::created)
            begun.arguments[i] = returned.arguments[i];
}

/// Libraries reuse the value of a freed handle, so each creation makes a new object.
class ObjectFinder {
public:
    explicit ObjectFinder(Trace& trace) : trace_(trace) {}

    void visit(std::size_t position)
    {
        Call& call = trace_.calls[position];
        std::string datatype;
        for (std::size_t i = 0; i < call.arguments.size(); ++i) {
            Argument& argument = call.arguments[i];
            const Formal& formal = call.formal(i);
            if (formal.role == Role::index) {
                datatype = argument.fact(1);
            } else if (formal.role == Role::created && argument.value != "NULL") {
                argument.objects = {add({formal.sort, static_cast<int>(position), "", datatype}, argument.value)};
            } else if (formal.role == Role::requests) {
                for (const std::string& request : argument.facts)
                    argument.objects.push_back(find(Sort::request, request, true));
            } else if (formal.role == Role::object && !argument.facts.empty()) {
                argument.objects = {find(sort_named(argument.fact(0)), argument.value)};
            } else if (argument.value.starts_with('#') || (formal.role == Role::freed && argument.value != "NULL")) {
                argument.objects = {find(formal.sort, argument.value, formal.role == Role::freed)};
            }
        }
    }

private:
    std::size_t add(TracedObject object, const std::string& value)
    {
        if (value.starts_with('#') || !object.constant.empty())
            latest_[{object.sort, value}].push_back(trace_.objects.size());
        trace_.objects.push_back(std::move(object));
        return trace_.objects.size() - 1;
    }

    std::size_t find(Sort sort, const std::string& value, bool frees = false)
    {
        std::vector<std::size_t>& known = latest_[{sort, value}];
        if (known.empty())
            return add({sort, -1, value.starts_with('#') ? "" : value}, value);
        // The value may come back from a call that has no signature. And sends that are complete at once may all get
        // the same request. Only handles of the tool interface are used after their end, by the cases about that.
        const std::size_t object = known.back();
        if (frees && !info_of(sort).of_tool)
            known.pop_back();
        return object;
    }

    Trace& trace_;
    std::map<std::pair<Sort, std::string>, std::vector<std::size_t>> latest_;
};

} // namespace

const std::string& Argument::fact(std::size_t position) const
{
    static const std::string none;
    return position < facts.size() ? facts[position] : none;
}

const Formal& Call::formal(std::size_t position) const
{
    static const Formal plain;
    return signature ? signature->formals.at(position) : plain;
}

Trace parse_trace(const std::vector<std::string>& lines)
{
    Trace trace;
    std::map<std::int64_t, std::size_t> pending;
    for (const std::string& line : lines) {
        const std::vector<std::string> fields = split(line, '|');
        if (fields.size() == 5 && fields[0] == "!")
            trace.marks.push_back({trace.calls.size(), unescaped(fields[1]), unescaped(fields[2]), unescaped(fields[3]),
                                   unescaped(fields[4])});
        const std::optional<std::int64_t> serial = fields.size() < 4 ? std::nullopt : parse_integer(fields[0]);
        if (!serial)
            continue;
        Call call = call_of(*serial, fields);
        if (const auto begun = pending.extract(*serial); begun && !call.result.empty()) {
            complete(trace.calls[begun.mapped()], call);
            continue;
        }
        if (call.result.empty())
            pending[*serial] = trace.calls.size();
        trace.calls.push_back(std::move(call));
    }
    ObjectFinder finder(trace);
    try {
        for (std::size_t position = 0; position < trace.calls.size(); ++position)
            finder.visit(position);
    } catch (const std::out_of_range&) {
        return {};
    }
    return trace;
}

std::string trace_file(int rank)
{
    return fmt::format("rank-{}.trace", rank);
}

} // namespace mpitcheck
