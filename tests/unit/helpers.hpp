// What the unit tests of the harness share.
#pragma once

#include "harness/model/error.hpp"

#include <boost/test/unit_test.hpp>

#include <random>
#include <string>

namespace mpitcheck {

/// The message with which `read` refuses its input; "accepted" if it does not.
template <class Reader>
std::string refusal(const Reader& read)
{
    try {
        read();
    } catch (const UsageError& error) {
        return error.what();
    }
    return "accepted";
}

inline bool mentions(const std::string& text, const std::string& part)
{
    return text.find(part) != std::string::npos;
}

/// `text` after a few random cuts, copies and changes of bytes.
inline std::string mangled(std::string text, std::mt19937& random)
{
    for (unsigned edits = 1 + random() % 3; edits > 0 && !text.empty(); --edits) {
        const std::size_t at = random() % text.size();
        const std::size_t length = 1 + random() % 12;
        switch (random() % 4) {
        case 0: text.erase(at, length); break;
        case 1: text.insert(random() % text.size(), text.substr(at, length)); break;
        case 2: text[at] = static_cast<char>(random()); break;
        default: text[at] = std::string_view("[]{}\",=.-0123456789\n")[random() % 20]; break;
        }
    }
    return text;
}

} // namespace mpitcheck
