// The JSON form of the model. Output is valid whatever bytes the strings hold, and input may carry unknown fields.
// Defined for Description, Launch, LaunchEnd, Record, Results and RunPlan.
#pragma once

#include <string>
#include <string_view>

namespace mpitcheck {

constexpr int max_json_depth = 32;

/// One line, or indented for people; both end in a newline.
template <class T>
std::string to_json(const T& value, bool indent = false);

/// Throws UsageError, starting with `name`, for malformed or too deeply nested text and for a newer format.
template <class T>
T from_json(std::string_view text, const std::string& name);

/// Whether `text` comes back from its JSON form as it was.
bool is_utf8(const std::string& text);

} // namespace mpitcheck
