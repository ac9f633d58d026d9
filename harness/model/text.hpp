// Pure helpers for text that comes from users and from libraries.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mpitcheck {

/// `text` as valid UTF-8 that is safe in JSON, in XML and on a terminal; other bytes become \xNN. Idempotent.
std::string printable(std::string_view text);

/// Shell-style matching in which `*` also matches `/`. A pattern always matches its own text.
bool glob_match(const std::string& pattern, const std::string& text);
bool glob_match_any(const std::vector<std::string>& patterns, const std::string& text);
/// For a pattern that may be left out.
inline bool fits(const std::string& pattern, const std::string& text)
{
    return pattern.empty() || glob_match(pattern, text);
}
/// The pattern that matches `text` and nothing else.
std::string glob_escape(std::string_view text);

/// "; did you mean 'x'?" for the candidate nearest to `word`, or "" without candidates.
std::string suggestion(const std::string& word, const std::vector<std::string>& candidates);

/// Whether `word` is `other` but for case and one letter that is added, dropped, changed or swapped with the next.
bool is_one_slip_from(const std::string& word, const std::string& other);

std::vector<std::string> split(std::string_view text, char separator);
/// The runs of letters and digits, and of those in `inside`.
std::vector<std::string> words_in(std::string_view text, std::string_view inside = "");
std::string join(const std::vector<std::string>& parts, std::string_view separator);
std::string_view trim(std::string_view text);

/// The whole of `text` as a decimal integer.
std::optional<std::int64_t> parse_integer(std::string_view text);

/// "0-3,7" for sorted ranks.
std::string rank_ranges(const std::vector<int>& ranks);
/// "1 case", "2 cases".
std::string counted(std::size_t count, std::string_view noun);
/// "950 B", "1.25 MB", in powers of 1,000.
std::string byte_size(double bytes);

/// The name of the variable, category or event type that a subject such as "item 2 of NAME" would belong to.
std::string entity_name_in(std::string_view subject);

/// `word` as one word of a POSIX shell, quoted only where that is needed.
std::string shell_quote(const std::string& word);
std::string shell_join(const std::vector<std::string>& words);
/// The same for showing: a word with bytes that are not printable is spelt with escapes, as bash reads them.
std::string typed_command(const std::vector<std::string>& words);

} // namespace mpitcheck
