#include "harness/traffic/log_rows.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <climits>
#include <cstring>
#include <istream>
#include <vector>

#include <fmt/format.h>

namespace mpitcheck::mpiuse {
namespace {

constexpr std::size_t longest_line = 1 << 16;
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

enum Field {
    stic,
    etic,
    dtic,
    step,
    rank,
    otherrank,
    type,
    itype,
    subtype,
    isubtype,
    activation,
    tag,
    size,
    sum,
    extra
};

bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r';
}

std::vector<std::string_view> words_of(std::string_view text)
{
    std::vector<std::string_view> words;
    constexpr std::string_view gaps = " \t\r#";
    for (std::size_t start = 0; (start = text.find_first_not_of(gaps, start)) != std::string_view::npos;) {
        words.push_back(text.substr(start, text.find_first_of(gaps, start) - start));
        start += words.back().size();
    }
    return words;
}

const std::vector<std::string_view>& field_names()
{
    static const std::vector<std::string_view> names = words_of(released_header);
    return names;
}

std::string quoted(std::string_view word)
{
    constexpr std::size_t shown = 40;
    std::string text;
    for (const char byte : word.substr(0, shown))
        text += byte >= ' ' && byte <= '~' ? std::string(1, byte) : fmt::format("\\x{:02x}", std::uint8_t(byte));
    return "'" + text + (word.size() > shown ? "...'" : "'");
}

class Parser {
public:
    Parser(const std::string& name, const std::function<void(const Row&)>& take, RunFacts& facts)
        : name_(name), take_(take), facts_(facts)
    {
        adopt_header(field_names());
    }

    /// `*end` must be a newline: it stops every scan, so that none needs a bound.
    void read_line(const char* at, const char* end)
    {
        if (++line_ == UINT32_MAX)
            refuse("the file has too many lines; split it by step");
        // Concatenation leaves the marks of later files in the middle.
        if (*at == byte_order_mark[0] && std::string_view(at, end).starts_with(byte_order_mark))
            at += byte_order_mark.size();
        while (is_blank(*at))
            ++at;
        text_ = {at, end};
        if (at == end || ((*at < '0' || *at > '9') && read_remark()))
            return;
        split_row(at);
        ++rows_;
        hand_on();
    }

    [[noreturn]] void refuse_long_line(std::string_view start)
    {
        ++line_;
        text_ = start;
        refuse(fmt::format("the line is longer than {} bytes", longest_line));
    }

    std::uint64_t rows() const { return rows_; }

private:
    [[noreturn]] void refuse(const std::string& cause) const
    {
        // With such bytes, whatever else is wrong with the line only follows from them.
        if (text_.starts_with("\x1f\x8b"))
            throw LogError(name_, line_, "the file is compressed; unpack it with gunzip");
        if (text_.find('\0') != std::string_view::npos)
            throw LogError(name_, line_, "null bytes: the file is damaged, binary or UTF-16, not plain text");
        throw LogError(name_, line_, cause);
    }

    /// True for a header or a comment.
    bool read_remark()
    {
        if (const std::size_t stray = text_.find('\r');
            stray != std::string_view::npos && text_.find_first_not_of(" \t\r", stray) != std::string_view::npos)
            refuse("a carriage return inside the line; lines must end in LF or CRLF");
        if (text_.starts_with("##")) {
            read_fact();
            return true;
        }
        const std::vector<std::string_view> words = words_of(text_);
        const auto known = std::ranges::count_if(
            words, [](std::string_view word) { return std::ranges::count(field_names(), word) > 0; });
        // A remark may mention a step, a rank or a size, but is not mostly made of such words.
        constexpr int least_of_a_header = 6;
        const bool header =
            known >= least_of_a_header && (2 * known > std::ssize(words) || std::ranges::count(words, "otherrank") > 0);
        if (header)
            adopt_header(words);
        return header || text_.starts_with('#');
    }

    /// Only the remarks of a recorded log are held to a form.
    void read_fact()
    {
        recorded_ = recorded_ || text_.starts_with(recorded_mark);
        const auto* const remark =
            std::ranges::find_if(remarks, [&](const Remark& it) { return text_.starts_with(it.start); });
        if (!recorded_ || remark == remarks.end())
            return;
        const std::vector<std::string_view> words = words_of(text_.substr(remark->start.size()));
        const std::string_view word = words.size() == 1 ? words.front() : "?";
        std::uint64_t number = 0;
        const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
        if (error != std::errc() || end != word.data() + word.size())
            refuse(fmt::format("'{}' must be followed by one whole number", remark->start));
        if (remark->fact == &RunFacts::ranks && number > max_ranks)
            refuse(fmt::format("a log can have at most {} ranks", max_ranks));
        std::uint64_t& fact = facts_.*remark->fact;
        if (fact != 0 && fact != number)
            refuse(fmt::format("'{}' was {} earlier; give one run at a time", remark->start, fact));
        fact = number;
    }

    void adopt_header(const std::vector<std::string_view>& words)
    {
        header_line_ = line_;
        columns_.clear();
        for (const std::string_view word : words) {
            const auto field = static_cast<Field>(std::ranges::find(field_names(), word) - field_names().begin());
            if (field != extra && has(field))
                refuse(fmt::format("the header has the column {} twice", quoted(word)));
            columns_.push_back(field);
        }
        subtype_ = !has(subtype) && has(isubtype) ? isubtype : subtype;
        // Before stic existed, dtic came first and meant the same.
        tick_ = !has(stic) && columns_.front() == dtic ? dtic : stic;
        for (const Field needed : {step, rank, otherrank, type, subtype_, activation, tag, size})
            if (!has(needed))
                refuse(fmt::format("the header has no column '{}'", field_names()[needed]));
        numbers_ = {};
    }

    bool has(Field field) const { return std::ranges::count(columns_, field) > 0; }

    void split_row(const char* at)
    {
        // Any 18 digits fit; longer numbers take the slow way.
        constexpr std::ptrdiff_t safe_digits = 18;
        for (const Field field : columns_) {
            const char* const start = at;
            at += *at == '-';
            const char* const digits = at;
            std::uint64_t number = 0;
            for (unsigned digit = 0; (digit = std::uint8_t(*at) - unsigned{'0'}) < 10; ++at)
                number = number * 10 + digit;
            const bool plain = at != digits && at - digits <= safe_digits && (*at == ' ' || *at == '\n');
            if (!plain)
                while (std::uint8_t(*at) > ' ')
                    ++at;
            words_[field] = {start, at};
            numbers_[field] = number;
            if (!plain && (at == start || (field != type && field != subtype && field != extra)))
                check_number(field);
            while (is_blank(*at))
                ++at;
        }
        if (*at != '\n')
            refuse_shape();
    }

    void check_number(Field field) const
    {
        const std::string_view digits = words_[field].substr(words_[field].starts_with('-') ? 1 : 0);
        if (words_[field].empty())
            refuse_shape();
        const bool whole =
            !digits.empty() && std::ranges::all_of(digits, [](char it) { return it >= '0' && it <= '9'; });
        // A word in the wrong place only follows from a missing or an added field.
        if (!whole && words_of(text_).size() != columns_.size())
            refuse_shape();
        if (!whole)
            refuse(fmt::format("{} is {}, not a whole number", field_names()[field], quoted(words_[field])));
        constexpr std::string_view greatest = "18446744073709551615";
        if (digits.size() > greatest.size() || (digits.size() == greatest.size() && digits > greatest))
            refuse(fmt::format("{} is {}, which does not fit 64 bits", field_names()[field], quoted(words_[field])));
    }

    [[noreturn]] void refuse_shape() const
    {
        const std::size_t found = words_of(text_).size();
        if (found == columns_.size())
            refuse("the row holds a control character or a '#'");
        refuse(fmt::format("the row has {} fields, not {}{}{}", found, columns_.size(),
                           header_line_ == 0 ? "" : fmt::format(" as in the header of line {}", header_line_),
                           found < columns_.size() ? "; is it cut short?" : "; further columns need a header"));
    }

    std::uint64_t bounded(Field field, std::uint64_t greatest) const
    {
        if (numbers_[field] > greatest || (numbers_[field] != 0 && words_[field][0] == '-'))
            refuse_range(field, greatest);
        return numbers_[field];
    }

    [[noreturn]] void refuse_range(Field field, std::uint64_t greatest) const
    {
        refuse(fmt::format("{} is {}, but must {}", field_names()[field], quoted(words_[field]),
                           greatest == UINT64_MAX ? "not be negative" : fmt::format("be from 0 to {}", greatest)));
    }

    void hand_on() const
    {
        const auto is = [&](const char* kind) {
            return words_[type].size() == 4 && std::memcmp(words_[type].data(), kind, 4) == 0;
        };
        Row row{.line = line_,
                .step = static_cast<int>(bounded(step, INT_MAX)),
                .rank = static_cast<int>(bounded(rank, max_ranks - 1)),
                .peer = static_cast<int>(bounded(otherrank, max_ranks - 1)),
                .send = is("send"),
                .subtype = words_[subtype_],
                .tag = bounded(tag, UINT64_MAX)};
        if (!row.send && !is("recv"))
            refuse(fmt::format("type is {}, not send or recv", quoted(words_[type])));
        if (bounded(activation, 1) == 0)
            return;
        row.size = bounded(size, UINT64_MAX);
        // A clock that is read on another core can put a row just before the start of its step.
        row.tick = numbers_[tick_] > INT64_MAX || words_[tick_].starts_with('-') ? 0 : numbers_[tick_];
        take_(row);
    }

    const std::string& name_;
    const std::function<void(const Row&)>& take_;
    RunFacts& facts_;
    bool recorded_ = false;
    std::vector<Field> columns_;
    Field subtype_ = subtype, tick_ = stic;
    std::uint32_t line_ = 0, header_line_ = 0;
    std::uint64_t rows_ = 0;
    std::string_view text_;
    std::array<std::string_view, extra + 1> words_;
    std::array<std::uint64_t, extra + 1> numbers_{}; ///< without their signs
};

} // namespace

LogError::LogError(const std::string& file, std::uint64_t line, const std::string& cause)
    : std::runtime_error(fmt::format("{}:{}: {}", file, line, cause))
{
}

std::uint64_t read_rows(std::istream& text, const std::string& name, const std::function<void(const Row&)>& take,
                        RunFacts& facts)
{
    Parser parser(name, take, facts);
    std::vector<char> buffer(longest_line + 1);
    std::size_t held = 0;
    while (text) {
        text.read(buffer.data() + held, static_cast<std::streamsize>(longest_line - held));
        if (text.bad())
            throw LogError(fmt::format("{}: cannot be read: {}", name, std::strerror(errno)));
        held += text.gcount();
        if (!text)
            buffer[held++] = '\n';
        const char* start = buffer.data();
        const char* const end = start + held;
        while (const auto* newline = static_cast<const char*>(std::memchr(start, '\n', end - start))) {
            parser.read_line(start, newline);
            start = newline + 1;
        }
        held = end - start;
        if (held == longest_line)
            parser.refuse_long_line({start, end});
        std::memmove(buffer.data(), start, held);
    }
    return parser.rows();
}

} // namespace mpitcheck::mpiuse
