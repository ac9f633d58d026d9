#include "harness/report/sections.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <algorithm>
#include <cctype>

namespace mpitcheck {
namespace {

std::string indented(const std::vector<std::string>& lines)
{
    std::string text;
    for (const std::string& line : lines)
        text += line.empty() ? "\n" : "    " + printable(line) + '\n';
    return text;
}

std::string table_row(const std::vector<std::string>& cells)
{
    return "| " + join(cells, " | ") + " |\n";
}

} // namespace

std::string as_plain_text(const std::vector<Section>& sections)
{
    std::string text;
    for (const Section& section : sections) {
        std::vector<std::string> lines;
        for (const Line& line : section.prose)
            lines.insert(lines.end(), {line.text, line.link});
        std::erase(lines, "");
        if (!lines.empty() && !section.code.empty())
            lines.emplace_back();
        lines.insert(lines.end(), section.code.begin(), section.code.end());
        if (!lines.empty())
            text += fmt::format("{}:\n\n{}\n", printable(section.heading), indented(lines));
    }
    return text;
}

std::string as_markdown(const std::vector<Section>& sections)
{
    std::string text;
    for (const Section& section : sections) {
        std::string body;
        for (const Line& line : section.prose)
            body += line.text.empty() ? "" : markdown::literal(line) + "\n\n";
        body += section.code.empty() ? "" : indented(section.code) + '\n';
        if (!body.empty())
            text += fmt::format("## {}\n\n{}", markdown::literal(section.heading), body);
    }
    return text;
}

bool is_web_address(const std::string& text)
{
    return text.starts_with("https://") && text.find_first_of(" <>|\\\"'") == std::string::npos &&
           printable(text) == text;
}

std::string markdown::literal(const std::string& text)
{
    const std::string raw = printable(trim(text));
    const auto in_word = [&](std::size_t at) {
        return at < raw.size() && std::isalnum(static_cast<unsigned char>(raw[at])) != 0;
    };
    std::string safe;
    for (std::size_t i = 0; i < raw.size(); ++i) {
        const bool starts_link = raw.compare(i, 3, "://") == 0 || (i >= 3 && raw.compare(i - 3, 4, "www.") == 0);
        if (std::string_view("\\`*[]<>|&~#@$").find(raw[i]) != std::string_view::npos || starts_link ||
            (raw[i] == '_' && !(in_word(i - 1) && in_word(i + 1))))
            safe += '\\';
        safe += raw[i];
    }
    return safe;
}

std::string markdown::literal(const Line& line)
{
    if (!is_web_address(line.link))
        return literal(line.text + " " + line.link);
    return fmt::format("[{}](<{}>)", literal(line.text), line.link);
}

std::string markdown::table(const std::vector<std::string>& heads, const std::vector<std::vector<std::string>>& rows)
{
    std::string text = table_row(heads) + "|" + join(std::vector<std::string>(heads.size(), "---"), "|") + "|\n";
    for (const std::vector<std::string>& cells : rows)
        text += table_row(cells);
    return text + '\n';
}

std::string markdown::folded_list(const std::string& summary, const std::vector<std::string>& items)
{
    if (items.empty())
        return "";
    return fmt::format("<details><summary>{}</summary>\n\n- {}\n\n</details>\n\n", summary, join(items, "\n- "));
}

} // namespace mpitcheck
