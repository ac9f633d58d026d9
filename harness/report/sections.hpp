// A text in sections, for a terminal or as Markdown. Whatever the strings hold, they show as text.
#pragma once

#include <string>
#include <vector>

namespace mpitcheck {

struct Line {
    std::string text;
    std::string link; ///< an address that it leads to, if any
};

struct Section {
    std::string heading;
    std::vector<Line> prose;
    std::vector<std::string> code; ///< follows the prose, and keeps its layout
};

/// Both leave out empty lines of prose, and sections with nothing in them.
std::string as_plain_text(const std::vector<Section>& sections);
std::string as_markdown(const std::vector<Section>& sections);

/// Whether a report may make a link of it.
bool is_web_address(const std::string& text);

namespace markdown {

/// Also fit for the cell of a table.
std::string literal(const std::string& text);
std::string literal(const Line& line);
/// The cells are Markdown already.
std::string table(const std::vector<std::string>& heads, const std::vector<std::vector<std::string>>& rows);
/// A list that shows only once it is opened. Empty without items, which are Markdown already.
std::string folded_list(const std::string& summary, const std::vector<std::string>& items);

} // namespace markdown
} // namespace mpitcheck
