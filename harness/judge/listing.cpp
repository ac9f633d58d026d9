#include "harness/judge/listing.hpp"

#include "harness/model/text.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

/// Without a `workload`, it only notes that some were tried.
void add_activity(Listed& entry, const std::string& workload)
{
    if (!entry.activity)
        entry.activity.emplace();
    if (!workload.empty())
        entry.activity->insert(workload);
}

} // namespace

std::vector<Listed> entries_of(const CaseResult& result, const std::function<std::string(const Finding&)>& sentence)
{
    std::map<std::pair<std::ptrdiff_t, std::int64_t>, Listed> entries;
    const auto entry_at = [&](const std::string& kind, const std::string& number) -> Listed* {
        const auto* const known = std::ranges::find(listed_kinds, kind);
        const std::optional<std::int64_t> index = parse_integer(number);
        if (known == listed_kinds.end() || !index)
            return nullptr;
        const Listed unnamed{kind, "#" + number, static_cast<int>(*index)};
        return &entries.try_emplace({known - listed_kinds.begin(), *index}, unnamed).first->second;
    };
    for (const Value& value : result.values) {
        const std::vector<std::string> parts = split(value.name, '/');
        const auto* text = std::get_if<std::string>(&value.value);
        Listed* entry = parts.size() >= 3 && text ? entry_at(parts[0], parts[1]) : nullptr;
        if (!entry)
            continue;
        const std::size_t equals = text->rfind('=');
        if (parts[2] == "name")
            entry->name = *text;
        else if (parts[2] == "tried" || parts[2] == "activity")
            add_activity(*entry, parts[2] == "activity" ? *text : "");
        else if (parts[2] == "in")
            entry->categories.push_back(*text);
        else if (parts[2] == "item" && equals != std::string::npos)
            entry->items.emplace_back(text->substr(0, equals), parse_integer(text->substr(equals + 1)).value_or(0));
        else
            entry->facts[parts[2]] = *text;
    }
    // Subjects read "KIND #INDEX", perhaps followed by the step.
    for (const Finding& finding : result.findings)
        if (const auto words = split(finding.subject, ' '); words.size() >= 2 && words[1].starts_with('#'))
            if (Listed* entry = entry_at(words[0], words[1].substr(1)))
                entry->facts["problem"] = sentence(finding);

    std::vector<Listed> listed;
    listed.reserve(entries.size());
    for (auto& entry : entries) {
        std::ranges::sort(entry.second.categories);
        listed.push_back(std::move(entry.second));
    }
    return listed;
}

} // namespace mpitcheck
