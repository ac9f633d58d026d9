#include "harness/model/text.hpp"

#include "harness/model/format.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <numeric>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

#include <fnmatch.h>

namespace mpitcheck {
namespace {

/// The length of the harmless UTF-8 character at the start of `text`, or 0.
std::size_t harmless_length(std::string_view text)
{
    const auto lead = static_cast<unsigned char>(text[0]);
    if (lead < 0x80)
        return lead >= 0x20 && lead != 0x7f ? 1 : 0;
    const std::size_t length = lead >= 0xf8 ? 0 : lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0xc0 ? 2 : 0;
    if (length == 0 || text.size() < length)
        return 0;
    char32_t point = lead & (0x7fU >> length);
    for (std::size_t i = 1; i < length; ++i) {
        const auto next = static_cast<unsigned char>(text[i]);
        if ((next & 0xc0U) != 0x80)
            return 0;
        point = point << 6U | (next & 0x3fU);
    }
    // The bound for two bytes also rules out the C1 controls.
    const char32_t least = length == 2 ? 0xa0 : length == 3 ? 0x800 : 0x10000;
    const bool surrogate = point >= 0xd800 && point <= 0xdfff;
    const bool reorders = (point >= 0x2028 && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);
    return point < least || point > 0x10ffff || surrogate || reorders || (point & 0xfffeU) == 0xfffe ? 0 : length;
}

std::size_t edit_distance(std::string_view from, std::string_view to)
{
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j < row.size(); ++j) {
            const std::size_t replaced = diagonal + (letter == to[j - 1] ? 0 : 1);
            diagonal = row[j];
            row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
        }
    }
    return row.back();
}

} // namespace

std::string printable(std::string_view text)
{
    std::string result;
    result.reserve(text.size());
    while (!text.empty()) {
        const std::size_t length = harmless_length(text);
        if (length == 0)
            result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
        else
            result += text.substr(0, length);
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return result;
}

bool glob_match(const std::string& pattern, const std::string& text)
{
    return pattern == text || fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

bool glob_match_any(const std::vector<std::string>& patterns, const std::string& text)
{
    return std::ranges::any_of(patterns, [&](const std::string& pattern) { return glob_match(pattern, text); });
}

std::string glob_escape(std::string_view text)
{
    std::string pattern;
    for (const char letter : text) {
        if (letter == '*' || letter == '?' || letter == '[' || letter == '\\')
            pattern += '\\';
        pattern += letter;
    }
    return pattern;
}

std::string suggestion(const std::string& word, const std::vector<std::string>& candidates)
{
    const std::string typed = boost::to_lower_copy(word.substr(0, 200));
    const auto distance = [&](const std::string& as_written) {
        const std::string candidate = boost::to_lower_copy(as_written);
        const bool part = typed.size() > 2 && candidate.find(typed) != std::string::npos;
        return part ? 1 : edit_distance(typed, candidate);
    };
    const auto nearest = std::ranges::min_element(candidates, {}, distance);
    return nearest == candidates.end() ? "" : fmt::format("; did you mean '{}'?", *nearest);
}

bool is_one_slip_from(const std::string& word, const std::string& other)
{
    const std::string typed = boost::to_lower_copy(word);
    const std::string meant = boost::to_lower_copy(other);
    if (typed.size() > meant.size() + 1 || meant.size() > typed.size() + 1)
        return false;
    std::string swapped = typed;
    if (const auto at = std::ranges::mismatch(swapped, meant).in1; swapped.end() - at >= 2)
        std::iter_swap(at, at + 1);
    return swapped == meant || edit_distance(typed, meant) <= 1;
}

std::vector<std::string> split(std::string_view text, char separator)
{
    std::vector<std::string> parts;
    for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos; text.remove_prefix(end + 1))
        parts.emplace_back(text.substr(0, end));
    if (!text.empty() || !parts.empty())
        parts.emplace_back(text);
    return parts;
}

std::vector<std::string> words_in(std::string_view text, std::string_view inside)
{
    std::vector<std::string> words;
    boost::split(words, text, !(boost::is_alnum() || boost::is_any_of(inside)));
    std::erase(words, "");
    return words;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator)
{
    std::string text;
    for (const std::string& part : parts)
        text.append(&part == parts.data() ? "" : separator).append(part);
    return text;
}

std::string_view trim(std::string_view text)
{
    const std::size_t first = text.find_first_not_of(" \t\r\n");
    return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1);
}

std::optional<std::int64_t> parse_integer(std::string_view text)
{
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc{} && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::string rank_ranges(const std::vector<int>& ranks)
{
    std::vector<std::string> ranges;
    for (std::size_t first = 0, last = 0; first < ranks.size(); first = ++last) {
        while (last + 1 < ranks.size() && ranks[last + 1] == ranks[last] + 1)
            ++last;
        ranges.push_back(first == last ? std::to_string(ranks[first])
                                       : fmt::format("{}-{}", ranks[first], ranks[last]));
    }
    return join(ranges, ",");
}

std::string counted(std::size_t count, std::string_view noun)
{
    if (count != 1 && noun.ends_with("ry"))
        return fmt::format("{} {}ies", count, noun.substr(0, noun.size() - 1));
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string byte_size(double bytes)
{
    constexpr std::array units{"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    std::size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit)
        bytes /= 1000;
    return fmt::format("{:.3g} {}", bytes, units[unit]);
}

std::string entity_name_in(std::string_view subject)
{
    if (subject.starts_with("item ") && subject.find(" of ") != std::string_view::npos)
        subject.remove_prefix(subject.find(" of ") + 4);
    for (const std::string_view prefix : {"enumeration of ", "cvar ", "pvar ", "category ", "event ", "source "}) {
        if (subject.starts_with(prefix)) {
            subject.remove_prefix(prefix.size());
            break;
        }
    }
    // The second pvar of a name is "NAME (2)".
    const std::size_t mark = subject.rfind(" (");
    if (mark != std::string_view::npos && subject.ends_with(')') &&
        parse_integer(subject.substr(mark + 2, subject.size() - mark - 3)))
        subject = subject.substr(0, mark);
    return std::string(subject);
}

std::string shell_quote(const std::string& word)
{
    const auto plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || std::string_view("_-+=/.,:@%").find(char(letter)) != std::string_view::npos;
    };
    if (!word.empty() && std::ranges::all_of(word, plain))
        return word;
    return "'" + join(split(word, '\''), "'\\''") + "'";
}

std::string shell_join(const std::vector<std::string>& words)
{
    std::vector<std::string> quoted(words.size());
    std::ranges::transform(words, quoted.begin(), shell_quote);
    return join(quoted, " ");
}

std::string typed_command(const std::vector<std::string>& words)
{
    const auto spelt = [](const std::string& word) {
        if (printable(word) == word)
            return shell_quote(word);
        std::string escaped;
        for (const unsigned char byte : word)
            escaped +=
                std::isalnum(byte) != 0 ? std::string(1, static_cast<char>(byte)) : fmt::format("\\x{:02x}", byte);
        return "$'" + escaped + "'";
    };
    std::vector<std::string> quoted(words.size());
    std::ranges::transform(words, quoted.begin(), spelt);
    return join(quoted, " ");
}

} // namespace mpitcheck
